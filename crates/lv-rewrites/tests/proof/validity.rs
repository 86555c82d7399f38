//! Whether a rule speaks of instructions that LLVM has, and makes only those that the plugin can.

use lv_ir::{Op, Traits};
use lv_rewrites::{Form, Rule, Term, Typing};

fn flags_of(op: Op) -> Traits {
    match op {
        Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc => Traits::NUW | Traits::NSW,
        Op::Lshr | Op::Ashr | Op::Udiv | Op::Sdiv => Traits::EXACT,
        Op::Or => Traits::DISJOINT,
        Op::Zext => Traits::NNEG,
        Op::Offset | Op::Index => Traits::NUW | Traits::NSW | Traits::INBOUNDS,
        _ if op.is_comparison() => Traits::SAMESIGN,
        _ => Traits::empty(),
    }
}

/// What `Blueprint` of `lv-llvm` knows.
fn can_be_made(op: Op) -> bool {
    (op.is_arithmetic() && !matches!(op, Op::Expect | Op::IsConstant))
        || matches!(op, Op::Select | Op::Freeze | Op::Offset | Op::Index)
}

/// Whether the last operand must be a constant.
fn takes_immediate(op: Op) -> bool {
    matches!(op, Op::Abs | Op::Ctlz | Op::Cttz | Op::Offset | Op::Index)
}

pub fn check(rule: &Rule, typing: &Typing) -> Result<(), String> {
    for (_, part) in rule.pattern.parts().into_iter().chain(rule.result.parts()) {
        match part.form {
            Form::Apply(op, flags) if !flags_of(op).contains(flags) => {
                return Err(format!("`{part}` has a flag that LLVM lacks there"));
            }
            Form::Apply(op, _)
                if takes_immediate(op) && !part.operands.last().is_some_and(Term::is_constant) =>
            {
                return Err(format!("`{part}` must end in a constant"));
            }
            _ => {}
        }
    }
    check_result(rule, typing, &rule.result)
}

fn check_result(rule: &Rule, typing: &Typing, term: &Term) -> Result<(), String> {
    let is_valid = match term.form {
        _ if term.is_constant() => return Ok(()),
        Form::Typed => return check_result(rule, typing, &term.operands[0]),
        Form::Value(_) => term.name() != rule.pattern.name(),
        Form::Apply(Op::Zext | Op::Sext, _) => true,
        Form::Apply(Op::Trunc, _) => typing.width(&term.operands[0]) >= typing.width(term),
        Form::Apply(op, flags) => can_be_made(op) && typing.allows(term) && !flags.contains(Traits::SAMESIGN),
        _ => false,
    };
    if !is_valid {
        return Err(format!("`{term}` cannot be made"));
    }
    term.operands.iter().try_for_each(|operand| check_result(rule, typing, operand))
}
