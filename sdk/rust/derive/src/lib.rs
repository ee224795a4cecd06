//! `#[derive(Shape)]`, which the `memrt` crate exports and documents.
//!
//! It writes a type's schema, decoder and encoder from one list of fields, so they cannot disagree.

mod attributes;
mod choices;
mod object;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Fields, Result, Type};

use attributes::Attributes;

/// Implements `memrt::Shape` for a struct, a newtype, or an enum whose variants hold nothing.
#[proc_macro_derive(Shape, attributes(memrt))]
pub fn derive_shape(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = syn::parse_macro_input!(input as DeriveInput);
    expand(&input)
        .unwrap_or_else(Error::into_compile_error)
        .into()
}

fn expand(input: &DeriveInput) -> Result<TokenStream> {
    Attributes::parse(&input.attrs, &[])?;
    let name = &input.ident;
    let methods = match &input.data {
        Data::Enum(data) => choices::methods(name, data)?,
        Data::Struct(data) => match &data.fields {
            Fields::Unnamed(fields) if fields.unnamed.len() == 1 => {
                Attributes::parse(&fields.unnamed[0].attrs, &[])?;
                newtype(&fields.unnamed[0].ty)
            }
            fields => object::methods(name, fields)?,
        },
        Data::Union(_) => {
            return Err(Error::new_spanned(
                name,
                "a union has no shape: use a struct",
            ));
        }
    };
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #parameters ::memrt::Shape for #name #arguments #bounds { #methods }
    })
}

fn newtype(inner: &Type) -> TokenStream {
    quote! {
        const OPTIONAL: bool = <#inner as ::memrt::Shape>::OPTIONAL;
        fn schema(depth: ::memrt::derived::Depth) -> ::memrt::Result<::memrt::derived::Schema> {
            <#inner as ::memrt::Shape>::schema(depth)
        }
        fn decode(from: &mut ::memrt::derived::Reader<'_>) -> ::memrt::Result<Self> {
            ::memrt::Shape::decode(from).map(Self)
        }
        fn encode(&self, to: &mut ::memrt::derived::Writer) -> ::memrt::Result {
            ::memrt::Shape::encode(&self.0, to)
        }
        fn store(&self, to: &mut ::memrt::derived::Encoder) -> ::memrt::Result {
            ::memrt::Shape::store(&self.0, to)
        }
        fn is_absent(&self) -> bool {
            ::memrt::Shape::is_absent(&self.0)
        }
    }
}
