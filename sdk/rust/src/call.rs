//! The three calls, from the bytes of a request to those of its reply.

use crate::wire::{Reader, find_section, section, tag};
use crate::{Allow, Event, Plugin, Result};

/// A plugin, whatever its state.
pub trait Calls {
    /// Serves `memrt_v1_describe`.
    fn describe(&self) -> Vec<u8>;
    /// Serves `memrt_v1_apply`.
    fn apply(&mut self, request: &[u8]) -> Vec<u8>;
    /// Serves `memrt_v1_query`.
    fn answer(&self, request: &[u8]) -> Vec<u8>;
}

impl<S> Calls for Plugin<S> {
    fn describe(&self) -> Vec<u8> {
        reply(
            tag::MANIFEST,
            self.manifest()
                .map(|manifest| manifest.to_string().into_bytes()),
        )
    }

    fn apply(&mut self, request: &[u8]) -> Vec<u8> {
        let mut applied = 0;
        let outcome = self.run_apply(request, &mut applied);
        let mut reply = section(tag::APPLIED, &applied.to_le_bytes());
        match outcome {
            Ok(None) => {}
            Ok(Some(segment)) => reply.extend(section(tag::SEGMENT, &segment)),
            Err(reason) => reply.extend(section(tag::ERROR, reason.to_string().as_bytes())),
        }
        reply
    }

    fn answer(&self, request: &[u8]) -> Vec<u8> {
        reply(tag::RESULT, self.run_query(request))
    }
}

impl<S> Plugin<S> {
    /// Folds, loads or seals, and returns the segment if it seals.
    fn run_apply(&mut self, request: &[u8], applied: &mut u32) -> Result<Option<Vec<u8>>> {
        let seal = find_section(request, tag::SEAL)?;
        match (seal, find_section(request, tag::SEGMENT)?, &self.segments) {
            (None, None, _) => self.fold_records(request, applied).map(|()| None),
            (_, _, None) => Err("the plugin does not declare segments".into()),
            (Some(_), _, Some(segments)) => Ok(Some((segments.seal)(&self.state))),
            (None, Some(segment), Some(segments)) => {
                (segments.load)(&mut self.state, segment).map(|()| None)
            }
        }
    }

    fn fold_records(&mut self, request: &[u8], applied: &mut u32) -> Result {
        let mut records = Reader(required_section(request, tag::EVENTS)?);
        while !records.0.is_empty() {
            let mut record = Reader(records.bytes()?);
            let read = record.u32()?;
            let handler = self
                .handlers
                .get(read as usize)
                .ok_or_else(|| format!("there is no read {read}"))?;
            let event = Event {
                offset: record.u64()?,
                timestamp: record.time()?,
                recorded_at: record.time()?,
                id: record.string()?,
                event_type: record.string()?,
                entity_id: record.string()?,
            };
            handler(&mut self.state, &event, &mut record)?;
            *applied += 1;
        }
        Ok(())
    }

    fn run_query(&self, request: &[u8]) -> Result<Vec<u8>> {
        let name = std::str::from_utf8(required_section(request, tag::QUERY)?)?;
        let ((_, answer), declaration) = self
            .answers
            .iter()
            .zip(&self.queries)
            .find(|(answer, _)| answer.0 == name)
            .ok_or_else(|| format!("there is no query {name:?}"))?;
        let as_of = match find_section(request, tag::AS_OF)? {
            None => u64::MAX,
            Some(offset) if declaration["as_of"] == true => u64::from_le_bytes(offset.try_into()?),
            Some(_) => return Err(format!("{name} cannot answer about the past").into()),
        };
        let allow = find_section(request, tag::ALLOW)?
            .map(Allow::parse)
            .transpose()?;
        answer(
            &self.state,
            &mut Reader(required_section(request, tag::ARGUMENTS)?),
            &allow.unwrap_or_default(),
            as_of,
        )
    }
}

fn required_section(request: &[u8], tag: u32) -> Result<&[u8]> {
    find_section(request, tag)?.ok_or_else(|| format!("the request has no section {tag}").into())
}

fn reply(tag: u32, content: Result<Vec<u8>>) -> Vec<u8> {
    match content {
        Ok(content) => section(tag, &content),
        Err(reason) => section(tag::ERROR, reason.to_string().as_bytes()),
    }
}
