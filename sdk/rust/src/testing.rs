//! Runs a plugin natively on recorded events, so that `cargo test` and debuggers work.
//!
//! It stands in for the host, and `memrt contract test` has the last word. It differs in that an
//! event's recall text is what the plugin gives it or else `payload.text`, raw JSON passes through
//! a `serde_json::Value`, every offset is allowed, and a value outside its range or its enum is an
//! error under a wildcard too. Tables are kept in memory, by the host's rules and limits, but the
//! plugin's own value is never set back.

use std::cell::RefCell;
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::bind::Binder;
use crate::call::Calls;
use crate::stand_in::{self, Access, Rows};
use crate::wire::{Encoder, find_section, section, tag};
use crate::{Plugin, Result, Time};

/// A plugin under test.
pub struct Trial<S> {
    plugin: Plugin<S>,
    offset: u64,
    rows: RefCell<Rows>,
}

impl<S> Trial<S> {
    /// Starts on an empty log.
    pub fn new(plugin: Plugin<S>) -> Self {
        Self {
            plugin,
            offset: 0,
            rows: RefCell::default(),
        }
    }

    /// Returns what has been folded so far.
    pub fn state(&self) -> &S {
        &self.plugin.state
    }

    /// Returns what the plugin declares, or the mistakes in that.
    pub fn manifest(&self) -> Result<Value> {
        self.plugin.manifest()
    }

    /// Folds a file of JSON Lines, as `memrt contract record` or `memrt events` wrote it.
    pub fn apply_file(&mut self, path: impl AsRef<Path>) -> Result {
        let name = path.as_ref().display();
        let lines =
            std::fs::read_to_string(&path).map_err(|cause| format!("read {name}: {cause}"))?;
        for (i, line) in lines
            .lines()
            .enumerate()
            .filter(|line| !line.1.trim().is_empty())
        {
            self.apply(line)
                .map_err(|cause| format!("{name}:{}: {cause}", i + 1))?;
        }
        Ok(())
    }

    /// Folds one event, given as JSON. What would be a dead letter is an error.
    pub fn apply(&mut self, event: &str) -> Result {
        let event: Value = serde_json::from_str(event)?;
        let event_type = event["event_type"]
            .as_str()
            .ok_or("the event has no event_type")?;
        self.offset = event["offset"].as_u64().unwrap_or(0).max(self.offset + 1);
        let manifest = self.manifest()?;
        let Some((index, read)) = read_for(&manifest, event_type) else {
            return Ok(());
        };
        let mut record = envelope(index, self.offset, &event)?;
        if let Err(misfit) = record.object(&read["schema"], &parts(&event, read), None, "") {
            return if read["event_type"] == event_type {
                Err(misfit)
            } else {
                Ok(())
            };
        }
        let mut records = Encoder::default();
        records.bytes(&record.encoded.0);
        let request = section(tag::EVENTS, &records.0);
        stand_in::run(self.rows.get_mut(), access(&manifest, Some(&event)), || {
            content(&self.plugin.apply(&request), tag::APPLIED).map(drop)
        })
    }

    /// Returns the segment of all that the plugin has folded.
    pub fn seal(&mut self) -> Result<Vec<u8>> {
        content(&self.plugin.apply(&section(tag::SEAL, &[])), tag::SEGMENT).map(Vec::from)
    }

    /// Hands the plugin a segment. The events of a test that loads need offsets of their own.
    pub fn load(&mut self, segment: &[u8]) -> Result {
        content(
            &self.plugin.apply(&section(tag::SEGMENT, segment)),
            tag::APPLIED,
        )
        .map(drop)
    }

    /// Asks a query, with its arguments as JSON.
    pub fn query(&self, name: &str, arguments: &str) -> Result<Value> {
        self.ask(name, arguments, Vec::new())
    }

    /// Asks a query about the log up to an offset. It must be one that takes that offset.
    pub fn query_as_of(&self, name: &str, arguments: &str, offset: u64) -> Result<Value> {
        self.ask(name, arguments, section(tag::AS_OF, &offset.to_le_bytes()))
    }

    fn ask(&self, name: &str, arguments: &str, as_of: Vec<u8>) -> Result<Value> {
        let manifest = self.manifest()?;
        let mut queries = manifest["queries"].as_array().into_iter().flatten();
        let query = queries
            .find(|q| q["name"] == name)
            .ok_or_else(|| format!("there is no query {name:?}"))?;
        let arguments: Value = serde_json::from_str(arguments)?;
        let mut binder = Binder {
            strict: true,
            ..Binder::default()
        };
        binder.value(&query["arguments"], &arguments, &arguments, "arguments")?;
        let request = [
            section(tag::QUERY, name.as_bytes()),
            section(tag::ARGUMENTS, &binder.encoded.0),
            as_of,
        ];
        let reply = stand_in::run(&mut self.rows.borrow_mut(), access(&manifest, None), || {
            Ok(self.plugin.answer(&request.concat()))
        })?;
        Ok(serde_json::from_slice(content(&reply, tag::RESULT)?)?)
    }
}

/// Says what the handler of an event may do with the tables, or else a query.
fn access(manifest: &Value, event: Option<&Value>) -> Access {
    let tables = manifest["tables"].as_array().into_iter().flatten();
    let entity = event.and_then(|event| event["entity_id"].as_str());
    Access {
        table_names: tables
            .filter_map(|t| t["name"].as_str())
            .map(String::from)
            .collect(),
        writes: event.is_some(),
        owner: entity
            .filter(|_| manifest["per_entity"] == true)
            .map(Vec::from),
    }
}

fn read_for<'a>(manifest: &'a Value, event_type: &str) -> Option<(usize, &'a Value)> {
    let specificity = |pattern: &str| match pattern.strip_suffix('*') {
        None => (pattern == event_type).then_some(usize::MAX),
        Some(prefix) if event_type.starts_with("memrt.") && !prefix.starts_with("memrt.") => None,
        Some(prefix) => event_type.starts_with(prefix).then_some(prefix.len()),
    };
    let reads = manifest["reads"].as_array()?.iter().enumerate();
    let matches =
        reads.filter_map(|read| Some((specificity(read.1["event_type"].as_str()?)?, read)));
    matches.max_by_key(|found| found.0).map(|found| found.1)
}

fn envelope(read: usize, offset: u64, event: &Value) -> Result<Binder> {
    let time = |name: &str| event[name].as_str().map(str::parse::<Time>).transpose();
    let recorded_at = time("recorded_at")?.unwrap_or_default();
    let mut record = Encoder::default();
    record.0.extend((read as u32).to_le_bytes());
    record.0.extend(offset.to_le_bytes());
    record.time(time("timestamp")?.unwrap_or(recorded_at));
    record.time(recorded_at);
    record.bytes(
        event["id"]
            .as_str()
            .unwrap_or(&format!("event-{offset}"))
            .as_bytes(),
    );
    for name in ["event_type", "entity_id"] {
        record.bytes(
            event[name]
                .as_str()
                .ok_or_else(|| format!("the event has no {name}"))?
                .as_bytes(),
        );
    }
    Ok(Binder {
        encoded: record,
        strict: false,
    })
}

/// Joins the strings of the fields that a read gives as recall text, a line each.
fn recall_text(payload: &Value, read: &Value) -> String {
    let Some(paths) = read["text"].as_array() else {
        return payload["text"].as_str().unwrap_or_default().to_owned();
    };
    let mut lines = Vec::new();
    for path in paths.iter().filter_map(Value::as_str) {
        let mut schema = &read["schema"]["properties"]["payload"];
        let mut found = Some(payload);
        for name in path.split('.') {
            schema = &schema["properties"][name];
            found = found.and_then(|value| value.get(name)).or_else(|| {
                let mut fallback = schema["x-memrt-fallback"].as_str()?.split('.');
                fallback.try_fold(payload, |value, name| value.get(name))
            });
        }
        push_strings(found.unwrap_or(&Value::Null), &mut lines);
    }
    lines.join("\n")
}

fn push_strings<'a>(value: &'a Value, lines: &mut Vec<&'a str>) {
    match value {
        Value::String(line) if !line.is_empty() => lines.push(line),
        Value::Array(items) => items.iter().for_each(|item| push_strings(item, lines)),
        Value::Object(members) => members.values().for_each(|item| push_strings(item, lines)),
        _ => {}
    }
}

fn parts(event: &Value, read: &Value) -> Map<String, Value> {
    let object = |name: &str| {
        (
            name.to_owned(),
            event
                .get(name)
                .filter(|part| !part.is_null())
                .cloned()
                .unwrap_or(json!({})),
        )
    };
    let text = Some(recall_text(&event["payload"], read))
        .filter(|text| !text.is_empty())
        .map(|text| ("text".to_owned(), text.into()));
    let mut stamp = object("stamp");
    if let Some(members) = stamp.1.as_object_mut() {
        members.entry("standing").or_insert("agent".into());
    }
    [object("metadata"), object("payload"), stamp]
        .into_iter()
        .chain(text)
        .collect()
}

fn content(reply: &[u8], tag: u32) -> Result<&[u8]> {
    match find_section(reply, tag::ERROR)? {
        Some(reason) => Err(String::from_utf8_lossy(reason).into()),
        None => Ok(find_section(reply, tag)?.ok_or("the reply is empty")?),
    }
}
