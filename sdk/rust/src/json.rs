//! Raw JSON, and the writing of results.

use std::{fmt, str::FromStr};

use serde_json::{Value, json, value::RawValue};

use crate::derived::{Depth, Encoder, Reader, Schema};
use crate::wire::kind;
use crate::{Result, Shape};

/// Any JSON, as text. Its numbers keep every digit, and reading it costs one copy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Json(Box<str>);

impl Json {
    /// Returns the text, which `serde_json::from_str` takes apart.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for Json {
    fn default() -> Self {
        Self("null".into())
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        Self(value.to_string().into())
    }
}

impl FromStr for Json {
    type Err = serde_json::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        serde_json::from_str::<&RawValue>(text).map(|raw| Self(raw.get().into()))
    }
}

impl Shape for Json {
    fn schema(_: Depth) -> Result<Schema> {
        Ok(Schema(json!({})))
    }

    fn decode(from: &mut Reader<'_>) -> Result<Self> {
        if from.take_kind(kind::NULL) {
            return Ok(Self::default());
        }
        from.expect_kind(kind::JSON)?;
        Ok(Self(from.string()?.into()))
    }

    fn encode(&self, to: &mut Writer) -> Result {
        to.literal(&self.0)
    }

    fn store(&self, to: &mut Encoder) -> Result {
        if &*self.0 == "null" {
            return to.null();
        }
        to.kind(kind::JSON).bytes(self.0.as_bytes());
        Ok(())
    }
}

impl Shape for Value {
    fn schema(depth: Depth) -> Result<Schema> {
        Json::schema(depth)
    }

    fn decode(from: &mut Reader<'_>) -> Result<Self> {
        Ok(Json::decode(from)?.0.parse()?)
    }

    fn encode(&self, to: &mut Writer) -> Result {
        Ok(serde_json::to_writer(&mut to.0, self)?)
    }

    fn store(&self, to: &mut Encoder) -> Result {
        Json(self.to_string().into()).store(to)
    }
}

/// JSON in the making.
pub struct Writer(pub(crate) Vec<u8>);

#[allow(missing_docs)]
impl Writer {
    pub(crate) fn json(value: &impl Shape) -> Result<Vec<u8>> {
        let mut to = Self(Vec::new());
        value.encode(&mut to)?;
        Ok(to.0)
    }

    pub(crate) fn literal(&mut self, json: &str) -> Result {
        self.0.extend_from_slice(json.as_bytes());
        Ok(())
    }

    pub fn string(&mut self, text: &str) -> Result {
        Ok(serde_json::to_writer(&mut self.0, text)?)
    }

    pub(crate) fn list(&mut self, items: &[impl Shape]) -> Result {
        self.0.push(b'[');
        for item in items {
            self.separate();
            item.encode(self)?;
        }
        self.literal("]")
    }

    pub fn object(&mut self, members: impl FnOnce(&mut Self) -> Result) -> Result {
        self.0.push(b'{');
        members(self)?;
        self.literal("}")
    }

    pub fn member(&mut self, name: &str, value: &impl Shape) -> Result {
        if value.is_absent() {
            return Ok(());
        }
        self.separate();
        self.string(name)?;
        self.0.push(b':');
        value.encode(self)
    }

    /// No value ends in an opening bracket, so one marks the first place in a list or an object.
    fn separate(&mut self) {
        if !matches!(self.0.last(), Some(b'[' | b'{')) {
            self.0.push(b',');
        }
    }
}
