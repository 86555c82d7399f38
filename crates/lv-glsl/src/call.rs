//! Translates calls: of other rules, of atomics, and of the methods of integers.

use syn::Expr;
use syn::spanned::Spanned;

use crate::error::{Error, Result, outside};
use crate::items::Item;
use crate::paths::{last_name, qualifier};
use crate::state::is_self;
use crate::statement::Translator;
use crate::types::{Code, Type};

impl<'a> Translator<'_, 'a> {
    pub fn call(&mut self, call: &syn::ExprCall) -> Result<Code> {
        let Expr::Path(callee) = &*call.func else { return outside(call, "an indirect call") };
        let arguments: Vec<_> = call.args.iter().collect();
        match (qualifier(&callee.path).as_deref(), &*last_name(&callee.path), &arguments[..]) {
            (Some("u32"), "from", [value]) => self.convert(value, Type::U32),
            (Some("Word"), "from", [value]) => self.convert(value, Type::Word),
            (Some("atomic"), "fence", []) => Ok(Code::new("fence()", Type::Unit)),
            (Some("atomic"), operation, [target, values @ ..]) => self.atomic(operation, target, values),
            (_, name, [value]) if name.starts_with(char::is_uppercase) => {
                let ty = self.linker.program.named_type(name, self.item.owner.as_deref(), call)?;
                Ok(Code::new(self.expression_of(value, &Type::U32)?, ty))
            }
            _ => {
                let item = self.linker.program.resolve(&callee.path, self.item)?;
                self.apply(item, Vec::new(), &arguments, call)
            }
        }
    }

    pub fn method(&mut self, call: &syn::ExprMethodCall) -> Result<Code> {
        let (program, name) = (self.linker.program, call.method.to_string());
        let arguments: Vec<_> = call.args.iter().collect();
        let (owner, leading) = if self.has_state() && is_self(&call.receiver) {
            (program.state.clone(), Vec::new())
        } else {
            let receiver = self.expression(&call.receiver)?;
            match &receiver.ty {
                Type::Struct(record) => (record.name.clone(), vec![receiver.text]),
                Type::Named { name: owner, .. } if !matches!(&*name, "min" | "max") => {
                    (owner.clone(), vec![receiver.text])
                }
                _ => return self.integer_method(receiver, &call.method, &arguments),
            }
        };
        match program.member(&owner, &name) {
            Some(item) => self.apply(item, leading, &arguments, call),
            None => Err(Error::at(&call.method, format!("`{owner}` has no method `{name}` to translate"))),
        }
    }

    /// Calls `item` with the arguments in `texts`, then those in `arguments`.
    pub fn apply(
        &mut self,
        item: &'a Item,
        mut texts: Vec<String>,
        arguments: &[&Expr],
        place: &impl Spanned,
    ) -> Result<Code> {
        let callee = self.linker.item(item)?;
        if callee.parameters.len() != texts.len() + arguments.len() {
            return Err(Error::at(place, format!("wrong number of arguments for `{}`", item.name)));
        }
        for (argument, ty) in arguments.iter().zip(&callee.parameters[texts.len()..]) {
            texts.push(self.expression_of(argument, ty)?);
        }
        self.loops += callee.loops;
        Ok(Code::new(format!("{}({})", callee.name, texts.join(", ")), callee.result.clone()))
    }

    fn atomic(&mut self, operation: &str, target: &Expr, values: &[&Expr]) -> Result<Code> {
        let place = if let Expr::Reference(reference) = target { self.place(&reference.expr)? } else { None };
        let Some((place, Some(index))) = place.filter(|(place, _)| place.ty.is_word()) else {
            return outside(target, "an atomic on anything but `&mut` of a `u32` in a table");
        };
        let Some(name) = self.linker.atomic(operation, &place) else {
            return outside(target, &format!("`atomic::{operation}`"));
        };
        let mut texts = vec![self.index(index)?.text];
        for value in values {
            texts.push(self.expression_of(value, &place.ty)?);
        }
        Ok(Code::new(
            format!("{name}({})", texts.join(", ")),
            if operation == "push" { Type::Unit } else { place.ty },
        ))
    }

    fn integer_method(&mut self, receiver: Code, method: &syn::Ident, arguments: &[&Expr]) -> Result<Code> {
        let Code { text, ty } = receiver.decided();
        let name = method.to_string();
        let own = format!("{}_{name}", ty.glsl());
        let (text, result) = match (&*name, arguments) {
            _ if !ty.is_integer() && !ty.is_word() => {
                return outside(method, &format!("the method `{name}` of {ty}"));
            }
            ("wrapping_add", [other]) => (format!("({text} + {})", self.expression_of(other, &ty)?), ty),
            ("wrapping_sub", [other]) => (format!("({text} - {})", self.expression_of(other, &ty)?), ty),
            ("wrapping_mul", [other]) => (format!("({text} * {})", self.expression_of(other, &ty)?), ty),
            ("wrapping_neg", []) => (format!("({}(0u) - {text})", ty.glsl()), ty),
            ("min" | "max", [other]) => (format!("{name}({text}, {})", self.expression_of(other, &ty)?), ty),
            ("saturating_sub", [other]) => {
                (format!("{own}({text}, {})", self.expression_of(other, &ty)?), ty)
            }
            ("is_multiple_of", [other]) => {
                (format!("{own}({text}, {})", self.expression_of(other, &ty)?), Type::Bool)
            }
            ("rotate_left" | "rotate_right", [amount]) => {
                (format!("{own}({text}, {})", self.expression_of(amount, &Type::U32)?), ty)
            }
            ("count_ones" | "leading_zeros" | "trailing_zeros", []) => (format!("{own}({text})"), Type::U32),
            ("swap_bytes" | "reverse_bits", []) => (format!("{own}({text})"), ty),
            ("is_power_of_two", []) => (format!("{own}({text})"), Type::Bool),
            _ => return outside(method, &format!("the method `{name}`")),
        };
        Ok(Code::new(text, result))
    }
}
