//! Emits each definition when it is first needed, after those that it needs.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::error::{Error, Result, outside};
use crate::items::{Body, Item, Program};
use crate::linker::{Emitted, Linker};
use crate::statement::Translator;
use crate::types::Type;

impl Program {
    /// The GLSL of every item and accessor that `shader` names, to be placed before its code.
    pub fn link(&self, shader: &str) -> Result<String> {
        let words: BTreeSet<&str> = shader
            .lines()
            .flat_map(|line| line.split("//").next())
            .flat_map(|code| code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
            .collect();
        let output = include_str!("prelude.glsl").to_owned();
        let mut linker = Linker { program: self, output, items: BTreeMap::new(), defined: BTreeSet::new() };
        for item in self.items.iter().filter(|item| words.contains(&*item.glsl_name())) {
            linker.item(item)?;
        }
        linker.named_accessors(&words)?;
        Ok(linker.output)
    }
}

impl<'a> Linker<'a> {
    pub fn item(&mut self, item: &'a Item) -> Result<Rc<Emitted>> {
        let name = item.glsl_name();
        let emitted = match (self.items.get(&name), &item.body) {
            (Some(Some(emitted)), _) => return Ok(emitted.clone()),
            (Some(None), Body::Function(signature, _)) => outside(signature, "recursion"),
            (Some(None), Body::Constant(ty, _)) => outside(ty, "recursion"),
            (None, body) => {
                self.items.insert(name.clone(), None);
                match body {
                    Body::Constant(ty, value) => self.constant(item, ty, value),
                    Body::Function(signature, block) => self.function(item, signature, block),
                }
            }
        };
        let emitted = Rc::new(emitted.map_err(|error: Error| error.in_file(&item.file))?);
        self.items.insert(name, Some(emitted.clone()));
        Ok(emitted)
    }

    /// A macro rather than a `const`, which in GLSL could not call a function.
    fn constant(&mut self, item: &'a Item, ty: &syn::Type, value: &syn::Expr) -> Result<Emitted> {
        let (name, result) = (item.glsl_name(), self.type_of(ty, item)?);
        let mut translator = Translator::new(self, item, result.clone());
        let text = translator.expression_of(value, &result)?;
        if !translator.lines.is_empty() || !translator.temporaries.is_empty() {
            return outside(value, "a constant that needs a temporary");
        }
        self.define(&name, format!("#define {name} {text}"));
        Ok(Emitted { name, parameters: Vec::new(), result, loops: 0 })
    }

    fn function(&mut self, item: &'a Item, signature: &syn::Signature, body: &syn::Block) -> Result<Emitted> {
        if signature.generics.type_params().count() + signature.generics.const_params().count() > 0 {
            return outside(&signature.generics, "a generic function");
        }
        let result = match &signature.output {
            syn::ReturnType::Default => Type::Unit,
            syn::ReturnType::Type(_, ty) => self.type_of(ty, item)?,
        };
        let mut translator = Translator::new(self, item, result.clone());
        let (mut parameters, mut declarations) = (Vec::new(), Vec::new());
        for input in &signature.inputs {
            if let Some((name, ty)) = translator.parameter(input)? {
                declarations.push(format!("{} {name}", ty.glsl()));
                parameters.push(ty);
            }
        }
        let (text, loops) = translator.function_body(body)?;
        let name = item.glsl_name();
        let head = format!("{} {name}({})", result.glsl(), declarations.join(", "));
        self.define(&name, format!("\n#define {name}_LOOPS {loops}u\n{head} {{\n{text}}}\n"));
        Ok(Emitted { name, parameters, result, loops })
    }
}
