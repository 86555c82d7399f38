//! The LangRef's meaning of each instruction, in SMT-LIB.
//!
//! An integer is a bit vector. A pair has its overflow bit on top of its result. A pointer has the first and
//! the last address of its object on top of its own, so equal addresses need not be equal pointers.

use lv_ir::{Op, Traits};

/// What one use of a value sees.
#[derive(Clone)]
pub struct Value {
    pub bits: String,
    pub poison: String,
}

/// What an instruction does, apart from passing on the poison of its operands.
pub struct Effect {
    pub bits: String,
    /// Each of these makes it poison.
    pub poison: Vec<String>,
}

pub fn number(value: i128, width: u32) -> String {
    format!("(_ bv{} {width})", value as u128 & u128::MAX >> (128 - width))
}

pub fn any(terms: impl IntoIterator<Item = String>) -> String {
    format!("(or false {})", terms.into_iter().collect::<Vec<_>>().join(" "))
}

pub fn all(terms: impl IntoIterator<Item = String>) -> String {
    format!("(and true {})", terms.into_iter().collect::<Vec<_>>().join(" "))
}

pub fn slice(bits: &str, first: u32, width: u32) -> String {
    format!("((_ extract {} {first}) {bits})", first + width - 1)
}

fn bit(truth: &str) -> String {
    format!("(ite {truth} #b1 #b0)")
}

pub fn resize(bits: &str, from: u32, to: u32, is_signed: bool) -> String {
    let kind = if is_signed { "sign" } else { "zero" };
    if to <= from { slice(bits, 0, to) } else { format!("((_ {kind}_extend {}) {bits})", to - from) }
}

/// The first and the last address of a pointer's object. The last is one past its end.
fn object(pointer: &str, width: u32) -> (String, String) {
    (slice(pointer, 2 * width, width), slice(pointer, width, width))
}

/// No object wraps around, or is larger than the greatest signed index.
pub fn is_pointer(pointer: &str, width: u32) -> String {
    let (first, last) = object(pointer, width);
    format!("(and (bvule {first} {last}) (bvsge (bvsub {last} {first}) {}))", number(0, width))
}

/// Whether `operation` gives another number on `width` bits than on as many as it needs.
fn wraps(operation: &str, a: &str, b: &str, width: u32, is_signed: bool) -> String {
    let exact = if operation == "bvmul" { 2 * width } else { width + 1 };
    let wide = |bits: &str| resize(bits, width, exact, is_signed);
    format!("(distinct ({operation} {} {}) {})", wide(a), wide(b), wide(&format!("({operation} {a} {b})")))
}

/// The conditions, of those given, whose flag is set.
fn flagged<const N: usize>(flags: Traits, conditions: [(Traits, String); N]) -> Vec<String> {
    conditions.into_iter().filter(|pair| flags.contains(pair.0)).map(|pair| pair.1).collect()
}

/// When a division has undefined behaviour.
pub fn traps(op: Op, width: u32, operands: &[Value]) -> Option<String> {
    let ([a, b], Op::Udiv | Op::Sdiv | Op::Urem | Op::Srem) = (operands, op) else { return None };
    let is = |v: &Value, value| format!("(or {} (= {} {}))", v.poison, v.bits, number(value, width));
    let overflows = format!("(and {} {})", is(a, 1 << (width - 1)), is(b, -1));
    Some(any([is(b, 0)].into_iter().chain(matches!(op, Op::Sdiv | Op::Srem).then_some(overflows))))
}

/// A GEP that adds `index` times `stride`, or `index` itself.
pub fn address(flags: Traits, width: u32, pointer: &str, index: &str, stride: Option<&str>) -> Effect {
    let offset = stride.map_or(index.to_owned(), |stride| format!("(bvmul {index} {stride})"));
    let (old, (first, last)) = (slice(pointer, 0, width), object(pointer, width));
    let new = format!("(bvadd {old} {offset})");
    let scaling = |is_signed| stride.map(|stride| wraps("bvmul", index, stride, width, is_signed));
    let zero = number(0, width);
    let passes_an_end = format!("(distinct (bvslt {offset} {zero}) (bvult {new} {old}))");
    let inside = |at: &str| format!("(bvule {first} {at}) (bvule {at} {last})");
    let leaves = format!("(and (distinct {index} {zero}) (not (and {} {})))", inside(&old), inside(&new));
    let poison = flagged(
        flags,
        [
            (
                Traits::NUW,
                any(scaling(false).into_iter().chain([wraps("bvadd", &old, &offset, width, false)])),
            ),
            (Traits::NSW, any(scaling(true).into_iter().chain([passes_an_end]))),
            (Traits::INBOUNDS, leaves),
        ],
    );
    Effect { bits: format!("(concat {first} {last} {new})"), poison }
}

/// An operation from `width` bits to `to`, on integers or addresses.
pub fn compute(op: Op, flags: Traits, width: u32, to: u32, operands: &[String]) -> Effect {
    let [a, b, c] = [0, 1, 2].map(|k| operands.get(k).map_or("", String::as_str));
    let n = |value: i128| number(value, width);
    let (zero, least) = (n(0), n(1 << (width - 1)));
    let binary = |name: &str| format!("({name} {a} {b})");
    let differs = |x: String, y: &str| format!("(distinct {x} {y})");
    let is_negative = |x: &str| format!("(bvslt {x} {zero})");
    let plain = |bits: String| (bits, Vec::new());
    let wrapping = |name: &str| {
        let kinds = [(Traits::NUW, false), (Traits::NSW, true)];
        (binary(name), flagged(flags, kinds.map(|(flag, signed)| (flag, wraps(name, a, b, width, signed)))))
    };
    let shift = |name: &str, undoings: &[(Traits, &str)]| {
        let undone = undoings.iter().filter(|undoing| flags.contains(undoing.0));
        let loses = undone.map(|(_, back)| differs(format!("({back} {} {b})", binary(name)), a));
        (binary(name), loses.chain([format!("(bvuge {b} {})", n(width.into()))]).collect())
    };
    let divide = |name: &str, remainder: &str| {
        (binary(name), flagged(flags, [(Traits::EXACT, differs(binary(remainder), &zero))]))
    };
    let compare = |name: &str| {
        let signs_differ = differs(is_negative(a), &is_negative(b));
        (bit(&binary(name)), flagged(flags, [(Traits::SAMESIGN, signs_differ)]))
    };
    let choose = |name: &str| plain(format!("(ite {} {a} {b})", binary(name)));
    let if_asked = |value: &str| vec![format!("(and (= {b} #b1) (= {a} {value}))")];
    // The last bit of `order` that is set decides.
    let count_zeros = |order: Vec<u32>| {
        let places = order.into_iter().zip((0..width).rev());
        let step = |rest, (k, count): (u32, u32)| {
            format!("(ite (= {} #b1) {} {rest})", slice(a, k, 1), n(count.into()))
        };
        (places.fold(n(width.into()), step), if_asked(&zero))
    };
    let reverse = |group: u32| {
        let groups = (0..width / group).map(|k| slice(a, k * group, group));
        plain(groups.reduce(|high, low| format!("(concat {high} {low})")).unwrap_or_default())
    };
    let funnel = |name: &str, first: u32| {
        let amount = resize(&format!("(bvurem {c} {})", n(width.into())), width, 2 * width, false);
        plain(slice(&format!("({name} (concat {a} {b}) {amount})"), first, width))
    };
    let saturate = |name: &str, is_signed: bool, limit: &str| {
        plain(format!("(ite {} {limit} {})", wraps(name, a, b, width, is_signed), binary(name)))
    };
    let signed_limit = format!("(ite {} {least} (bvnot {least}))", is_negative(a));
    let report = |name: &str, is_signed: bool| {
        plain(format!("(concat {} {})", bit(&wraps(name, a, b, width, is_signed)), binary(name)))
    };
    let order = |less: &str| {
        let [below, equal, above] = [-1, 0, 1].map(|value| number(value, to));
        plain(format!("(ite {} {below} (ite (= {a} {b}) {equal} {above}))", binary(less)))
    };
    let (bits, poison) = match op {
        Op::Add => wrapping("bvadd"),
        Op::Sub => wrapping("bvsub"),
        Op::Mul => wrapping("bvmul"),
        Op::And => plain(binary("bvand")),
        Op::Or => (binary("bvor"), flagged(flags, [(Traits::DISJOINT, differs(binary("bvand"), &zero))])),
        Op::Xor => plain(binary("bvxor")),
        Op::Shl => shift("bvshl", &[(Traits::NUW, "bvlshr"), (Traits::NSW, "bvashr")]),
        Op::Lshr => shift("bvlshr", &[(Traits::EXACT, "bvshl")]),
        Op::Ashr => shift("bvashr", &[(Traits::EXACT, "bvshl")]),
        Op::Udiv => divide("bvudiv", "bvurem"),
        Op::Sdiv => divide("bvsdiv", "bvsrem"),
        Op::Urem => plain(binary("bvurem")),
        Op::Srem => plain(binary("bvsrem")),
        Op::Eq => compare("="),
        Op::Ne => compare("distinct"),
        Op::Ult => compare("bvult"),
        Op::Ule => compare("bvule"),
        Op::Slt => compare("bvslt"),
        Op::Sle => compare("bvsle"),
        // A cast that resizes the other way has no flags.
        Op::Trunc if to < width => {
            let loses = |is_signed| differs(resize(&slice(a, 0, to), to, width, is_signed), a);
            (slice(a, 0, to), flagged(flags, [(Traits::NUW, loses(false)), (Traits::NSW, loses(true))]))
        }
        Op::Zext if to > width => {
            (resize(a, width, to, false), flagged(flags, [(Traits::NNEG, is_negative(a))]))
        }
        Op::Trunc | Op::Zext | Op::Sext => plain(resize(a, width, to, op == Op::Sext)),
        Op::PtrToInt | Op::Expect => plain(a.to_owned()),
        Op::Umin => choose("bvule"),
        Op::Umax => choose("bvuge"),
        Op::Smin => choose("bvsle"),
        Op::Smax => choose("bvsge"),
        Op::Abs => (format!("(ite {} (bvneg {a}) {a})", is_negative(a)), if_asked(&least)),
        Op::Ctpop => {
            let narrow = width.ilog2() + 1;
            let ones: Vec<_> = (0..width).map(|k| resize(&slice(a, k, 1), 1, narrow, false)).collect();
            plain(resize(&format!("(bvadd {} {})", number(0, narrow), ones.join(" ")), narrow, width, false))
        }
        Op::Ctlz => count_zeros((0..width).collect()),
        Op::Cttz => count_zeros((0..width).rev().collect()),
        Op::Bswap => reverse(8),
        Op::Bitreverse => reverse(1),
        Op::Fshl => funnel("bvshl", width),
        Op::Fshr => funnel("bvlshr", 0),
        Op::UaddSat => saturate("bvadd", false, &n(-1)),
        Op::UsubSat => saturate("bvsub", false, &zero),
        Op::SaddSat => saturate("bvadd", true, &signed_limit),
        Op::SsubSat => saturate("bvsub", true, &signed_limit),
        Op::UaddOverflow => report("bvadd", false),
        Op::UsubOverflow => report("bvsub", false),
        Op::UmulOverflow => report("bvmul", false),
        Op::SaddOverflow => report("bvadd", true),
        Op::SsubOverflow => report("bvsub", true),
        Op::SmulOverflow => report("bvmul", true),
        Op::Ucmp => order("bvult"),
        Op::Scmp => order("bvslt"),
        _ => panic!("semantics.rs gives `{op:?}` no meaning yet"),
    };
    Effect { bits, poison }
}
