//! The subset's types, their layout in words, and typed pieces of GLSL.

use std::fmt;
use std::rc::Rc;

use syn::spanned::Spanned;

use crate::error::{Error, Result, outside};
use crate::items::Program;
use crate::paths::last_name;
use crate::scalars::{Kind, has_repr};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Unit,
    Bool,
    U32,
    Word,
    /// An integer that only literals have decided so far.
    Integer,
    /// A `u32` under another name.
    Named {
        name: String,
        kind: Kind,
        storable: bool,
    },
    Struct(Rc<Struct>),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Struct {
    pub name: String,
    pub members: Vec<Member>,
    pub words: u32,
    pub alignment: u32,
    /// Whether Rust lays it out as `members` says.
    pub storable: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Member {
    pub name: String,
    pub ty: Type,
    pub offset: u32,
}

impl Type {
    pub fn glsl(&self) -> &str {
        match self {
            Self::Unit => "void",
            Self::Bool => "bool",
            Self::U32 | Self::Integer | Self::Named { .. } => "uint",
            Self::Word => "Word",
            Self::Struct(record) => &record.name,
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::U32 | Self::Word | Self::Integer)
    }

    pub fn kind(&self) -> Option<Kind> {
        if let Self::Named { kind, .. } = self { Some(*kind) } else { None }
    }

    /// Whether it is a `u32`, under any name.
    pub fn is_word(&self) -> bool {
        *self == Self::U32 || self.kind().is_some()
    }

    pub fn is_storable(&self) -> bool {
        matches!(self, Self::Struct(record) if record.storable)
            || matches!(self, Self::Named { storable: true, .. })
            || self.is_integer()
    }

    /// Size and alignment, in words.
    pub fn layout(&self) -> (u32, u32) {
        match self {
            Self::Word => (2, 2),
            Self::Struct(record) => (record.words, record.alignment),
            _ => (1, 1),
        }
    }

    pub fn member(&self, member: &syn::Member) -> Result<&Member> {
        let (Self::Struct(record), syn::Member::Named(name)) = (self, member) else {
            return Err(Error::at(member, format!("{self} has no such field")));
        };
        let found = record.members.iter().find(|candidate| name == &candidate.name);
        found.ok_or_else(|| Error::at(member, format!("{self} has no field `{name}`")))
    }

    /// The type that two operands or branches share.
    pub fn unify(&self, other: &Self, place: &impl Spanned) -> Result<Self> {
        match (self, other) {
            (Self::Integer, known) | (known, Self::Integer) if known.is_integer() => Ok(known.clone()),
            _ if self == other => Ok(self.clone()),
            _ => Err(Error::at(place, format!("{self} meets {other} here: give the `let` behind it a type"))),
        }
    }

    pub fn or_u32(&self) -> Self {
        if *self == Self::Integer { Self::U32 } else { self.clone() }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("`()`"),
            Self::U32 => f.write_str("`u32`"),
            Self::Named { name, .. } => write!(f, "`{name}`"),
            Self::Integer => f.write_str("an integer"),
            _ => write!(f, "`{}`", self.glsl()),
        }
    }
}

/// Stands in GLSL text for the name of an integer type that is not yet known.
pub(crate) const UNDECIDED: &str = "\u{1}";

/// A GLSL expression. It holds [`UNDECIDED`] only while its type is [`Type::Integer`].
#[derive(Clone)]
pub(crate) struct Code {
    pub text: String,
    pub ty: Type,
}

impl Code {
    pub fn new(text: impl Into<String>, ty: Type) -> Self {
        Self { text: text.into(), ty }
    }

    /// The text as a value of `ty`.
    pub fn of(&self, ty: &Type, place: &impl Spanned) -> Result<String> {
        Ok(decide(&self.text, &self.ty.unify(ty, place)?))
    }

    /// Takes an undecided integer for a `u32`.
    pub fn decided(self) -> Self {
        let ty = self.ty.or_u32();
        Self { text: decide(&self.text, &ty), ty }
    }
}

pub(crate) fn decide(text: &str, ty: &Type) -> String {
    if *ty == Type::Integer { text.to_owned() } else { text.replace(UNDECIDED, ty.glsl()) }
}

/// GLSL reserves hundreds of words, none of which ends in an underscore, and all names with two in a row.
pub(crate) fn unreserved(name: &str) -> String {
    match name.trim_start_matches("r#").trim_matches('_') {
        "" => "unused_".to_owned(),
        name => format!("{name}_"),
    }
}

impl Program {
    /// `owner` is what `Self` means.
    pub(crate) fn type_of(&self, ty: &syn::Type, owner: Option<&str>) -> Result<Type> {
        let syn::Type::Path(path) = ty else { return outside(ty, "this type") };
        self.named_type(&last_name(&path.path), owner, ty)
    }

    pub(crate) fn named_type(&self, name: &str, owner: Option<&str>, place: &impl Spanned) -> Result<Type> {
        match (name, owner) {
            ("u32", _) => Ok(Type::U32),
            ("bool", _) => Ok(Type::Bool),
            ("Word", _) => Ok(Type::Word),
            ("Self", Some(owner)) => self.named_type(owner, None, place),
            _ if self.scalars.contains_key(name) => {
                let scalar = &self.scalars[name];
                Ok(Type::Named { name: name.to_owned(), kind: scalar.kind, storable: scalar.storable })
            }
            _ => match (self.structs.get(name), self.aliases.get(name)) {
                (Some((file, record)), _) => self.lay_out(record).map_err(|error| error.in_file(file)),
                (_, Some(alias)) => self.type_of(alias, None),
                _ => outside(place, &format!("the type `{name}`")),
            },
        }
    }

    fn lay_out(&self, record: &syn::ItemStruct) -> Result<Type> {
        let mut storable = has_repr(&record.attrs, "C");
        let (mut members, mut words, mut alignment) = (Vec::new(), 0u32, 1);
        for field in &record.fields {
            let Some(name) = &field.ident else { return outside(field, "a tuple struct") };
            let ty = self.type_of(&field.ty, None)?;
            let (size, align) = ty.layout();
            let offset = words.next_multiple_of(align);
            (words, alignment) = (offset + size, alignment.max(align));
            storable &= ty.is_storable();
            members.push(Member { name: name.to_string(), ty, offset });
        }
        let (name, words) = (record.ident.to_string(), words.next_multiple_of(alignment));
        Ok(Type::Struct(Rc::new(Struct { name, members, words, alignment, storable })))
    }
}
