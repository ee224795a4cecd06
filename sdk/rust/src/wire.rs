//! The bytes of the ABI: numbers, sections and the kinds of value.

use crate::{Result, Shape, Time};

pub mod tag {
    pub const MANIFEST: u32 = 1;
    pub const EVENTS: u32 = 2;
    pub const APPLIED: u32 = 3;
    pub const ERROR: u32 = 4;
    pub const QUERY: u32 = 5;
    pub const ARGUMENTS: u32 = 6;
    pub const ALLOW: u32 = 7;
    pub const RESULT: u32 = 8;
    pub const SEAL: u32 = 9;
    pub const SEGMENT: u32 = 10;
    pub const AS_OF: u32 = 11;
}

pub mod kind {
    pub const ABSENT: u8 = 0;
    pub const NULL: u8 = 1;
    pub const FALSE: u8 = 2;
    pub const TRUE: u8 = 3;
    pub const INT: u8 = 4;
    pub const UINT: u8 = 5;
    pub const FLOAT: u8 = 6;
    pub const STRING: u8 = 7;
    pub const BYTES: u8 = 8;
    pub const TIME: u8 = 9;
    pub const LIST: u8 = 10;
    pub const MAP: u8 = 11;
    pub const OBJECT: u8 = 12;
    pub const JSON: u8 = 13;
}

const CUT_SHORT: &str = "the request is cut short";

/// What is left of a request.
pub struct Reader<'a>(pub(crate) &'a [u8]);

impl<'a> Reader<'a> {
    pub(crate) fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let (taken, rest) = self.0.split_at_checked(count).ok_or(CUT_SHORT)?;
        self.0 = rest;
        Ok(taken)
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into()?)
    }

    pub(crate) fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub(crate) fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(crate) fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub(crate) fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.u32()?;
        self.take(length as usize)
    }

    pub(crate) fn string(&mut self) -> Result<&'a str> {
        Ok(std::str::from_utf8(self.bytes()?)?)
    }

    pub(crate) fn time(&mut self) -> Result<Time> {
        let seconds = i64::from_le_bytes(self.array()?);
        Ok(Time::from_timestamp(seconds, self.u32()?).ok_or("a time is out of range")?)
    }

    /// Steps over the next value's kind if it is this one.
    pub(crate) fn take_kind(&mut self, kind: u8) -> bool {
        self.0
            .strip_prefix(&[kind])
            .map(|rest| self.0 = rest)
            .is_some()
    }

    pub(crate) fn expect_kind(&mut self, kind: u8) -> Result {
        match self.array()? {
            [found] if found == kind => Ok(()),
            [found] => Err(format!("a value is of kind {found}, where {kind} was declared").into()),
        }
    }

    /// Starts a list, a map or an object. No value is shorter than a byte, which bounds the count.
    pub(crate) fn count(&mut self, kind: u8) -> Result<usize> {
        self.expect_kind(kind)?;
        let count = self.u32()? as usize;
        if count > self.0.len() {
            Err(CUT_SHORT.into())
        } else {
            Ok(count)
        }
    }

    pub fn take_absent(&mut self) -> bool {
        self.take_kind(kind::ABSENT)
    }

    pub fn string_value(&mut self) -> Result<&'a str> {
        self.expect_kind(kind::STRING)?;
        self.string()
    }

    pub fn object(&mut self, declared: usize) -> Result {
        match self.count(kind::OBJECT)? {
            count if count == declared => Ok(()),
            count => {
                Err(format!("an object has {count} values, where {declared} were declared").into())
            }
        }
    }
}

/// Values in the making.
#[derive(Default)]
pub struct Encoder(pub(crate) Vec<u8>);

impl Encoder {
    pub(crate) fn kind(&mut self, kind: u8) -> &mut Self {
        self.0.push(kind);
        self
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.0.extend((bytes.len() as u32).to_le_bytes());
        self.0.extend_from_slice(bytes);
    }

    pub(crate) fn time(&mut self, time: Time) {
        self.0.extend(time.timestamp().to_le_bytes());
        self.0.extend(time.timestamp_subsec_nanos().to_le_bytes());
    }

    pub(crate) fn boolean(&mut self, yes: bool) {
        self.kind(if yes { kind::TRUE } else { kind::FALSE });
    }

    pub(crate) fn integer(&mut self, whole: i128) {
        let signed = i64::try_from(whole).is_ok();
        self.kind(if signed { kind::INT } else { kind::UINT });
        self.0.extend((whole as u64).to_le_bytes());
    }

    pub(crate) fn float(&mut self, number: f64) {
        self.kind(kind::FLOAT).0.extend(number.to_le_bytes());
    }

    /// Starts a list, a map or an object.
    pub(crate) fn start(&mut self, kind: u8, count: usize) {
        self.kind(kind).0.extend((count as u32).to_le_bytes());
    }

    pub(crate) fn list(&mut self, items: &[impl Shape]) -> Result {
        self.start(kind::LIST, items.len());
        items.iter().try_for_each(|item| item.store(self))
    }

    pub(crate) fn null(&mut self) -> Result {
        self.kind(kind::NULL);
        Ok(())
    }

    pub fn string(&mut self, text: &str) -> Result {
        self.kind(kind::STRING).bytes(text.as_bytes());
        Ok(())
    }

    pub fn object(&mut self, declared: usize) {
        self.start(kind::OBJECT, declared);
    }

    pub fn member(&mut self, value: &impl Shape) -> Result {
        if value.is_absent() {
            self.kind(kind::ABSENT);
            return Ok(());
        }
        value.store(self)
    }
}

pub fn find_section(message: &[u8], tag: u32) -> Result<Option<&[u8]>> {
    let mut from = Reader(message);
    while !from.0.is_empty() {
        let (found, content) = (from.u32()?, from.bytes()?);
        if found == tag {
            return Ok(Some(content));
        }
    }
    Ok(None)
}

pub fn section(tag: u32, content: &[u8]) -> Vec<u8> {
    [
        &tag.to_le_bytes(),
        &(content.len() as u32).to_le_bytes(),
        content,
    ]
    .concat()
}
