//! What `#[memrt(...)]` and doc comments say about a field or a variant.

use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta, Result};

#[derive(Default)]
pub struct Attributes {
    pub description: String,
    pub rename: Option<String>,
    pub fallback: String,
    pub rare: String,
    pub default: bool,
    pub metadata: bool,
    pub stamp: bool,
    pub text: bool,
}

impl Attributes {
    /// Refuses any key that is not `allowed`, because it would have no effect.
    pub fn parse(attributes: &[Attribute], allowed: &[&str]) -> Result<Self> {
        let lines: Vec<String> = attributes.iter().filter_map(doc_line).collect();
        let mut found = Self {
            description: lines.join(" ").trim().to_owned(),
            ..Self::default()
        };
        for attribute in attributes.iter().filter(|a| a.path().is_ident("memrt")) {
            attribute.parse_nested_meta(|meta| {
                let text = || match meta.value()?.parse::<LitStr>()?.value() {
                    text if text.is_empty() => Err(meta.error("this cannot be empty")),
                    text => Ok(text),
                };
                match allowed.iter().copied().find(|key| meta.path.is_ident(key)) {
                    Some("rename") => found.rename = Some(text()?),
                    Some("fallback") => found.fallback = text()?,
                    Some("rare") => found.rare = text()?,
                    Some("default") => found.default = true,
                    Some("metadata") => found.metadata = true,
                    Some("stamp") => found.stamp = true,
                    Some("text") => found.text = true,
                    _ if allowed.is_empty() => return Err(meta.error("put this on a named field")),
                    _ => return Err(meta.error(format!("expected one of: {}", allowed.join(", ")))),
                }
                Ok(())
            })?;
        }
        Ok(found)
    }
}

fn doc_line(attribute: &Attribute) -> Option<String> {
    match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => match &doc.value {
            Expr::Lit(ExprLit {
                lit: Lit::Str(line),
                ..
            }) => Some(line.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    }
}
