//! The trait that ties a type's declaration to its decoder.

use crate::Result;
use crate::derived::{Depth, Encoder, Property, Reader, Schema, Writer};

/// A type that can be read from an event, taken as a query's arguments, given as its result, or
/// kept as a table's row.
///
/// Derive it. The manifest's schema comes from the same fields as the decoder.
///
/// | Rust | Reads |
/// |---|---|
/// | `String`, `bool`, integers up to 64 bits, floats | That type only. An integer is exact, and one out of range does not fit |
/// | [`Time`](crate::Time), [`Bytes`](crate::Bytes) | RFC 3339, in UTC; base64 |
/// | Structs, `Vec<T>`, `[T; N]`, `BTreeMap<String, T>` | Nested values |
/// | An enum whose variants hold nothing | Their names in `snake_case` |
/// | A newtype, `Box<T>` | What is inside |
/// | [`Json`](crate::Json), `serde_json::Value` | Anything. Only the first keeps every digit |
/// | `()` | Nothing: an event's envelope alone, or a query with no arguments |
///
/// | Declared as | Absent | Null |
/// |---|---|---|
/// | `T` | Does not fit | Does not fit |
/// | `#[memrt(default)] T` | `T::default()` | Does not fit |
/// | `Option<T>` | `None` | `None` |
/// | [`Maybe<T>`](crate::Maybe) | `Absent` | `Null` |
///
/// | `#[memrt(...)]` | Meaning |
/// |---|---|
/// | `rename = "name"` | The name in JSON, of a field or a variant |
/// | `fallback = "old.path"` | Read when the field is absent. The path starts at the root of the payload, metadata or arguments |
/// | `rare = "reason"` | Contract tests need not see this field |
/// | `metadata` | A struct, map or `Json` read from the event's metadata |
/// | `stamp` | A struct with any of `standing`, `source`, `writer` and `route`: what the runtime vouches for |
/// | `text` | The event's recall text |
///
/// A field's doc comment is its description in the manifest.
///
/// An attribute that would have no effect does not compile:
///
/// ```compile_fail
/// #[derive(memrt::Shape)]
/// struct Note {
///     #[memrt(text, fallback = "body")]
///     text: String,
/// }
/// ```
///
/// Nor do two fields of one name:
///
/// ```compile_fail
/// #[derive(memrt::Shape)]
/// struct Note {
///     title: String,
///     #[memrt(rename = "title")]
///     heading: String,
/// }
/// ```
#[diagnostic::on_unimplemented(
    note = "add `#[derive(memrt::Shape)]`, or use a type that `memrt::Shape` lists"
)]
pub trait Shape: Sized {
    /// Whether a field of this type may be absent.
    #[doc(hidden)]
    const OPTIONAL: bool = false;

    #[doc(hidden)]
    fn schema(depth: Depth) -> Result<Schema>;

    #[doc(hidden)]
    fn decode(from: &mut Reader<'_>) -> Result<Self>;

    #[doc(hidden)]
    fn encode(&self, to: &mut Writer) -> Result;

    /// Writes the value as `decode` reads it, for a row.
    #[doc(hidden)]
    fn store(&self, to: &mut Encoder) -> Result;

    /// Whether a field with this value is left out of JSON.
    #[doc(hidden)]
    fn is_absent(&self) -> bool {
        false
    }

    /// What a handler of this type reads: the payload, unless its fields say otherwise.
    #[doc(hidden)]
    fn event_schema(depth: Depth) -> Result<Schema> {
        Ok(Schema::object([Property::payload(Self::schema(depth)?)]))
    }

    #[doc(hidden)]
    fn decode_event(from: &mut Reader<'_>) -> Result<Self> {
        from.object(1)?;
        Self::decode(from)
    }
}
