//! Types that are one `u32` under another name: newtypes, enums, indices and sets of flags.
//!
//! What Rust derives or a macro defines for them is written out here as plain items.

use syn::parse::{ParseStream, Parser};
use syn::{Token, parse_quote};

use crate::error::Result;

/// What operators mean on such a type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// It is only compared.
    Plain,
    /// A `u32` may be added to it, and a difference is a `u32`.
    Index,
    /// It has the operators of a set.
    Flags,
}

/// A type's name and kind, and the items that it has without their being written.
pub(crate) struct Scalar {
    pub name: String,
    pub kind: Kind,
    /// Whether Rust lays it out as a `u32`.
    pub storable: bool,
    pub items: Vec<syn::ImplItem>,
}

pub(crate) fn has_repr(attributes: &[syn::Attribute], repr: &str) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        syn::Meta::List(list) => list.path.is_ident("repr") && list.tokens.to_string() == repr,
        _ => false,
    })
}

impl Scalar {
    /// `struct Name(u32);`
    pub fn of_struct(record: &syn::ItemStruct) -> Option<Self> {
        let syn::Fields::Unnamed(fields) = &record.fields else { return None };
        let is_word =
            |field: &syn::Field| matches!(&field.ty, syn::Type::Path(ty) if ty.path.is_ident("u32"));
        (fields.unnamed.len() == 1 && fields.unnamed.iter().all(is_word)).then(|| Self {
            name: record.ident.to_string(),
            kind: Kind::Plain,
            storable: has_repr(&record.attrs, "transparent"),
            items: Vec::new(),
        })
    }

    /// An enum whose variants have neither fields nor written numbers.
    pub fn of_enum(choice: &syn::ItemEnum) -> Option<Self> {
        let constant = |(variant, number): (&syn::Variant, u32)| {
            let (name, is_bare) =
                (&variant.ident, variant.fields.is_empty() && variant.discriminant.is_none());
            is_bare.then(|| parse_quote!(const #name: Self = Self(#number);))
        };
        Some(Self {
            name: choice.ident.to_string(),
            kind: Kind::Plain,
            storable: has_repr(&choice.attrs, "u32"),
            items: choice.variants.iter().zip(0..).map(constant).collect::<Option<_>>()?,
        })
    }

    /// `index_type!(Name, ..)` or `bitflags! { impl Name: u32 { .. } }`, after the struct `Name`.
    pub fn of_macro(call: &syn::Macro) -> Result<Option<Self>> {
        let parser = match &*crate::paths::last_name(&call.path) {
            "index_type" => index,
            "bitflags" => flags,
            _ => return Ok(None),
        };
        let (name, kind, block) = parser.parse2(call.tokens.clone())?;
        Ok(Some(Self { name: name.to_string(), kind, storable: true, items: block.items }))
    }
}

type Expansion = syn::Result<(syn::Ident, Kind, syn::ItemImpl)>;

fn index(input: ParseStream) -> Expansion {
    let name: syn::Ident = input.parse()?;
    input.parse::<Token![,]>()?;
    input.parse::<syn::LitStr>()?;
    let block = parse_quote!(impl #name {
        const NONE: Self = Self(u32::MAX);
        fn is_none(self) -> bool { self == Self::NONE }
        fn is_some(self) -> bool { self != Self::NONE }
    });
    Ok((name, Kind::Index, block))
}

fn flags(input: ParseStream) -> Expansion {
    input.parse::<Token![impl]>()?;
    let name: syn::Ident = input.parse()?;
    input.parse::<Token![:]>()?;
    input.parse::<syn::Type>()?;
    let body;
    syn::braced!(body in input);
    let (mut names, mut values) = (Vec::<syn::Ident>::new(), Vec::<syn::Expr>::new());
    while !body.is_empty() {
        body.call(syn::Attribute::parse_outer)?;
        body.parse::<Token![const]>()?;
        names.push(body.parse()?);
        body.parse::<Token![=]>()?;
        values.push(body.parse()?);
        body.parse::<Token![;]>()?;
    }
    let block = parse_quote!(impl #name {
        #(const #names: Self = Self(#values);)*
        fn empty() -> Self { Self(0) }
        fn all() -> Self { Self(0) #(| Self::#names)* }
        fn bits(self) -> u32 { self.0 }
        fn is_empty(self) -> bool { self.0 == 0 }
        fn contains(self, other: Self) -> bool { self & other == other }
        fn intersects(self, other: Self) -> bool { self.0 & other.0 != 0 }
        fn union(self, other: Self) -> Self { self | other }
        fn complement(self) -> Self { Self::all() - self }
    });
    Ok((name, Kind::Flags, block))
}
