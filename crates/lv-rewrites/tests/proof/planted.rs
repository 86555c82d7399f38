//! Wrong rules must fail, each for its own reason. Where a right one is near, that must pass.

use lv_rewrites::TABLE;

use crate::solver::Solver;
use crate::{Depth, Fault, prove};

fn assert_verdict(expected: Option<Fault>, lines: &[&str]) {
    let solver = &mut Solver::new();
    for line in lines {
        let text = if line.contains(": ") { line.to_string() } else { format!("planted: {line}") };
        let rules = lv_rewrites::parse(&text).unwrap();
        let fault = rules.iter().find_map(|rule| prove(solver, rule, Depth::Usual).err());
        assert_eq!(fault.as_ref().map(|fault| fault.0), expected, "{line}\n{fault:?}");
    }
}

fn assert_wrong(lines: &[&str]) {
    assert_verdict(Some(Fault::Wrong), lines);
}

#[test]
fn wrong_values() {
    assert_wrong(&[
        "sub(x, sub(y, x)) => y",
        "sdiv(x, C) if ctpop(C) == 1 => ashr(x, cttz(C, false))",
        "ule(x, C) => ult(x, C + 1)",
        "sext(zext(x)) => sext(x)",
        "or(shl(x, A), lshr(y, B)) if A + B == width(x) => fshr(x, y, A)",
        "overflow(sadd_overflow(x, y)) if most(x) + most(y) >= most(x) => false",
        "uadd_sat(x, y) => sadd_sat(x, y)",
        "ctlz(x, false) => cttz(x, false)",
        "bswap(x) => bitreverse(x)",
    ]);
}

#[test]
fn wrong_at_one_width_or_in_one_case() {
    assert_wrong(&[
        "add(x, x) => shl(x, 1)",
        "add(x, 0) if width(x) == 16 => 0",
        "add(x, 0) if width(x) == 64 => 0",
        "lshr(zext(x), C) => zext(lshr(x, trunc(C)))",
        // These have the names of hard rules, so they are proved case by case.
        "shift_twice: shl(shl(x, A), B) if A == 5 && B == 2 => x",
        "divide_by_power: udiv(x, C) if ctpop(C) == 1 || C == 3 => lshr(x, cttz(C, false))",
        "remainder_by_power: urem(x, C) if ctpop(C) == 1 || C == 3 && width(x) == 16 => and(x, C - 1)",
        // This one is proved only up to 8 bits, but it is searched for a mistake above.
        "shift_product: shl(mul(x, A), B) if width(x) < 16 && B == 0 || width(x) == 16 => mul(x, A)",
    ]);
}

#[test]
fn flags_that_do_not_follow() {
    assert_wrong(&[
        "sub.nsw(x, C) => add.nsw(x, -C)",
        "sub.nuw(x, C) => add.nuw(x, -C)",
        "add.nsw(add.nsw(x, A), B) => add.nsw(x, A + B)",
        "mul.nsw(x, C) if ctpop(C) == 1 => shl.nsw(x, cttz(C, false))",
        "shl.nsw(x, y) => shl.nuw(x, y)",
        "lshr(x, y) => lshr.exact(x, y)",
        "udiv(x, y) => udiv.exact(x, y)",
        "or(x, y) => or.disjoint(x, y)",
        "zext(x) => zext.nneg(x)",
        "trunc.nsw(x) => trunc.nuw(x)",
        "abs(x, false) => abs(x, true)",
        "cttz(x, false) => cttz(x, true)",
    ]);
}

#[test]
fn new_poison() {
    assert_wrong(&[
        "select(c, d, false) => and(c, d)",
        "select(c, x, undef) => x",
        "freeze(x) => x",
        "and(freeze(x), y) => and(x, y)",
        // The sum may have a flag that the pattern does not name.
        "select(eq(x, y), x, xor(s@add(x, 1), x)) => select(eq(x, y), sub(s, 1), xor(s, x))",
    ]);
    assert_verdict(None, &["select(c, x, poison) => x", "select(c, d, false) => and(c, freeze(d))"]);
}

#[test]
fn new_undefined_behaviour() {
    assert_wrong(&[
        "sub(0, x) => sdiv(x, -1)",
        "select(eq(y, 0), x, x) if width(x) > 0 => add(x, and(udiv(x, y), 0))",
        "udiv(x, y) if width(x) == 3 => add(udiv(x, y), and(srem(x, y), 0))",
    ]);
    assert_verdict(None, &["sdiv(x, -1) => sub.nsw(0, x)"]);
}

#[test]
fn more_uses_of_what_may_be_undef() {
    assert_wrong(&[
        "shl(x, 1) => add(x, x)",
        "select(c, 0, 0) => zext(xor(c, c))",
        "and(s@add(x, y), 0) => sub(s, s)",
        "freeze(u@undef) => u",
        "xor(f@freeze(undef), x) => x",
    ]);
    assert_verdict(
        None,
        &[
            "shl(x, 1) if defined(x) => add(x, x)",
            "shl(f@freeze(x), 1) => add(f, f)",
            "xor(x, xor(x, y)) => xor(xor(x, x), y)",
            "xor(undef, x) if width(x) < 8 => 0",
        ],
    );
}

#[test]
fn bounds_that_are_trusted_too_far() {
    assert_wrong(&[
        "urem(x, y) if most(x) <= least(y) => x",
        "and(x, C) if possible(x) == C => C",
        "sext(x) if sge(least(x), 0) => zext(x)",
        "select(c, x, C) if least(x) == C && most(x) == C => x",
        "add(s@add(x, y), z) if once(s) => z",
    ]);
}

#[test]
fn wrong_addresses() {
    assert_wrong(&[
        "select(eq(p, q), p, q) => q",
        "offset(p, A) => offset.nuw(p, A)",
        "offset.nuw(p, A) => offset.nsw(p, A)",
        "offset.nsw(p, A) => offset.inbounds(p, A)",
        "offset.inbounds(offset(p, A), B) if A < 99 && B < 99 => offset.inbounds(p, A + B)",
        "offset(offset(p, A), B) => offset(p, A + B)",
        "int_to_ptr(ptr_to_int(p)) => p",
    ]);
}

/// The verdict on the table's rule `name`, once `right` in its text has become `wrong`.
fn verdict_on_changed(name: &str, right: &str, wrong: &str) -> Option<Fault> {
    let (before, rest) = TABLE.split_at(TABLE.find(&format!("\n{name}: ")).expect("a rule of the table"));
    let rules = lv_rewrites::parse(&format!("{before}{}", rest.replacen(right, wrong, 1))).unwrap();
    let solver = &mut Solver::new();
    let mut changed = rules.iter().filter(|rule| rule.name == name);
    changed.find_map(|rule| prove(solver, rule, Depth::Usual).err()).map(|fault| fault.0)
}

#[test]
fn slips_in_the_tables_address_rules() {
    for (name, right, wrong) in [
        ("offset_twice", "A + B", "A - B"),
        ("offset_twice", "(offset{.inbounds.nuw,.inbounds,}", "(offset{.inbounds.nuw,,}"),
        ("constant_index", "trunc(I) * S", "trunc(I) + S"),
        ("index_of_sum", "trunc(C) * S", "trunc(C)"),
        ("index_of_extended_sum", "add.nsw", "add"),
        ("index_of_extended_sum", "sext(i):e", "zext(i):e"),
        ("index_of_extended_sum", "sext(C) * S", "zext(C) * S"),
        ("index_of_quotient", "ashr.exact", "ashr"),
        // These are wrong only where a pointer is wider than an offset.
        ("offset_twice", " if small(A) && small(B)", ""),
        ("constant_index", "tiny(I) && ", ""),
    ] {
        assert_eq!(verdict_on_changed(name, right, wrong), Some(Fault::Wrong), "{name} with `{wrong}`");
    }
}

#[test]
fn a_rule_that_applies_in_no_proved_typing() {
    let verdict = verdict_on_changed("index_of_extended_sum", "tiny(C)", "tiny(C) && width(i) == 32");
    assert_eq!(verdict, Some(Fault::Unproved));
}

#[test]
fn results_that_are_no_valid_ir() {
    assert_verdict(
        Some(Fault::Invalid),
        &[
            "and(x, y) => and.nuw(x, y)",
            "sext(x) => sext.nneg(x)",
            "zext(trunc.nuw(x)) => trunc(x)",
            "bitreverse(x) if width(x) == 1 => bswap(x)",
            "eq(ptr_to_int(p), x) => eq(p, int_to_ptr(x))",
            "select(c, abs(x, true), abs(x, false)) => abs(x, c)",
            "s@add(x, 0) => s",
        ],
    );
}

#[test]
fn rules_that_never_apply() {
    assert_verdict(
        Some(Fault::NeverApplies),
        &["add(x, C) if C < 0 => x", "add(x, y) if most(x) < least(x) => y", "udiv(x, 0) => x"],
    );
}
