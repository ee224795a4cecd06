//! An enum, as a string with a fixed list of values.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DataEnum, Error, Fields, Ident, Result, ext::IdentExt};

use crate::Attributes;

pub fn methods(name: &Ident, data: &DataEnum) -> Result<TokenStream> {
    if data.variants.is_empty() {
        return Err(Error::new_spanned(
            name,
            "no value would fit: add a variant",
        ));
    }
    let mut names = Vec::new();
    for variant in &data.variants {
        if !matches!(variant.fields, Fields::Unit) {
            let remedy =
                "a variant cannot hold data: read a struct of optional fields, or memrt::Json";
            return Err(Error::new_spanned(variant, remedy));
        }
        let rename = Attributes::parse(&variant.attrs, &["rename"])?.rename;
        let name = rename.unwrap_or_else(|| snake_case(&variant.ident));
        if names.contains(&name) {
            return Err(Error::new_spanned(
                variant,
                format!("two variants are named {name:?}"),
            ));
        }
        names.push(name);
    }
    let variants: Vec<_> = data.variants.iter().map(|v| &v.ident).collect();
    Ok(quote! {
        fn schema(_: ::memrt::derived::Depth) -> ::memrt::Result<::memrt::derived::Schema> {
            ::core::result::Result::Ok(::memrt::derived::Schema::choices(&[#(#names),*]))
        }
        fn decode(from: &mut ::memrt::derived::Reader<'_>) -> ::memrt::Result<Self> {
            match from.string_value()? {
                #(#names => ::core::result::Result::Ok(Self::#variants),)*
                other => ::core::result::Result::Err(::std::format!("{other:?} is not among {:?}", [#(#names),*]).into()),
            }
        }
        fn encode(&self, to: &mut ::memrt::derived::Writer) -> ::memrt::Result {
            to.string(match self { #(Self::#variants => #names,)* })
        }
        fn store(&self, to: &mut ::memrt::derived::Encoder) -> ::memrt::Result {
            to.string(match self { #(Self::#variants => #names,)* })
        }
    })
}

fn snake_case(variant: &Ident) -> String {
    let mut name = String::new();
    for letter in variant.unraw().to_string().chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.extend(letter.to_lowercase());
    }
    name
}
