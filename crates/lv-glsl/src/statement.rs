//! Translates a function's statements and control flow.

use std::collections::BTreeMap;

use syn::{BinOp, Expr, Stmt};

use crate::error::{Error, Result, outside};
use crate::items::Item;
use crate::linker::Linker;
use crate::paths::last_name;
use crate::types::{Code, Type, decide, unreserved};

/// The translation of one item's body.
pub(crate) struct Translator<'l, 'a> {
    pub linker: &'l mut Linker<'a>,
    pub item: &'a Item,
    result: Type,
    /// Locals in scope, innermost last, by their Rust names.
    locals: Vec<(String, Code)>,
    /// How often each name has been declared: every local gets a GLSL name of its own.
    declared: BTreeMap<String, u32>,
    pub temporaries: Vec<String>,
    pub lines: Vec<String>,
    depth: usize,
    pub loops: u64,
}

/// Where the value of a block or a branch goes.
enum Sink {
    Nowhere,
    Return,
    /// A variable, with the type that the branches so far agree on.
    Variable(String, Option<Type>),
}

impl<'l, 'a> Translator<'l, 'a> {
    pub fn new(linker: &'l mut Linker<'a>, item: &'a Item, result: Type) -> Self {
        let (locals, declared, temporaries, lines) = Default::default();
        Self { linker, item, result, locals, declared, temporaries, lines, depth: 1, loops: 0 }
    }

    /// Whether `self` is the state struct.
    pub fn has_state(&self) -> bool {
        self.item.owner.as_ref() == Some(&self.linker.program.state)
    }

    pub fn local(&self, name: &syn::Ident) -> Option<Code> {
        self.locals.iter().rev().find(|local| name == &local.0).map(|local| local.1.clone())
    }

    pub fn fresh(&mut self, name: &str) -> String {
        let base = unreserved(name);
        let count = self.declared.entry(base.clone()).or_default();
        *count += 1;
        if *count == 1 { base } else { format!("{base}{count}") }
    }

    fn bind(&mut self, name: String, ty: Type) -> String {
        let glsl = self.fresh(&name);
        self.locals.push((name, Code::new(&glsl, ty)));
        glsl
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.lines.push(format!("{}{}", "    ".repeat(self.depth), text.as_ref()));
    }

    /// Binds a parameter. The state struct is global in GLSL, so its `self` is none.
    pub fn parameter(&mut self, input: &syn::FnArg) -> Result<Option<(String, Type)>> {
        let (name, ty) = match input {
            syn::FnArg::Receiver(_) if self.has_state() => return Ok(None),
            syn::FnArg::Receiver(receiver)
                if matches!(receiver.kind, syn::ReceiverKind::Reference(_, _, Some(_))) =>
            {
                return outside(receiver, "`&mut self` on a plain struct");
            }
            syn::FnArg::Receiver(receiver) => {
                let ty = self.linker.program.named_type("Self", self.item.owner.as_deref(), receiver)?;
                self.linker.declare(&ty);
                ("self".to_owned(), ty)
            }
            syn::FnArg::Typed(typed) => (binding(&typed.pat)?, self.linker.type_of(&typed.ty, self.item)?),
        };
        Ok(Some((self.bind(name, ty.clone()), ty)))
    }

    /// The body's text, and how many loops it holds.
    pub fn function_body(mut self, body: &syn::Block) -> Result<(String, u64)> {
        self.block(body, &mut if self.result == Type::Unit { Sink::Nowhere } else { Sink::Return })?;
        let lines = self.temporaries.iter().chain(&self.lines);
        Ok((lines.flat_map(|line| [line, "\n"]).collect(), self.loops))
    }

    fn block(&mut self, block: &syn::Block, sink: &mut Sink) -> Result<()> {
        let outer = self.locals.len();
        for (position, statement) in block.stmts.iter().enumerate() {
            match statement {
                Stmt::Local(local) => self.declaration(local)?,
                Stmt::Expr(tail, None) if position + 1 == block.stmts.len() => self.deliver(tail, sink)?,
                Stmt::Expr(expr, _) => self.deliver(expr, &mut Sink::Nowhere)?,
                Stmt::Macro(call) if last_name(&call.mac.path).starts_with("debug_assert") => {}
                Stmt::Item(syn::Item::Use(_)) => {}
                Stmt::Item(syn::Item::Const(constant)) => {
                    let ty = self.linker.type_of(&constant.ty, self.item)?;
                    let text = self.expression_of(&constant.expr, &ty)?;
                    self.locals.push((constant.ident.to_string(), Code::new(text, ty)));
                }
                _ => return outside(statement, "this statement"),
            }
        }
        self.locals.truncate(outer);
        Ok(())
    }

    fn indented(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.depth += 1;
        body(self)?;
        self.depth -= 1;
        Ok(())
    }

    fn declaration(&mut self, local: &syn::Local) -> Result<()> {
        let (name, ty) = match &local.pat {
            syn::Pat::Type(typed) => (binding(&typed.pat)?, Some(self.linker.type_of(&typed.ty, self.item)?)),
            pattern => (binding(pattern)?, None),
        };
        let variable = match (&local.init, ty) {
            (Some(init), ty) if init.diverge.is_none() => self.variable(&name, &init.expr, ty)?,
            (None, Some(ty)) => {
                let glsl = self.fresh(&name);
                self.line(format!("{} {glsl};", ty.glsl()));
                Code::new(glsl, ty)
            }
            _ => return outside(local, "a `let` with `else`, or with neither type nor value,"),
        };
        self.locals.push((name, variable));
        Ok(())
    }

    /// Declares a new variable that holds `value`.
    fn variable(&mut self, name: &str, value: &Expr, ty: Option<Type>) -> Result<Code> {
        let name = self.fresh(name);
        if !matches!(value, Expr::If(_) | Expr::Match(_) | Expr::Block(_)) {
            let code = self.expression(value)?;
            let ty = ty.unwrap_or_else(|| code.ty.or_u32());
            self.line(format!("{} {name} = {};", ty.glsl(), code.of(&ty, value)?));
            return Ok(Code::new(name, ty));
        }
        // The type is known only once every branch has been seen.
        let start = self.lines.len();
        self.line("");
        let mut sink = Sink::Variable(name.clone(), ty);
        self.deliver(value, &mut sink)?;
        let Sink::Variable(_, Some(ty)) = sink else { return Err(Error::at(value, "no branch has a value")) };
        let ty = ty.or_u32();
        self.lines[start] += &format!("{} {name};", ty.glsl());
        self.lines[start..].iter_mut().for_each(|line| *line = decide(line, &ty));
        Ok(Code::new(name, ty))
    }

    /// Emits `expr` as statements that leave its value in `sink`.
    fn deliver(&mut self, expr: &Expr, sink: &mut Sink) -> Result<()> {
        match expr {
            Expr::Block(inner) if inner.label.is_none() => self.block(&inner.block, sink)?,
            Expr::If(branch) => {
                let condition = self.expression_of(&branch.cond, &Type::Bool)?;
                self.line(format!("if ({condition}) {{"));
                self.indented(|this| this.block(&branch.then_branch, sink))?;
                if let Some((_, otherwise)) = &branch.else_branch {
                    self.line("} else {");
                    self.indented(|this| this.deliver(otherwise, sink))?;
                }
                self.line("}");
            }
            Expr::Match(choice) => self.choice(choice, sink)?,
            Expr::While(repeat) if repeat.label.is_none() => {
                let before = self.loops;
                let condition = self.expression_of(&repeat.cond, &Type::Bool)?;
                self.loops += self.loops - before;
                self.repeat(&condition, &condition, &repeat.body, before)?;
            }
            Expr::Loop(repeat) if repeat.label.is_none() => {
                self.repeat("true", "true", &repeat.body, self.loops)?;
            }
            Expr::ForLoop(repeat) if repeat.label.is_none() => self.counted(repeat)?,
            Expr::Break(exit) if exit.label.is_none() && exit.expr.is_none() => self.line("break;"),
            Expr::Continue(next) if next.label.is_none() => self.line("continue;"),
            Expr::Return(exit) => match &exit.expr {
                Some(value) => self.deliver(value, &mut Sink::Return)?,
                None => self.line("return;"),
            },
            Expr::Assign(assign) => self.assign(&assign.left, None, &assign.right)?,
            Expr::Binary(binary) if compound_operator(binary.op).is_some() => {
                self.assign(&binary.left, compound_operator(binary.op), &binary.right)?;
            }
            Expr::Tuple(unit) if unit.elems.is_empty() => {}
            _ => {
                let code = self.expression(expr)?;
                let statement = match sink {
                    Sink::Nowhere => format!("{};", code.decided().text),
                    Sink::Return if self.result == Type::Unit => format!("{}; return;", code.text),
                    Sink::Return => format!("return {};", code.of(&self.result, expr)?),
                    Sink::Variable(name, known) => {
                        let ty = known.as_ref().unwrap_or(&code.ty).unify(&code.ty, expr)?;
                        format!("{name} = {};", code.of(known.insert(ty), expr)?)
                    }
                };
                self.line(statement);
            }
        }
        Ok(())
    }

    /// A chain of `if`s: in a `switch`, `break` would change its meaning.
    fn choice(&mut self, choice: &syn::ExprMatch, sink: &mut Sink) -> Result<()> {
        let subject = self.variable("subject", &choice.expr, None)?;
        for (position, arm) in choice.arms.iter().enumerate() {
            let test = self.test(&subject, &arm.pat)?;
            // Rust has checked that the arms are exhaustive.
            self.line(match (position == 0, position + 1 == choice.arms.len()) {
                (true, _) => format!("if ({test}) {{"),
                (false, false) => format!("}} else if ({test}) {{"),
                (false, true) => "} else {".to_owned(),
            });
            self.indented(|this| this.deliver(&arm.body, sink))?;
        }
        self.line("}");
        Ok(())
    }

    /// The variables that hold the first item of `range` and the one past its last, and the items' type.
    fn bounds(&mut self, range: &Expr) -> Result<(String, String, Type)> {
        match range {
            Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), limits, .. }) => {
                let start = self.variable("start", start, Some(Type::U32))?.text;
                let end = self.variable("end", end, Some(Type::U32))?.text;
                if matches!(limits, syn::RangeLimits::Closed(_)) {
                    self.line(format!("{end}++;"));
                }
                Ok((start, end, Type::U32))
            }
            Expr::Call(syn::ExprCall { func, args, .. })
                if args.len() == 2
                    && matches!(&**func, Expr::Path(callee) if callee.path.is_ident("span")) =>
            {
                let start = self.variable("start", &args[0], None)?;
                let end = self.variable("end", &args[1], Some(Type::U32))?.text;
                self.line(format!("{end} += {};", start.text));
                Ok((start.text, end, start.ty))
            }
            _ => outside(range, "a `for` over anything but a bounded range"),
        }
    }

    fn counted(&mut self, repeat: &syn::ExprForLoop) -> Result<()> {
        let (range, reversed) = match &*repeat.expr {
            Expr::MethodCall(call) if call.method == "rev" => match &*call.receiver {
                Expr::Paren(inner) => (&*inner.expr, true),
                other => (other, true),
            },
            other => (other, false),
        };
        let (start, end, ty) = self.bounds(range)?;
        let i = self.bind(binding(&repeat.pat)?, ty);
        let (first, again) = match reversed {
            true => (format!("{end} - 1u"), format!("{i}-- > {start}")),
            false => (start.clone(), format!("++{i} < {end}")),
        };
        self.line(format!("uint {i} = {first};"));
        self.repeat(&format!("{start} < {end}"), &again, &repeat.body, self.loops)?;
        self.locals.pop();
        Ok(())
    }

    /// `before` is the number of loops that were met before this one's head. The test comes last, since a
    /// device that masks its lanes would run the whole body once more for a test at the top.
    fn repeat(&mut self, enters: &str, again: &str, body: &syn::Block, before: u64) -> Result<()> {
        self.line(format!("if ({enters}) do {{"));
        let count = self.lines.len();
        self.line("    loop_trips += ");
        self.indented(|this| this.block(body, &mut Sink::Nowhere))?;
        self.loops += 1;
        self.lines[count] += &format!("{}u;", self.loops - before);
        self.line(format!("}} while ({again});"));
        Ok(())
    }

    /// As in Rust, the right side is evaluated before the left.
    fn assign(&mut self, left: &Expr, operator: Option<&str>, right: &Expr) -> Result<()> {
        let operand =
            |ty: &Type| Some(if matches!(operator, Some("<<" | ">>")) { Type::U32 } else { ty.clone() });
        let Some((place, index)) = self.place(left)? else {
            let target = self.expression(left)?;
            let value = self.variable("value", right, operand(&target.ty))?;
            let value = match operator {
                Some(operator) => Self::operate(operator, &target, &value, left)?,
                None => value,
            };
            self.line(format!("{} = {};", target.text, value.text));
            return Ok(());
        };
        let Some(index) = index else { return outside(left, "writing to a parameter or a whole table") };
        let mut value = self.variable("value", right, operand(&place.ty))?;
        let index = self.variable("index", index, None)?.text;
        if let Some(operator) = operator {
            let old = Code::new(format!("{}({index})", self.linker.load(&place)), place.ty.clone());
            value = Self::operate(operator, &old, &value, left)?;
        }
        let store = self.linker.store(&place);
        self.line(format!("{store}({index}, {});", value.text));
        Ok(())
    }
}

fn binding(pattern: &syn::Pat) -> Result<String> {
    match pattern {
        syn::Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => Ok(name.ident.to_string()),
        syn::Pat::Wild(_) => Ok("_".to_owned()),
        _ => outside(pattern, "this pattern"),
    }
}

/// The operator within a compound assignment.
fn compound_operator(op: BinOp) -> Option<&'static str> {
    Some(match op {
        BinOp::AddAssign(_) => "+",
        BinOp::SubAssign(_) => "-",
        BinOp::MulAssign(_) => "*",
        BinOp::DivAssign(_) => "/",
        BinOp::RemAssign(_) => "%",
        BinOp::BitXorAssign(_) => "^",
        BinOp::BitAndAssign(_) => "&",
        BinOp::BitOrAssign(_) => "|",
        BinOp::ShlAssign(_) => "<<",
        BinOp::ShrAssign(_) => ">>",
        _ => return None,
    })
}
