//! Translates expressions and patterns.

use syn::spanned::Spanned;
use syn::{BinOp, Expr, Pat};

use crate::error::{Error, Result, outside};
use crate::items::Body;
use crate::paths::{last_name, qualifier};
use crate::scalars::Kind;
use crate::state::{Storage, parse_storage};
use crate::statement::Translator;
use crate::types::{Code, Type, UNDECIDED, unreserved};

impl Translator<'_, '_> {
    pub fn expression_of(&mut self, expr: &Expr, ty: &Type) -> Result<String> {
        self.expression(expr)?.of(ty, expr)
    }

    /// An index of a table. Rust has checked which kind it must be.
    pub fn index(&mut self, expr: &Expr) -> Result<Code> {
        let code = self.expression(expr)?.decided();
        if code.ty.is_word() { Ok(code) } else { outside(expr, "this index") }
    }

    pub fn place<'e>(&self, expr: &'e Expr) -> Result<Option<(Storage, Option<&'e Expr>)>> {
        if self.has_state() { parse_storage(self.linker.program, expr) } else { Ok(None) }
    }

    pub fn expression(&mut self, expr: &Expr) -> Result<Code> {
        if let Some((place, index)) = self.place(expr)? {
            let index = match index {
                Some(index) => self.index(index)?.text,
                None if place.field.is_table => return outside(expr, "a table without an index"),
                None => String::new(),
            };
            return Ok(Code::new(format!("{}({index})", self.linker.load(&place)), place.ty));
        }
        match expr {
            Expr::Paren(inner) => self.expression(&inner.expr),
            Expr::Lit(value) => literal(&value.lit),
            Expr::Path(path) => self.path(&path.path),
            Expr::Field(access) => {
                let base = self.expression(&access.base)?;
                if base.ty.kind().is_some() {
                    return Ok(Code::new(base.text, Type::U32));
                }
                let member = base.ty.member(&access.member)?;
                Ok(Code::new(format!("{}.{}", base.text, unreserved(&member.name)), member.ty.clone()))
            }
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Not(_), expr: operand, .. }) => {
                let Code { text, ty } = self.expression(operand)?;
                if let Type::Named { name, .. } = &ty {
                    let Some(item) = self.linker.program.member(name, "complement") else {
                        return outside(expr, "this `!`");
                    };
                    return self.apply(item, vec![text], &[], expr);
                }
                Ok(Code::new(format!("({}{text})", if ty == Type::Bool { '!' } else { '~' }), ty))
            }
            Expr::Binary(binary) => {
                let Some(operator) = operator(binary.op) else {
                    return outside(expr, "an assignment as a value");
                };
                let (left, right) = (self.expression(&binary.left)?, self.expression(&binary.right)?);
                Self::operate(operator, &left, &right, &binary.op)
            }
            Expr::Cast(cast) => {
                let ty = self.linker.type_of(&cast.ty, self.item)?;
                self.convert(&cast.expr, ty)
            }
            Expr::Block(inner) => self.lone_value(&inner.block),
            Expr::If(syn::ExprIf { cond, then_branch, else_branch: Some((_, otherwise)), .. }) => {
                let condition = self.expression_of(cond, &Type::Bool)?;
                select(&condition, &self.lone_value(then_branch)?, &self.expression(otherwise)?, expr)
            }
            Expr::Match(choice) => self.with_subject(&choice.expr, |this, subject| {
                let mut arms = choice.arms.iter().rev();
                let last = arms.next().ok_or_else(|| Error::at(choice, "a `match` needs an arm"))?;
                arms.try_fold(this.expression(&last.body)?, |rest, arm| {
                    let test = this.test(subject, &arm.pat)?;
                    select(&test, &this.expression(&arm.body)?, &rest, arm)
                })
            }),
            Expr::Macro(call) if call.mac.path.is_ident("matches") => {
                let (subject, pattern) = call.mac.parse_body_with(|input: syn::parse::ParseStream| {
                    let subject: Expr = input.parse()?;
                    input.parse::<syn::Token![,]>()?;
                    let pattern = Pat::parse_multi_with_leading_vert(input)?;
                    input.parse::<Option<syn::Token![,]>>()?;
                    Ok((subject, pattern))
                })?;
                self.with_subject(&subject, |this, subject| {
                    Ok(Code::new(this.test(subject, &pattern)?, Type::Bool))
                })
            }
            Expr::Struct(literal) => self.construct(literal),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method(call),
            Expr::Closure(_) => outside(expr, "a closure"),
            Expr::Tuple(_) => outside(expr, "a tuple"),
            Expr::Reference(_) => outside(expr, "a reference"),
            _ => outside(expr, "this expression"),
        }
    }

    pub fn convert(&mut self, value: &Expr, ty: Type) -> Result<Code> {
        let code = self.expression(value)?;
        match code.ty {
            Type::Integer if matches!(value, Expr::Lit(_)) => Ok(Code::new(code.of(&ty, value)?, ty)),
            Type::Bool | Type::U32 | Type::Word | Type::Integer | Type::Named { .. } if ty.is_integer() => {
                Ok(Code::new(format!("{}({})", ty.glsl(), code.decided().text), ty))
            }
            _ => outside(value, "this conversion"),
        }
    }

    fn lone_value(&mut self, block: &syn::Block) -> Result<Code> {
        match &block.stmts[..] {
            [syn::Stmt::Expr(value, None)] => self.expression(value),
            _ => Err(Error::at(block, "statements inside an expression: move it to a `let` of its own")),
        }
    }

    fn path(&mut self, path: &syn::Path) -> Result<Code> {
        if let Some(local) = path.get_ident().and_then(|name| self.local(name)) {
            return Ok(local);
        }
        let integer = match qualifier(path).as_deref() {
            Some("u32") => Some(Type::U32),
            Some("Word") => Some(Type::Word),
            _ => None,
        };
        match (integer, &*last_name(path)) {
            (Some(ty), "MAX") => Ok(Code::new(format!("{}_MAX", ty.glsl()), ty)),
            (Some(ty), "BITS") => Ok(Code::new(format!("{}_BITS", ty.glsl()), Type::U32)),
            _ => {
                let item = self.linker.program.resolve(path, self.item)?;
                let Body::Constant(..) = item.body else { return outside(path, "a function as a value") };
                let constant = self.linker.item(item)?;
                Ok(Code::new(&constant.name, constant.result.clone()))
            }
        }
    }

    /// Evaluates `subject` once, for an expression that looks at it several times.
    fn with_subject(
        &mut self,
        subject: &Expr,
        body: impl FnOnce(&mut Self, &Code) -> Result<Code>,
    ) -> Result<Code> {
        let value = self.expression(subject)?.decided();
        if matches!(subject, Expr::Path(_)) {
            return body(self, &value);
        }
        let name = self.fresh("subject");
        self.temporaries.push(format!("    {} {name};", value.ty.glsl()));
        let code = body(self, &Code::new(&name, value.ty))?;
        Ok(Code::new(format!("({name} = {}, {})", value.text, code.text), code.ty))
    }

    /// The condition under which `subject` matches.
    pub fn test(&mut self, subject: &Code, pattern: &Pat) -> Result<String> {
        let compare = |operator, value: Code| Ok(Self::operate(operator, subject, &value, pattern)?.text);
        match pattern {
            Pat::Wild(_) => Ok("true".to_owned()),
            Pat::Lit(value) => compare("==", literal(&value.lit)?),
            Pat::Path(path) => compare("==", self.path(&path.path)?),
            Pat::Ident(name) if name.ident.to_string().starts_with(char::is_uppercase) => {
                compare("==", self.path(&name.ident.clone().into())?)
            }
            Pat::Or(any) => self.test_any(subject, any),
            Pat::Range(syn::ExprRange { start: Some(start), end: Some(end), limits, .. }) => {
                let below = if matches!(limits, syn::RangeLimits::Closed(_)) { "<=" } else { "<" };
                let (start, end) = (self.expression(start)?, self.expression(end)?);
                Ok(format!("({} && {})", compare(">=", start)?, compare(below, end)?))
            }
            Pat::Guard(guarded) => {
                let test = self.test(subject, &guarded.pat)?;
                Ok(format!("({test} && {})", self.expression_of(&guarded.guard, &Type::Bool)?))
            }
            _ => outside(pattern, "this pattern"),
        }
    }

    /// The number of the enum's variant that `pattern` names.
    fn variant_number(&self, pattern: &Pat) -> Option<u32> {
        let Pat::Path(path) = pattern else { return None };
        let Body::Constant(_, Expr::Call(call)) =
            &self.linker.program.resolve(&path.path, self.item).ok()?.body
        else {
            return None;
        };
        let Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) = call.args.first()? else {
            return None;
        };
        number.base10_parse().ok()
    }

    /// Variants that follow each other are tested as a range, so that a rule loses nothing by listing them.
    fn test_any(&mut self, subject: &Code, any: &syn::PatOr) -> Result<String> {
        let cases: Vec<_> = any.cases.iter().map(|case| (self.variant_number(case), case)).collect();
        let mut tests = Vec::new();
        for run in cases.chunk_by(|a, b| a.0.is_some() && a.0.map(|number| number + 1) == b.0) {
            if let [(Some(first), _), _, .., _] = run {
                tests.push(format!("({} - {first}u < {}u)", subject.text, run.len()));
            } else {
                run.iter().try_for_each(|case| self.test(subject, case.1).map(|test| tests.push(test)))?;
            }
        }
        Ok(format!("({})", tests.join(" || ")))
    }

    fn construct(&mut self, literal: &syn::ExprStruct) -> Result<Code> {
        let ty =
            self.linker.program.named_type(&last_name(&literal.path), self.item.owner.as_deref(), literal)?;
        let Type::Struct(record) = &ty else { return outside(literal, "this literal") };
        self.linker.declare(&ty);
        // Rust evaluates the fields as written, and GLSL as declared.
        let (mut steps, mut values) = (Vec::new(), Vec::new());
        let mut hold = |this: &mut Self, value: &Expr, ty: &Type| -> Result<String> {
            let text = this.expression_of(value, ty)?;
            if !matches!(this.item.body, Body::Function(..)) || matches!(value, Expr::Path(_) | Expr::Lit(_))
            {
                return Ok(text);
            }
            let name = this.fresh("field");
            this.temporaries.push(format!("    {} {name};", ty.glsl()));
            steps.push(format!("{name} = {text}"));
            Ok(name)
        };
        for field in &literal.fields {
            let member = ty.member(&field.member)?;
            values.push((&member.name, hold(self, &field.expr, &member.ty)?));
        }
        let rest = literal.rest.as_ref().map(|rest| hold(self, rest, &ty)).transpose()?.unwrap_or_default();
        let arguments: Vec<_> = (record.members.iter())
            .map(|member| match values.iter().find(|value| *value.0 == member.name) {
                Some(value) => value.1.clone(),
                None => format!("{rest}.{}", unreserved(&member.name)),
            })
            .collect();
        steps.push(format!("{}({})", record.name, arguments.join(", ")));
        Ok(Code::new(format!("({})", steps.join(", ")), ty.clone()))
    }

    pub fn operate(operator: &str, left: &Code, right: &Code, place: &impl Spanned) -> Result<Code> {
        if let "<<" | ">>" = operator {
            let ty = if left.ty == Type::Integer { UNDECIDED } else { left.ty.glsl() };
            let function = if operator == "<<" { "shl" } else { "shr" };
            let amount = right.clone().decided().text;
            return Ok(Code::new(format!("{ty}_{function}({}, uint({amount}))", left.text), left.ty.clone()));
        }
        if left.ty.kind() == Some(Kind::Index) && matches!(operator, "+" | "-") {
            let (given, result) =
                if operator == "+" { (&Type::U32, &left.ty) } else { (&left.ty, &Type::U32) };
            return Ok(Code::new(
                format!("({} {operator} {})", left.text, right.of(given, place)?),
                result.clone(),
            ));
        }
        let compares = matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=");
        let shared = left.ty.unify(&right.ty, place)?;
        let ty = if compares { shared.or_u32() } else { shared };
        let (left, right) = (left.of(&ty, place)?, right.of(&ty, place)?);
        let text = match operator {
            // GLSL has no bit operators on `bool`, and its logical ones would skip the right side.
            "&" | "|" | "^" if ty == Type::Bool => format!("bool(uint({left}) {operator} uint({right}))"),
            "-" if ty.kind() == Some(Kind::Flags) => format!("({left} & ~{right})"),
            _ => format!("({left} {operator} {right})"),
        };
        Ok(Code::new(text, if compares { Type::Bool } else { ty }))
    }
}

fn select(condition: &str, yes: &Code, no: &Code, place: &impl Spanned) -> Result<Code> {
    let ty = yes.ty.unify(&no.ty, place)?;
    Ok(Code::new(format!("({condition} ? {} : {})", yes.of(&ty, place)?, no.of(&ty, place)?), ty))
}

fn literal(literal: &syn::Lit) -> Result<Code> {
    match literal {
        syn::Lit::Bool(value) => Ok(Code::new(value.value.to_string(), Type::Bool)),
        syn::Lit::Int(integer) => {
            let value: u64 = integer.base10_parse()?;
            match (integer.suffix(), value >> 32) {
                ("u32", 0) => Ok(Code::new(format!("{value}u"), Type::U32)),
                ("", 0) => Ok(Code::new(format!("{UNDECIDED}({value}u)"), Type::Integer)),
                ("", high) => Ok(Code::new(format!("Word_join({}u, {high}u)", value as u32), Type::Word)),
                _ => outside(literal, "this suffix"),
            }
        }
        _ => outside(literal, "this literal"),
    }
}

fn operator(op: BinOp) -> Option<&'static str> {
    Some(match op {
        BinOp::Add(_) => "+",
        BinOp::Sub(_) => "-",
        BinOp::Mul(_) => "*",
        BinOp::Div(_) => "/",
        BinOp::Rem(_) => "%",
        BinOp::And(_) => "&&",
        BinOp::Or(_) => "||",
        BinOp::BitXor(_) => "^",
        BinOp::BitAnd(_) => "&",
        BinOp::BitOr(_) => "|",
        BinOp::Shl(_) => "<<",
        BinOp::Shr(_) => ">>",
        BinOp::Eq(_) => "==",
        BinOp::Ne(_) => "!=",
        BinOp::Lt(_) => "<",
        BinOp::Le(_) => "<=",
        BinOp::Gt(_) => ">",
        BinOp::Ge(_) => ">=",
        _ => return None,
    })
}
