//! A link that opens when it is first needed, and again after each fault.

use crate::link::{Connector, Fault, Link, Remains};
use crate::seams::{Reply, Request};

pub(crate) struct Channel<'a> {
    connector: &'a dyn Connector,
    link: Option<Box<dyn Link>>,
}

impl<'a> Channel<'a> {
    pub fn new(connector: &'a dyn Connector, link: Option<Box<dyn Link>>) -> Self {
        Self { connector, link }
    }

    /// On a fault, gives the log of the link that it closed.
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
                    return Err((
                        Fault::Unstarted(format!("a fresh worker did not start: {fault}")),
                        remains.log,
                    ));
                }
            },
        };
        link.exchange(requests, on_reply)
            .map_err(|fault| (fault, self.close(false).log))
    }

    pub fn into_link(self) -> Option<Box<dyn Link>> {
        self.link
    }

    pub fn close(&mut self, patient: bool) -> Remains {
        self.link
            .take()
            .map(|link| link.close(patient))
            .unwrap_or_default()
    }
}
