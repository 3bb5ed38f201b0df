//! From one request to one reply.

use crate::failure::{Code, Outcome};
use crate::guards;
use crate::hub::Hub;
use crate::message::{Reply, Request, Sequel};
use crate::methods::{
    admin, cursors, delivery, discovery, expiry, leases, monitors, publish, state, subscriptions,
};
use crate::model::time::Time;
use crate::routes::Action;

pub(crate) type Handler = fn(&mut Hub, Request) -> Reply;

pub(crate) fn handle(hub: &mut Hub, request: Request) -> Reply {
    let mut reply = admit_and_dispatch(hub, &request).unwrap_or_else(Reply::from);
    reply
        .headers
        .extend(guards::cors_headers(&hub.options, &request));
    reply
}

fn admit_and_dispatch(hub: &mut Hub, request: &Request) -> Outcome<Reply> {
    guards::admit(&hub.options, request)?;
    if let Some(failure) = &request.unreadable {
        return Err(failure.clone());
    }
    if request.action != Action::Rpc && !request.body.is_object() {
        return Err(Code::INVALID.because("the body must be a JSON object"));
    }
    hub.now = Time::now();
    expiry::sweep(hub)?;
    dispatch(hub, request)
}

fn dispatch(hub: &mut Hub, request: &Request) -> Outcome<Reply> {
    match request.action {
        Action::Discover => Ok(discovery::discover(hub)),
        Action::List => Ok(monitors::list(hub, request)),
        Action::Get => monitors::get(hub, request),
        Action::State => state::read(hub, request),
        Action::Create => monitors::create(hub, request),
        Action::Update => monitors::update(hub, request),
        Action::Pause => monitors::pause(hub, request),
        Action::Resume => monitors::resume(hub, request),
        Action::RetireMonitor => monitors::retire(hub, request),
        Action::Publish => publish::publish(hub, request),
        Action::Subscribe => subscriptions::subscribe(hub, request),
        Action::Pull => delivery::pull(hub.caller(request)?, request),
        Action::Stream => delivery::stream(hub.caller(request)?, request),
        Action::Ack => cursors::ack(hub.caller(request)?, request),
        Action::Seek => cursors::seek(hub.caller(request)?, request),
        Action::RenewSubscription => subscriptions::renew(hub.caller(request)?),
        Action::RetireSubscription => subscriptions::retire(hub.caller(request)?, request),
        Action::Claim => leases::claim(hub.caller(request)?, request),
        Action::RenewLease => leases::renew(hub.caller(request)?, request),
        Action::Complete => leases::complete(hub.caller(request)?, request),
        Action::Release | Action::Reject => leases::give_back(hub.caller(request)?, request),
        Action::Compact => admin::compact(hub, request),
        Action::Snapshot => admin::snapshot(hub, request),
        Action::Rpc => Ok(Reply {
            sequel: Sequel::Calls,
            ..Reply::ok(request.body.clone())
        }),
        Action::Preflight if request.origin.is_some() => Ok(guards::preflight()),
        Action::Preflight | Action::Unknown => {
            Err(Code::NOT_FOUND.because("no such route; see GET /mp/v0/discover"))
        }
    }
}
