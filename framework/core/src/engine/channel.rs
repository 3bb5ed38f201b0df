//! A link that opens when it is first needed, and again after each fault.

use crate::link::{Connector, Fault, Link, Remains};
use crate::seams::{Reply, Request, Wrapper};

/// Carries requests to one process of an implementation.
pub struct Channel<'a> {
    connector: &'a dyn Connector,
    link: Option<Box<dyn Link>>,
    wrapper: Option<&'a dyn Wrapper>,
}

impl<'a> Channel<'a> {
    pub(super) fn new(
        connector: &'a dyn Connector,
        link: Option<Box<dyn Link>>,
        wrapper: Option<&'a dyn Wrapper>,
    ) -> Self {
        Self {
            connector,
            link,
            wrapper,
        }
    }

    /// Sends the requests, and hands over their replies in order. On a fault, it gives the log of
    /// the link that it closed.
    pub fn exchange(
        &mut self,
        requests: &[Request<'_>],
        on_reply: &mut dyn FnMut(Reply),
    ) -> Result<(), (Fault, String)> {
        let link = match &mut self.link {
            Some(link) => link,
            closed => match self.connector.connect() {
                Ok((link, _)) => closed.insert(link),
                // The case has not been sent yet, so it cannot be to blame.
                Err((fault, remains)) => {
                    let why = format!("a fresh worker did not start: {fault}");
                    return Err((Fault::Unstarted(why), remains.log));
                }
            },
        };
        let mut asked = requests.iter();
        let mut on_reply = |reply| match self.wrapper.zip(asked.next()) {
            Some((wrapper, request)) => on_reply(wrapper.reply(request, reply)),
            None => on_reply(reply),
        };
        let exchanged = link.exchange(requests, &mut on_reply);
        exchanged.map_err(|fault| {
            let log = self.close(false).log;
            (fault.explained_by(&log), log)
        })
    }

    /// Lets the process end, and says what it did wrong after its last reply, if anything.
    pub fn finish(&mut self) -> Option<Fault> {
        self.close(true).stray
    }

    pub(super) fn into_link(self) -> Option<Box<dyn Link>> {
        self.link
    }

    pub(super) fn close(&mut self, patient: bool) -> Remains {
        let link = self.link.take();
        link.map(|link| link.close(patient)).unwrap_or_default()
    }
}
