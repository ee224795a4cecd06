//! A struct, as an object and as what is read from an event.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, Fields, Ident, Result, Type, ext::IdentExt};

use crate::Attributes;

struct Field<'a> {
    ident: &'a Ident,
    ty: &'a Type,
    /// Its name in JSON, or that of the part of an event that it holds.
    name: String,
    attributes: Attributes,
}

pub fn methods(name: &Ident, fields: &Fields) -> Result<TokenStream> {
    let mut fields = fields
        .iter()
        .map(Field::parse)
        .collect::<Result<Vec<_>>>()?;
    // Values arrive without names, in the order of their names' bytes.
    fields.sort_by(|a, b| a.name.cmp(&b.name));
    let (parts, payload): (Vec<_>, Vec<_>) = fields.iter().partition(|f| f.is_part());
    for pair in parts.windows(2).chain(payload.windows(2)) {
        if pair[0].name == pair[1].name {
            return Err(Error::new_spanned(
                pair[1].ident,
                format!("two fields read {:?}", pair[1].name),
            ));
        }
    }

    let (idents, locals): (Vec<_>, Vec<_>) = fields.iter().map(|f| (f.ident, f.local())).unzip();
    let built = quote!(::core::result::Result::Ok(Self { #(#idents: #locals),* }));
    let count = payload.len();
    let (properties, reads): (Vec<_>, Vec<_>) =
        payload.iter().map(|f| (f.property(), f.read())).unzip();
    let schema = quote!(::memrt::derived::Schema::object([#(#properties),*]));
    let read = quote!(from.object(#count)?; #(#reads)*);

    let as_value = if parts.is_empty() {
        value_methods(&payload, &schema, quote!(#read #built))
    } else {
        refusals(name)
    };
    let mut event: Vec<_> = parts
        .iter()
        .map(|f| (f.name.as_str(), f.property(), f.read()))
        .collect();
    if !payload.is_empty() {
        event.push((
            "payload",
            quote!(::memrt::derived::Property::payload(#schema)),
            read,
        ));
    }
    event.sort_by_key(|part| part.0);
    let count = event.len();
    let (properties, reads): (Vec<_>, Vec<_>) =
        event.into_iter().map(|part| (part.1, part.2)).unzip();
    Ok(quote! {
        #as_value
        fn event_schema(depth: ::memrt::derived::Depth) -> ::memrt::Result<::memrt::derived::Schema> {
            ::core::result::Result::Ok(::memrt::derived::Schema::object([#(#properties),*]))
        }
        fn decode_event(from: &mut ::memrt::derived::Reader<'_>) -> ::memrt::Result<Self> {
            from.object(#count)?;
            #(#reads)*
            #built
        }
    })
}

fn value_methods(fields: &[&Field], schema: &TokenStream, decode: TokenStream) -> TokenStream {
    let (names, idents): (Vec<_>, Vec<_>) = fields.iter().map(|f| (&f.name, f.ident)).unzip();
    let count = fields.len();
    quote! {
        fn schema(depth: ::memrt::derived::Depth) -> ::memrt::Result<::memrt::derived::Schema> {
            ::core::result::Result::Ok(#schema)
        }
        fn decode(from: &mut ::memrt::derived::Reader<'_>) -> ::memrt::Result<Self> { #decode }
        fn encode(&self, to: &mut ::memrt::derived::Writer) -> ::memrt::Result {
            to.object(|to| {
                #(to.member(#names, &self.#idents)?;)*
                ::core::result::Result::Ok(())
            })
        }
        fn store(&self, to: &mut ::memrt::derived::Encoder) -> ::memrt::Result {
            to.object(#count);
            #(to.member(&self.#idents)?;)*
            ::core::result::Result::Ok(())
        }
    }
}

fn refusals(name: &Ident) -> TokenStream {
    let message = format!(
        "{name} has a metadata, stamp or text field, so it can only be the whole of what a handler reads"
    );
    let refuse = quote!(::core::result::Result::Err(#message.into()));
    quote! {
        fn schema(_: ::memrt::derived::Depth) -> ::memrt::Result<::memrt::derived::Schema> { #refuse }
        fn decode(_: &mut ::memrt::derived::Reader<'_>) -> ::memrt::Result<Self> { #refuse }
        fn encode(&self, _: &mut ::memrt::derived::Writer) -> ::memrt::Result { #refuse }
        fn store(&self, _: &mut ::memrt::derived::Encoder) -> ::memrt::Result { #refuse }
    }
}

impl<'a> Field<'a> {
    fn parse(field: &'a syn::Field) -> Result<Self> {
        let Some(ident) = &field.ident else {
            return Err(Error::new_spanned(field, "give the struct's fields names"));
        };
        let all = [
            "rename", "default", "fallback", "rare", "metadata", "stamp", "text",
        ];
        let attributes = Attributes::parse(&field.attrs, &all)?;
        let (name, allowed): (String, &[&str]) = match &attributes {
            Attributes { metadata: true, .. } => ("metadata".into(), &["metadata", "rare"]),
            Attributes { stamp: true, .. } => ("stamp".into(), &["stamp"]),
            Attributes { text: true, .. } => ("text".into(), &["text", "default", "rare"]),
            Attributes { rename, .. } => (
                rename.clone().unwrap_or_else(|| ident.unraw().to_string()),
                &all,
            ),
        };
        Attributes::parse(&field.attrs, allowed)?;
        Ok(Self {
            ident,
            ty: &field.ty,
            name,
            attributes,
        })
    }

    fn is_part(&self) -> bool {
        self.attributes.metadata || self.attributes.stamp || self.attributes.text
    }

    fn local(&self) -> Ident {
        format_ident!("field_{}", self.ident.unraw().to_string())
    }

    fn property(&self) -> TokenStream {
        let Self {
            ty,
            name,
            attributes:
                Attributes {
                    description,
                    fallback,
                    rare,
                    default,
                    ..
                },
            ..
        } = self;
        quote! {
            ::memrt::derived::Property {
                name: #name,
                schema: <#ty as ::memrt::Shape>::schema(depth.inside()?)?,
                required: !(#default || <#ty as ::memrt::Shape>::OPTIONAL),
                description: #description,
                fallback: #fallback,
                rare: #rare,
            }
        }
    }

    fn read(&self) -> TokenStream {
        let (local, ty) = (self.local(), self.ty);
        let decode = quote!(<#ty as ::memrt::Shape>::decode(from)?);
        if self.attributes.default {
            quote!(let #local = if from.take_absent() { ::core::default::Default::default() } else { #decode };)
        } else {
            quote!(let #local = #decode;)
        }
    }
}
