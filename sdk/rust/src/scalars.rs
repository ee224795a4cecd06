//! The shapes that hold one value.

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::json;

use crate::derived::{Depth, Encoder, Reader, Schema, Writer};
use crate::wire::kind;
use crate::{Result, Shape};

/// An instant, which is RFC 3339 in JSON.
pub type Time = DateTime<Utc>;

/// Binary data, which is base64 in JSON. A `Vec<u8>` is a list of numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes(pub Vec<u8>);

impl Shape for bool {
    fn schema(_: Depth) -> Result<Schema> {
        Ok(Schema(json!({"type": "boolean"})))
    }

    fn decode(from: &mut Reader<'_>) -> Result<Self> {
        if from.take_kind(kind::TRUE) {
            Ok(true)
        } else {
            from.expect_kind(kind::FALSE).map(|()| false)
        }
    }

    fn encode(&self, to: &mut Writer) -> Result {
        to.literal(if *self { "true" } else { "false" })
    }

    fn store(&self, to: &mut Encoder) -> Result {
        to.boolean(*self);
        Ok(())
    }
}

/// Each type is declared with the range of the second, so the host lets nothing overflow it.
macro_rules! integers {
    ($($integer:ty: $range:ty),*) => {$(
        impl Shape for $integer {
            fn schema(_: Depth) -> Result<Schema> {
                Ok(Schema(json!({"type": "integer", "minimum": <$range>::MIN, "maximum": <$range>::MAX})))
            }

            fn decode(from: &mut Reader<'_>) -> Result<Self> {
                if from.take_kind(kind::UINT) {
                    return Ok(<$range>::try_from(from.u64()?)? as Self);
                }
                from.expect_kind(kind::INT)?;
                Ok(<$range>::try_from(i64::from_le_bytes(from.array()?))? as Self)
            }

            fn encode(&self, to: &mut Writer) -> Result {
                Ok(serde_json::to_writer(&mut to.0, self)?)
            }

            fn store(&self, to: &mut Encoder) -> Result {
                to.integer(*self as i128);
                Ok(())
            }
        }
    )*};
}

integers!(i8: i8, i16: i16, i32: i32, i64: i64, u8: u8, u16: u16, u32: u32, u64: u64);
// These have their WebAssembly range in native tests too.
integers!(isize: i32, usize: u32);

fn finite(number: f64) -> Result<f64> {
    if number.is_finite() {
        Ok(number)
    } else {
        Err(format!("JSON cannot hold the number {number}").into())
    }
}

macro_rules! floats {
    ($($float:ty: $schema:tt),*) => {$(
        impl Shape for $float {
            fn schema(_: Depth) -> Result<Schema> {
                Ok(Schema(json!($schema)))
            }

            fn decode(from: &mut Reader<'_>) -> Result<Self> {
                from.expect_kind(kind::FLOAT)?;
                Ok(f64::from_le_bytes(from.array()?) as Self)
            }

            fn encode(&self, to: &mut Writer) -> Result {
                finite(f64::from(*self))?;
                Ok(serde_json::to_writer(&mut to.0, self)?)
            }

            fn store(&self, to: &mut Encoder) -> Result {
                to.float(finite(f64::from(*self))?);
                Ok(())
            }
        }
    )*};
}

// The bounds are f32::MAX as it is printed, which is a little above its value and rounds to it.
floats!(
    f32: {"type": "number", "minimum": -3.4028235e38, "maximum": 3.4028235e38},
    f64: {"type": "number"}
);

impl Shape for String {
    fn schema(_: Depth) -> Result<Schema> {
        Ok(Schema(json!({"type": "string"})))
    }

    fn decode(from: &mut Reader<'_>) -> Result<Self> {
        from.string_value().map(str::to_owned)
    }

    fn encode(&self, to: &mut Writer) -> Result {
        to.string(self)
    }

    fn store(&self, to: &mut Encoder) -> Result {
        to.string(self)
    }
}

impl Shape for Bytes {
    fn schema(_: Depth) -> Result<Schema> {
        Ok(Schema(
            json!({"type": "string", "contentEncoding": "base64"}),
        ))
    }

    fn decode(from: &mut Reader<'_>) -> Result<Self> {
        from.expect_kind(kind::BYTES)?;
        Ok(Self(from.bytes()?.to_vec()))
    }

    fn encode(&self, to: &mut Writer) -> Result {
        to.string(&BASE64_STANDARD.encode(&self.0))
    }

    fn store(&self, to: &mut Encoder) -> Result {
        to.kind(kind::BYTES).bytes(&self.0);
        Ok(())
    }
}

impl Shape for Time {
    fn schema(_: Depth) -> Result<Schema> {
        Ok(Schema(json!({"type": "string", "format": "date-time"})))
    }

    fn decode(from: &mut Reader<'_>) -> Result<Self> {
        from.expect_kind(kind::TIME)?;
        from.time()
    }

    fn encode(&self, to: &mut Writer) -> Result {
        to.string(&self.to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }

    fn store(&self, to: &mut Encoder) -> Result {
        to.kind(kind::TIME).time(*self);
        Ok(())
    }
}
