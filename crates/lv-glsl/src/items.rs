//! Collects the items of Rust sources, and finds them by path.

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::{Error, Result};
use crate::paths::{last_name, qualifier};
use crate::scalars::Scalar;

/// A set of Rust sources from which shaders take what they need.
pub struct Program {
    pub(crate) state: String,
    pub(crate) items: Vec<Item>,
    pub(crate) structs: BTreeMap<String, (String, syn::ItemStruct)>,
    pub(crate) scalars: BTreeMap<String, Scalar>,
    pub(crate) aliases: BTreeMap<String, syn::Type>,
}

/// A constant or a function.
pub(crate) struct Item {
    pub file: String,
    pub module: String,
    /// The type of the `impl` block that holds it.
    pub owner: Option<String>,
    pub name: String,
    pub body: Body,
}

pub(crate) enum Body {
    Constant(syn::Type, syn::Expr),
    Function(syn::Signature, syn::Block),
}

impl Item {
    fn qualifier(&self) -> &str {
        self.owner.as_deref().unwrap_or(&self.module)
    }

    pub fn glsl_name(&self) -> String {
        format!("{}_{}", self.qualifier().to_lowercase(), self.name.trim_start_matches('_'))
    }
}

impl Program {
    /// An empty program whose tables and parameters are the fields of the struct named `state`.
    pub fn new(state: &str) -> Self {
        Self {
            state: state.to_owned(),
            items: Vec::new(),
            structs: BTreeMap::new(),
            scalars: BTreeMap::new(),
            aliases: BTreeMap::new(),
        }
    }

    /// Adds the source of `file`, as the module that the file is named after.
    pub fn add(&mut self, file: &str, source: &str) -> Result<()> {
        let parsed = syn::parse_file(source).map_err(|error| Error::from(error).in_file(file))?;
        let path = Path::new(file);
        let named = if path.ends_with("mod.rs") { path.parent().unwrap_or(path) } else { path };
        let module = named.file_stem().unwrap_or_default().to_string_lossy();
        self.collect(file, &module, parsed.items).map_err(|error| error.in_file(file))
    }

    fn collect(&mut self, file: &str, module: &str, items: Vec<syn::Item>) -> Result<()> {
        let item = |owner: Option<&String>, name: &syn::Ident, body| Item {
            file: file.to_owned(),
            module: module.to_owned(),
            owner: owner.cloned(),
            name: name.to_string(),
            body,
        };
        let members = |owner: &String, members: Vec<syn::ImplItem>| {
            let translatable = |member| match member {
                syn::ImplItem::Const(c) => Some(item(Some(owner), &c.ident, Body::Constant(c.ty, c.expr))),
                syn::ImplItem::Fn(f) => {
                    Some(item(Some(owner), &f.sig.ident.clone(), Body::Function(f.sig, f.block)))
                }
                _ => None,
            };
            members.into_iter().filter_map(translatable).collect::<Vec<_>>()
        };
        for parsed in items {
            let scalar = match &parsed {
                syn::Item::Struct(record) => Scalar::of_struct(record),
                syn::Item::Enum(choice) => Scalar::of_enum(choice),
                syn::Item::Macro(call) => Scalar::of_macro(&call.mac)?,
                _ => None,
            };
            if let Some(mut scalar) = scalar {
                self.items.extend(members(&scalar.name, std::mem::take(&mut scalar.items)));
                self.scalars.insert(scalar.name.clone(), scalar);
                continue;
            }
            match parsed {
                syn::Item::Const(c) if !is_test(&c.attrs) => {
                    self.items.push(item(None, &c.ident, Body::Constant(*c.ty, *c.expr)));
                }
                syn::Item::Fn(f) if !is_test(&f.attrs) => {
                    self.items.push(item(None, &f.sig.ident.clone(), Body::Function(f.sig, *f.block)));
                }
                syn::Item::Struct(s) if !is_test(&s.attrs) => {
                    self.structs.insert(s.ident.to_string(), (file.to_owned(), s));
                }
                syn::Item::Type(alias) => {
                    self.aliases.insert(alias.ident.to_string(), *alias.ty);
                }
                syn::Item::Mod(m) if !is_test(&m.attrs) => {
                    self.collect(file, &m.ident.to_string(), m.content.map(|c| c.1).unwrap_or_default())?;
                }
                syn::Item::Impl(block) if block.trait_.is_none() && !is_test(&block.attrs) => {
                    let syn::Type::Path(ty) = &*block.self_ty else { continue };
                    self.items.extend(members(&last_name(&ty.path), block.items));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn member(&self, owner: &str, name: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.name == name && item.owner.as_deref() == Some(owner))
    }

    /// The item that `path` means inside the item `from`.
    pub(crate) fn resolve(&self, path: &syn::Path, from: &Item) -> Result<&Item> {
        let name = last_name(path);
        let qualifier = match qualifier(path) {
            Some(written) if written == "Self" => from.qualifier().to_owned(),
            Some(written) => written,
            None => from.module.clone(),
        };
        let named = || self.items.iter().filter(|item| item.name == name);
        if let Some(item) = named().find(|item| item.qualifier() == qualifier) {
            return Ok(item);
        }
        match named().filter(|item| item.owner.is_none()).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] => Err(Error::at(path, format!("`{name}` is not defined in the translated sources"))),
            [a, b, ..] => Err(Error::at(
                path,
                format!("`{name}` is ambiguous: write `{}::{name}` or `{}::{name}`", a.module, b.module),
            )),
        }
    }
}

fn is_test(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        syn::Meta::List(list) => list.path.is_ident("cfg") && list.tokens.to_string() == "test",
        _ => false,
    })
}
