//! Deadlines. There is no timer: every request first settles those that have passed.

use serde_json::json;

use super::subscriptions;
use crate::failure::Outcome;
use crate::hub::Hub;
use crate::journal::SERVER;
use crate::model::subscription::Subscription;
use crate::model::vocabulary::kind;

pub(crate) fn sweep(hub: &mut Hub) -> Outcome<()> {
    free_overdue_leases(hub)?;
    retire_silent_subscriptions(hub)
}

fn free_overdue_leases(hub: &mut Hub) -> Outcome<()> {
    let overdue = hub
        .store
        .leases
        .iter_mut()
        .filter(|(_, lease)| lease.expires() <= hub.now);
    let freed: Vec<_> = overdue
        .filter_map(|(subject, lease)| {
            lease
                .holder
                .take()
                .map(|holder| (subject.clone(), holder, lease.monitor.clone()))
        })
        .collect();
    for (subject, holder, monitor) in freed {
        let payload = json!({ "action": "expired", "subject": subject, "holder": holder });
        hub.journal(&monitor)?
            .record(kind::LEASE, SERVER, Some(&subject), payload);
    }
    Ok(())
}

fn retire_silent_subscriptions(hub: &mut Hub) -> Outcome<()> {
    let silent = hub
        .store
        .subscriptions
        .values()
        .filter(|subscription| has_gone_silent(hub, subscription));
    for id in silent
        .map(|subscription| subscription.id.clone())
        .collect::<Vec<_>>()
    {
        let mut caller = hub.on_behalf_of(&id)?;
        let mute_since = Some(caller.subscription.last_heard);
        subscriptions::deactivate(&mut caller, SERVER, Some("mute"), mute_since);
    }
    Ok(())
}

fn has_gone_silent(hub: &Hub, subscription: &Subscription) -> bool {
    subscription.active
        && hub
            .store
            .monitors
            .get(&subscription.monitor)
            .is_some_and(|monitor| {
                subscription
                    .last_heard
                    .plus_seconds(subscription.allowed_silence_seconds(monitor, &hub.options))
                    < hub.now
            })
}
