//! The shapes that hold others.

use std::collections::BTreeMap;

use serde_json::json;

use crate::derived::{Depth, Encoder, Reader, Schema, Writer};
use crate::wire::kind;
use crate::{Result, Shape};

/// A field that tells absent from null, as a partial update needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Maybe<T> {
    /// The field was not there. It is left out of a result.
    #[default]
    Absent,
    /// The field was null.
    Null,
    /// The field had this value.
    Value(T),
}

impl<T: Shape> Shape for Maybe<T> {
    const OPTIONAL: bool = true;

    fn schema(depth: Depth) -> Result<Schema> {
        T::schema(depth).map(Schema::or_null)
    }

    fn decode(from: &mut Reader<'_>) -> Result<Self> {
        if from.take_absent() {
            Ok(Self::Absent)
        } else if from.take_kind(kind::NULL) {
            Ok(Self::Null)
        } else {
            T::decode(from).map(Self::Value)
        }
    }

    fn encode(&self, to: &mut Writer) -> Result {
        match self {
            Self::Value(value) => value.encode(to),
            Self::Absent | Self::Null => to.literal("null"),
        }
    }

    fn store(&self, to: &mut Encoder) -> Result {
        match self {
            Self::Value(value) => value.store(to),
            Self::Absent | Self::Null => to.null(),
        }
    }

    fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }
}

impl<T: Shape> Shape for Option<T> {
    const OPTIONAL: bool = true;

    fn schema(depth: Depth) -> Result<Schema> {
        Maybe::<T>::schema(depth)
    }

    fn decode(from: &mut Reader<'_>) -> Result<Self> {
        Ok(match Maybe::decode(from)? {
            Maybe::Value(value) => Some(value),
            Maybe::Absent | Maybe::Null => None,
        })
    }

    fn encode(&self, to: &mut Writer) -> Result {
        match self {
            Some(value) => value.encode(to),
            None => to.literal("null"),
        }
    }

    fn store(&self, to: &mut Encoder) -> Result {
        match self {
            Some(value) => value.store(to),
            None => to.null(),
        }
    }
}

impl<T: Shape> Shape for Box<T> {
    const OPTIONAL: bool = T::OPTIONAL;

    fn schema(depth: Depth) -> Result<Schema> {
        T::schema(depth)
    }

    fn decode(from: &mut Reader<'_>) -> Result<Self> {
        T::decode(from).map(Self::new)
    }

    fn encode(&self, to: &mut Writer) -> Result {
        T::encode(self, to)
    }

    fn store(&self, to: &mut Encoder) -> Result {
        T::store(self, to)
    }

    fn is_absent(&self) -> bool {
        T::is_absent(self)
    }
}

impl<T: Shape> Shape for Vec<T> {
    fn schema(depth: Depth) -> Result<Schema> {
        Ok(Schema(
            json!({"type": "array", "items": T::schema(depth.inside()?)?.0}),
        ))
    }

    fn decode(from: &mut Reader<'_>) -> Result<Self> {
        let count = from.count(kind::LIST)?;
        let mut items = Self::with_capacity(count);
        for _ in 0..count {
            items.push(T::decode(from)?);
        }
        Ok(items)
    }

    fn encode(&self, to: &mut Writer) -> Result {
        to.list(self)
    }

    fn store(&self, to: &mut Encoder) -> Result {
        to.list(self)
    }
}

impl<T: Shape, const N: usize> Shape for [T; N] {
    fn schema(depth: Depth) -> Result<Schema> {
        let mut schema = Vec::<T>::schema(depth)?;
        schema.0["minItems"] = N.into();
        schema.0["maxItems"] = N.into();
        Ok(schema)
    }

    fn decode(from: &mut Reader<'_>) -> Result<Self> {
        Self::try_from(Vec::decode(from)?)
            .map_err(|items| format!("a list has {} items, not {N}", items.len()).into())
    }

    fn encode(&self, to: &mut Writer) -> Result {
        to.list(self)
    }

    fn store(&self, to: &mut Encoder) -> Result {
        to.list(self)
    }
}

impl<T: Shape> Shape for BTreeMap<String, T> {
    fn schema(depth: Depth) -> Result<Schema> {
        Ok(Schema(
            json!({"type": "object", "additionalProperties": T::schema(depth.inside()?)?.0}),
        ))
    }

    fn decode(from: &mut Reader<'_>) -> Result<Self> {
        (0..from.count(kind::MAP)?)
            .map(|_| Ok((from.string()?.to_owned(), T::decode(from)?)))
            .collect()
    }

    fn encode(&self, to: &mut Writer) -> Result {
        to.object(|to| {
            self.iter()
                .try_for_each(|(name, value)| to.member(name, value))
        })
    }

    fn store(&self, to: &mut Encoder) -> Result {
        to.start(kind::MAP, self.len());
        self.iter().try_for_each(|(name, value)| {
            to.bytes(name.as_bytes());
            value.store(to)
        })
    }
}

impl Shape for () {
    fn schema(_: Depth) -> Result<Schema> {
        Ok(Schema::object([]))
    }

    fn decode(from: &mut Reader<'_>) -> Result<Self> {
        from.object(0)
    }

    fn encode(&self, to: &mut Writer) -> Result {
        to.literal("{}")
    }

    fn store(&self, to: &mut Encoder) -> Result {
        to.object(0);
        Ok(())
    }

    fn event_schema(depth: Depth) -> Result<Schema> {
        Self::schema(depth)
    }

    fn decode_event(from: &mut Reader<'_>) -> Result<Self> {
        Self::decode(from)
    }
}
