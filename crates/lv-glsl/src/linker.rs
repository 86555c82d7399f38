//! The GLSL that has been emitted for one shader.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::error::Result;
use crate::items::{Item, Program};
use crate::types::{Type, unreserved};

/// What a user needs to know of an emitted item.
pub(crate) struct Emitted {
    pub name: String,
    pub parameters: Vec<Type>,
    pub result: Type,
    /// Loops in the body, once all calls are inlined.
    pub loops: u64,
}

pub(crate) struct Linker<'a> {
    pub program: &'a Program,
    pub output: String,
    /// `None` while an item's own translation is under way.
    pub items: BTreeMap<String, Option<Rc<Emitted>>>,
    pub defined: BTreeSet<String>,
}

impl<'a> Linker<'a> {
    /// Appends `text`, unless `name` is defined already.
    pub fn define(&mut self, name: &str, text: String) {
        if self.defined.insert(name.to_owned()) {
            self.output += &text;
            self.output.push('\n');
        }
    }

    /// Declares `ty` if it is a struct.
    pub fn declare(&mut self, ty: &Type) {
        let Type::Struct(record) = ty else { return };
        let mut members = String::new();
        for member in &record.members {
            self.declare(&member.ty);
            members += &format!(" {} {};", member.ty.glsl(), unreserved(&member.name));
        }
        self.define(&record.name, format!("struct {} {{{members} }};", record.name));
    }

    pub fn type_of(&mut self, ty: &syn::Type, within: &Item) -> Result<Type> {
        let ty = self.program.type_of(ty, within.owner.as_deref())?;
        self.declare(&ty);
        Ok(ty)
    }
}
