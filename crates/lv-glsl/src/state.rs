//! The state struct's tables and parameters, and the GLSL functions that reach into them.

use std::collections::BTreeSet;

use crate::error::{Error, Result, outside};
use crate::items::Program;
use crate::linker::Linker;
use crate::types::{Member, Type, unreserved};

/// The atomic operations that take one value, with GLSL's name for each and the sign of its operand.
const ATOMICS: [(&str, &str, &str); 7] = [
    ("add", "Add", ""),
    ("sub", "Add", "-"),
    ("or", "Or", ""),
    ("and", "And", ""),
    ("min", "Min", ""),
    ("max", "Max", ""),
    ("swap", "Exchange", ""),
];

/// A field of the state struct, which a shader must give a home.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name, and the prefix of its macros.
    pub name: String,
    /// Whether it is indexed.
    pub is_table: bool,
    /// The size of one element, in 32-bit words.
    pub words: u32,
}

/// A field of the state struct, or a part of its elements.
#[derive(Clone)]
pub(crate) struct Storage {
    pub field: Field,
    /// The field's name and those of the members on the way, joined.
    path: String,
    offset: u32,
    pub ty: Type,
}

impl Storage {
    pub fn member(&self, member: &Member) -> Self {
        Self {
            field: self.field.clone(),
            path: format!("{}_{}", self.path, member.name.trim_matches('_')),
            offset: self.offset + member.offset,
            ty: member.ty.clone(),
        }
    }

    fn members(&self) -> &[Member] {
        if let Type::Struct(record) = &self.ty { &record.members } else { &[] }
    }

    /// The arguments that tell a macro which word is meant.
    fn word(&self, extra: u32) -> String {
        match (self.offset + extra, self.field.is_table) {
            (word, true) => format!("index, {word}"),
            (word, false) => word.to_string(),
        }
    }

    fn read(&self) -> String {
        let load = |extra| format!("{}_LOAD({})", self.field.name, self.word(extra));
        match &self.ty {
            Type::Struct(record) => {
                let members: Vec<_> =
                    record.members.iter().map(|member| self.member(member).read()).collect();
                format!("{}({})", record.name, members.join(", "))
            }
            Type::Word => format!("Word_join({}, {})", load(0), load(1)),
            _ => load(0),
        }
    }

    fn write(&self, value: &str) -> String {
        let store =
            |extra, value: &str| format!(" {}_STORE({}, {value});", self.field.name, self.word(extra));
        match &self.ty {
            Type::Struct(_) => (self.members().iter())
                .map(|member| self.member(member).write(&format!("{value}.{}", unreserved(&member.name))))
                .collect(),
            Type::Word => store(0, &format!("uint({value})")) + &store(1, &format!("Word_high({value})")),
            _ => store(0, value),
        }
    }
}

impl Program {
    /// The fields of the state struct, in order.
    pub fn fields(&self) -> Result<Vec<Field>> {
        self.state_fields().map(|field| Ok(self.place(field)?.field)).collect()
    }

    /// Adds a table of `u32` that only shaders use, so that it has accessors too.
    pub fn add_table(&mut self, name: &str) -> Result<()> {
        let field = syn::parse::Parser::parse_str(syn::Field::parse_named, &format!("{name}: &[u32]"))?;
        if let Some((_, syn::ItemStruct { fields: syn::Fields::Named(fields), .. })) =
            self.structs.get_mut(&self.state)
        {
            fields.named.push(field);
        }
        Ok(())
    }

    pub(crate) fn state_fields(&self) -> impl Iterator<Item = &syn::Field> {
        self.structs.get(&self.state).into_iter().flat_map(|(_, state)| &state.fields)
    }

    pub(crate) fn place(&self, field: &syn::Field) -> Result<Storage> {
        let file = &self.structs[&self.state].0;
        let name = field.ident.as_ref().map(ToString::to_string).unwrap_or_default();
        let (element, is_table) = element(&field.ty);
        let ty = self.type_of(element, None).map_err(|error| error.in_file(file))?;
        if !ty.is_storable() {
            let message = format!("`{name}` must hold words, or a `#[repr(C)]` struct of them");
            return Err(Error::at(field, message).in_file(file));
        }
        Ok(Storage {
            path: name.clone(),
            field: Field { name, is_table, words: ty.layout().0 },
            offset: 0,
            ty,
        })
    }
}

/// What a field holds, and whether it holds many.
fn element(ty: &syn::Type) -> (&syn::Type, bool) {
    match ty {
        syn::Type::Reference(reference) => element(&reference.elem),
        syn::Type::Slice(slice) => (&slice.elem, true),
        syn::Type::Path(path) => match path.path.segments.last().map(|segment| &segment.arguments) {
            Some(syn::PathArguments::AngleBracketed(arguments)) => (arguments.args.iter().rev())
                .find_map(|argument| match argument {
                    syn::GenericArgument::Type(inner) => Some((element(inner).0, true)),
                    _ => None,
                })
                .unwrap_or((ty, false)),
            _ => (ty, false),
        },
        _ => (ty, false),
    }
}

impl Linker<'_> {
    /// Defines the function that reads `place`, and gives its name.
    pub fn load(&mut self, place: &Storage) -> String {
        self.declare(&place.ty);
        let name = format!("load_{}", place.path);
        let index = if place.field.is_table { "uint index" } else { "" };
        self.define(&name, format!("{} {name}({index}) {{ return {}; }}", place.ty.glsl(), place.read()));
        name
    }

    /// Defines the function that writes `place`, and gives its name.
    pub fn store(&mut self, place: &Storage) -> String {
        self.declare(&place.ty);
        let (name, ty) = (format!("store_{}", place.path), place.ty.glsl());
        self.define(&name, format!("void {name}(uint index, {ty} value) {{{} }}", place.write("value")));
        name
    }

    /// Defines an atomic operation on `place`, and gives its name.
    pub fn atomic(&mut self, operation: &str, place: &Storage) -> Option<String> {
        let name = format!("atomic_{operation}_{}", place.path);
        let (table, word) = (&place.field.name, place.word(0));
        if operation == "push" {
            self.define(
                &name,
                format!("void {name}(uint index, uint value) {{ {table}_PUSH(index, value); }}"),
            );
            return Some(name);
        }
        let rest = if operation == "claim" {
            format!(
                "uint expected, uint value) {{\n    fence();\n    \
                 uint old = {table}_CLAIM({word}, expected, value);\n    fence();\n    \
                 return old;\n}}"
            )
        } else {
            let (_, function, sign) = ATOMICS.iter().find(|atomic| atomic.0 == operation)?;
            format!("uint value) {{ return {table}_ATOMIC({function}, {word}, {sign}value); }}")
        };
        self.define(&name, format!("uint {name}(uint index, {rest}"));
        Some(name)
    }

    /// Defines the accessors that a shader names.
    pub fn named_accessors(&mut self, words: &BTreeSet<&str>) -> Result<()> {
        let program = self.program;
        let mut places =
            program.state_fields().map(|field| program.place(field)).collect::<Result<Vec<_>>>()?;
        while let Some(place) = places.pop() {
            let named = |verb: &str| words.contains(&*format!("{verb}_{}", place.path));
            if named("load") {
                self.load(&place);
            }
            if named("store") {
                self.store(&place);
            }
            for operation in ATOMICS.iter().map(|atomic| atomic.0).chain(["claim"]) {
                if named(&format!("atomic_{operation}")) {
                    self.atomic(operation, &place);
                }
            }
            places.extend(place.members().iter().map(|member| place.member(member)));
        }
        for (name, (_, record)) in &program.structs {
            if words.contains(&*format!("store_{name}")) || words.contains(&*format!("{name}_WORDS")) {
                let ty = program.named_type(name, None, record)?;
                self.define(&format!("{name}_WORDS"), format!("#define {name}_WORDS {}u", ty.layout().0));
                let field = Field { name: "record".to_owned(), is_table: true, words: 1 };
                self.store(&Storage { field, path: name.clone(), offset: 0, ty });
            }
        }
        Ok(())
    }
}

/// Splits `self.table[index].member` into the place and its index. Anything else gives `None`.
pub(crate) fn parse_storage<'e>(
    program: &Program,
    expr: &'e syn::Expr,
) -> Result<Option<(Storage, Option<&'e syn::Expr>)>> {
    match expr {
        syn::Expr::Paren(inner) => parse_storage(program, &inner.expr),
        syn::Expr::Field(access) if is_self(&access.base) => {
            let syn::Member::Named(name) = &access.member else { return Ok(None) };
            match program.state_fields().find(|field| field.ident.as_ref() == Some(name)) {
                Some(field) => Ok(Some((program.place(field)?, None))),
                None => Err(Error::at(name, format!("`{}` has no field `{name}`", program.state))),
            }
        }
        syn::Expr::Field(access) => match parse_storage(program, &access.base)? {
            Some((place, index)) if place.ty.kind().is_some() => {
                Ok(Some((Storage { ty: Type::U32, ..place }, index)))
            }
            Some((place, index)) => Ok(Some((place.member(place.ty.member(&access.member)?), index))),
            None => Ok(None),
        },
        syn::Expr::Index(access) => match parse_storage(program, &access.expr)? {
            Some((place, None)) if place.field.is_table => Ok(Some((place, Some(&access.index)))),
            _ => outside(expr, "indexing anything but a table"),
        },
        _ => Ok(None),
    }
}

pub(crate) fn is_self(expr: &syn::Expr) -> bool {
    matches!(expr, syn::Expr::Path(path) if path.path.is_ident("self"))
}
