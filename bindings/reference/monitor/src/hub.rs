//! Everything that a server knows, and who may reach which part of it.

use crate::Options;
use crate::failure::{Code, Failure, Outcome};
use crate::journal::Journal;
use crate::message::Request;
use crate::model::Store;
use crate::model::lease::Leases;
use crate::model::monitor::Monitor;
use crate::model::subscription::Subscription;
use crate::model::time::Time;

#[derive(Clone)]
pub(crate) struct Hub {
    /// Here `admin_token` is set exactly when the admin routes are on.
    pub options: Options,
    pub store: Store,
    /// The clock is read once for each request, so that all its effects bear one time.
    pub now: Time,
}

/// A subscription, with all that a call on it may change.
pub(crate) struct Caller<'a> {
    pub subscription: &'a mut Subscription,
    pub leases: &'a mut Leases,
    pub journal: Journal<'a>,
}

impl Hub {
    /// A hidden monitor is refused exactly as an unknown one is.
    pub fn visible_monitor(&self, id: &str, request: &Request) -> Outcome<&Monitor> {
        let monitor = self.store.monitors.get(id);
        monitor
            .filter(|monitor| monitor.is_visible_to(request.token.as_deref()))
            .ok_or_else(no_such_monitor)
    }

    pub fn owned_monitor(&mut self, request: &Request) -> Outcome<&mut Monitor> {
        let monitor = self
            .store
            .monitors
            .get_mut(&request.target)
            .ok_or_else(no_such_monitor)?;
        if !monitor.owner_token.admits(request.token.as_deref()) {
            return Err(Code::UNAUTHORIZED.because("this needs the monitor's owner token"));
        }
        Ok(monitor)
    }

    pub fn journal(&mut self, monitor: &str) -> Outcome<Journal<'_>> {
        let monitor = self
            .store
            .monitors
            .get(monitor)
            .ok_or_else(no_such_monitor)?;
        Ok(Journal {
            log: &mut self.store.log,
            monitor,
            options: &self.options,
            now: self.now,
        })
    }

    /// The subscription that a request addresses, if it is active and the token is its own.
    pub fn caller(&mut self, request: &Request) -> Outcome<Caller<'_>> {
        let caller = self.on_behalf_of(&request.target)?;
        if !caller.subscription.active {
            let failure = Code::NOT_FOUND
                .because("this subscription is retired; subscribe again to resume it");
            return Err(failure
                .with("retired", true)
                .with("cursor", caller.subscription.cursor));
        }
        if !caller.subscription.token.admits(request.token.as_deref()) {
            return Err(Code::UNAUTHORIZED.because("this needs the subscription's current token"));
        }
        Ok(caller)
    }

    /// A subscription for the server's own use, with no test of a token.
    pub fn on_behalf_of(&mut self, id: &str) -> Outcome<Caller<'_>> {
        let Store {
            log,
            monitors,
            subscriptions,
            leases,
            ..
        } = &mut self.store;
        let subscription = subscriptions
            .get_mut(id)
            .ok_or_else(|| Code::NOT_FOUND.because("no such subscription"))?;
        let monitor = monitors
            .get(&subscription.monitor)
            .ok_or_else(no_such_monitor)?;
        Ok(Caller {
            subscription,
            leases,
            journal: Journal {
                log,
                monitor,
                options: &self.options,
                now: self.now,
            },
        })
    }
}

fn no_such_monitor() -> Failure {
    Code::NOT_FOUND.because("no such monitor")
}
