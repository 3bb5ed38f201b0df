//! Reads a request into a chain, or says where it departs from the documented form.

use serde_json::{Map, Value};

use crate::Error;
use crate::chain::{Branch, Bundle, Chain, Entry, Role, Slot};

pub fn parse(stdin: &[u8]) -> Result<Chain, Error> {
    let value = serde_json::from_slice(stdin).map_err(Error::unreadable)?;
    let root = Node {
        place: "request".into(),
        value,
    };
    let mut request = root.object(&["bundle", "entries", "context"])?;
    Ok(Chain {
        bundle: request.optional("bundle").map(bundle).transpose()?,
        entries: request.required("entries")?.list(entry)?,
        revoked_decision_digests: request
            .optional("context")
            .map_or(Ok(Vec::new()), revocations)?,
    })
}

fn bundle(node: Node) -> Result<Bundle, Error> {
    let mut bundle = node.object(&["kind", "records"])?;
    Ok(Bundle {
        branch: Branch::named(&bundle.required("kind")?.string()?),
        slots: bundle
            .required("records")?
            .list(|node| slot(&mut node.object(&["role", "path"])?))?,
    })
}

fn entry(node: Node) -> Result<Entry, Error> {
    let mut entry = node.object(&["role", "path", "record"])?;
    Ok(Entry {
        slot: slot(&mut entry)?,
        record: entry.required("record")?.value,
    })
}

fn slot(object: &mut Object) -> Result<Slot, Error> {
    Ok(Slot {
        role: role(&object.required("role")?)?,
        path: object.required("path")?.string()?,
    })
}

fn role(node: &Node) -> Result<Role, Error> {
    let known = Role::BY_NAME.iter().find(|(name, _)| node.value == *name);
    known.map(|&(_, role)| role).ok_or_else(|| {
        let names = Role::BY_NAME.map(|(name, _)| name);
        must_be(&node.place, &format!("one of {}", names.join(", ")))
    })
}

fn revocations(node: Node) -> Result<Vec<String>, Error> {
    let mut context = node.object(&["revokedDecisionDigests"])?;
    context
        .optional("revokedDecisionDigests")
        .map_or(Ok(Vec::new()), |digests| digests.list(Node::string))
}

fn must_be(place: &str, expected: &str) -> Error {
    Error::new(format!("`{place}` must be {expected}"))
}

/// A value, and where it sits in the request.
struct Node {
    place: String,
    value: Value,
}

impl Node {
    /// Refuses other members, since a misspelt revocation list would let a revoked chain pass.
    fn object(self, allowed: &[&str]) -> Result<Object, Error> {
        let Self { place, value } = self;
        let Value::Object(members) = value else {
            return Err(must_be(&place, "an object"));
        };
        match members
            .keys()
            .find(|name| !allowed.contains(&name.as_str()))
        {
            Some(name) => Err(Error::new(format!(
                "`{place}` has the unknown member `{name}`; use only {}",
                allowed.join(", ")
            ))),
            None => Ok(Object { place, members }),
        }
    }

    fn list<T>(self, read: fn(Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let Value::Array(items) = self.value else {
            return Err(must_be(&self.place, "an array"));
        };
        let read_item = |(index, value)| {
            read(Self {
                place: format!("{}[{index}]", self.place),
                value,
            })
        };
        items.into_iter().enumerate().map(read_item).collect()
    }

    fn string(self) -> Result<String, Error> {
        match self.value {
            Value::String(text) => Ok(text),
            _ => Err(must_be(&self.place, "a string")),
        }
    }
}

struct Object {
    place: String,
    members: Map<String, Value>,
}

impl Object {
    fn required(&mut self, name: &str) -> Result<Node, Error> {
        let place = format!("{}.{name}", self.place);
        match self.members.remove(name) {
            Some(value) => Ok(Node { place, value }),
            None => Err(must_be(&place, "present")),
        }
    }

    fn optional(&mut self, name: &str) -> Option<Node> {
        self.required(name)
            .ok()
            .filter(|node| !node.value.is_null())
    }
}
