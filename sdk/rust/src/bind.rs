//! The host's part in native tests: JSON, encoded by a schema. Decoders check ranges and choices.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value};

use crate::Result;
use crate::wire::{Encoder, kind};

#[derive(Default)]
pub struct Binder {
    pub encoded: Encoder,
    /// Whether a member that is not declared is an error, as it is in arguments.
    pub strict: bool,
}

impl Binder {
    /// Encodes an object. Fallbacks start at `root`, or else at each of its members.
    pub fn object(
        &mut self,
        schema: &Value,
        members: &Map<String, Value>,
        root: Option<&Value>,
        path: &str,
    ) -> Result {
        if let Some(name) = members
            .keys()
            .find(|name| self.strict && schema["properties"].get(name).is_none())
        {
            return Err(format!("{path}{name} is not declared").into());
        }
        let mut properties: Vec<_> = schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .collect();
        properties.sort_by_key(|property| property.0);
        self.encoded.start(kind::OBJECT, properties.len());
        let empty = Value::Object(Map::new());
        for (name, property) in properties {
            let stand_in = || {
                root.and_then(|root| {
                    fallback(property, root).or(finds_inside(property, root).then_some(&empty))
                })
            };
            match members.get(name).or_else(stand_in) {
                Some(value) => self.value(
                    property,
                    value,
                    root.unwrap_or(value),
                    &format!("{path}{name}"),
                )?,
                None if schema["required"]
                    .as_array()
                    .is_some_and(|names| names.iter().any(|n| n == name)) =>
                {
                    return Err(format!("{path}{name} is required, and is absent").into());
                }
                None => self.encoded.0.push(kind::ABSENT),
            }
        }
        Ok(())
    }

    pub fn value(&mut self, schema: &Value, value: &Value, root: &Value, path: &str) -> Result {
        let declared = schema["type"].get(0).unwrap_or(&schema["type"]).as_str();
        let misfit = || format!("{path} is {value}, which does not fit {schema}");
        match (declared, value) {
            (_, Value::Null) if !schema["type"].is_string() => self.encoded.0.push(kind::NULL),
            (None, _) => self
                .encoded
                .kind(kind::JSON)
                .bytes(value.to_string().as_bytes()),
            (Some("boolean"), Value::Bool(yes)) => self.encoded.boolean(*yes),
            (Some("integer"), _) => self.encoded.integer(whole(value).ok_or_else(misfit)?),
            (Some("number"), _) => self.encoded.float(value.as_f64().ok_or_else(misfit)?),
            (Some("string"), Value::String(text)) => {
                self.string(schema, text).map_err(|_| misfit())?
            }
            (Some("array"), Value::Array(items)) => {
                self.encoded.start(kind::LIST, items.len());
                for (i, item) in items.iter().enumerate() {
                    self.value(&schema["items"], item, root, &format!("{path}[{i}]"))?;
                }
            }
            (Some("object"), Value::Object(members))
                if schema["additionalProperties"].is_object() =>
            {
                self.encoded.start(kind::MAP, members.len());
                for (name, member) in members {
                    self.encoded.bytes(name.as_bytes());
                    self.value(
                        &schema["additionalProperties"],
                        member,
                        root,
                        &format!("{path}.{name}"),
                    )?;
                }
            }
            (Some("object"), Value::Object(members)) => {
                self.object(schema, members, Some(root), &format!("{path}."))?
            }
            _ => return Err(misfit().into()),
        }
        Ok(())
    }

    fn string(&mut self, schema: &Value, text: &str) -> Result {
        if schema["format"] == "date-time" {
            self.encoded.kind(kind::TIME).time(text.parse()?);
        } else if schema["contentEncoding"] == "base64" {
            self.encoded
                .kind(kind::BYTES)
                .bytes(&BASE64_STANDARD.decode(text)?);
        } else {
            self.encoded.kind(kind::STRING).bytes(text.as_bytes());
        }
        Ok(())
    }
}

fn whole(value: &Value) -> Option<i128> {
    let from_float = || {
        value
            .as_f64()
            .filter(|f| f.fract() == 0.0 && f.abs() < 2f64.powi(53))
            .map(|f| f as i128)
    };
    value.as_number()?.as_i128().or_else(from_float)
}

fn fallback<'a>(property: &Value, root: &'a Value) -> Option<&'a Value> {
    property["x-memrt-fallback"]
        .as_str()?
        .split('.')
        .try_fold(root, |value, name| value.get(name))
}

fn finds_inside(object: &Value, root: &Value) -> bool {
    let mut properties = object["properties"].as_object().into_iter().flatten();
    properties
        .any(|(_, property)| fallback(property, root).is_some() || finds_inside(property, root))
}
