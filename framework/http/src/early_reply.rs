//! A server may refuse a request before it has read the body, and hang up. Its reply is then still
//! there to read.

use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset};

use ureq::Error;
use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, NextTimeout, Transport};

#[derive(Debug)]
pub(crate) struct ReadAfterFailedWrite;

impl<In: Transport> Connector<In> for ReadAfterFailedWrite {
    type Out = Forgiving<In>;

    fn connect(
        &self,
        _: &ConnectionDetails<'_>,
        chained: Option<In>,
    ) -> Result<Option<Self::Out>, Error> {
        Ok(chained.map(|inner| Forgiving {
            inner,
            is_shut: false,
        }))
    }
}

#[derive(Debug)]
pub(crate) struct Forgiving<T> {
    inner: T,
    is_shut: bool,
}

impl<T: Transport> Transport for Forgiving<T> {
    fn buffers(&mut self) -> &mut dyn Buffers {
        self.inner.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        if self.is_shut {
            return Ok(());
        }
        let hang_ups = [BrokenPipe, ConnectionAborted, ConnectionReset];
        match self.inner.transmit_output(amount, timeout) {
            Err(Error::Io(cause)) if hang_ups.contains(&cause.kind()) => self.is_shut = true,
            other => other?,
        }
        Ok(())
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        self.inner.await_input(timeout)
    }

    fn is_open(&mut self) -> bool {
        self.inner.is_open()
    }

    fn is_tls(&self) -> bool {
        self.inner.is_tls()
    }
}
