//! Taking in an observation.

use serde_json::json;

use crate::failure::{Code, Outcome};
use crate::fields::Fields;
use crate::hub::Hub;
use crate::journal::Journal;
use crate::message::{Reply, Request};
use crate::model::monitor::Phase;
use crate::model::observation::Observation;
use crate::model::provenance::Provenance;
use crate::model::{time, vocabulary};

pub(crate) fn publish(hub: &mut Hub, request: &Request) -> Outcome<Reply> {
    hub.owned_monitor(request)?;
    let mut journal = hub.journal(&request.target)?;
    let actor = request.body["actor"]
        .as_str()
        .unwrap_or(&journal.monitor.owner);
    let observation = admit(&journal, request.fields())
        .map_err(|failure| journal.record_refusal(failure, actor, &request.body))?;
    let served = observation.to_json();
    Ok(Reply::created(
        json!({ "observation": served, "seq": journal.log.append(observation) }),
    ))
}

fn admit(journal: &Journal, body: Fields) -> Outcome<Observation> {
    if journal.monitor.phase != Phase::Live {
        let failure =
            Code::UNAVAILABLE.because("this monitor takes no observations until it is resumed");
        return Err(failure.with("live", journal.monitor.phase.to_json()));
    }
    let kind = vocabulary::admit_type(&body.0["type"])?;
    let provenance = Provenance::declared(body, journal.monitor)?;
    let draft = journal.draft(kind, body.text("subject")?, provenance);
    let time = body.read("time", "an RFC 3339 time", |time| {
        time.as_str().filter(|time| time::is_rfc3339(time))
    })?;
    Ok(Observation {
        time: time.unwrap_or(&draft.time).into(),
        fields: body.object("data")?.cloned().unwrap_or_default(),
        tags: body.object("tags")?.cloned().unwrap_or_default(),
        published: true,
        ..draft
    })
}
