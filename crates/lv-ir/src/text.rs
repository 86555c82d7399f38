//! Definitions as text, which prints and parses, and plans as text, which only prints.
//!
//! ```
//! let definition: lv_ir::Definition = "
//!     function twice [local, uses 1]
//!     type0 = aggregate 0: i32, 8: ptr [size 16]
//!     x: i32 = argument [high 9]
//!     g: ptr = global
//!     entry:
//!       small: i1 = ult x, 5
//!       branch small -> more, join(0)
//!     more: sum: i32 = add x, x [nsw]; jump -> join(sum)
//!     join(result: i32):
//!       debug value result [variable 7]
//!       store i8 1, g [bytes 1]
//!       exit.return result"
//!     .parse()?;
//! assert_eq!(definition.verify(), Ok(()));
//! assert!(definition.to_string().contains("v2: i32 = add v9, v9 [nsw]"));
//! # Ok::<(), lv_ir::text::ParseError>(())
//! ```
//!
//! - A statement ends at a `;` or with its line. Types, keys and named values come before the first block, and
//!   the blocks stand in the order that a [`Function`](crate::Function) has them.
//! - An operation is an [`Op`], and then an [`Opcode`] unless that is the usual one.
//! - A constant has the type of the instruction, of the value that it is compared with, or of the PHI that it
//!   feeds. Any other type stands before it.
//! - Brackets hold what differs from the usual: a flag, `no` and a flag, or a name and a number.
//! - A handle is a number, or the [`handle`] of a name. So `f: ptr = foreign.function` means `function f`.
//!
//! The text holds what a function is, and not how edits made it so: no frames, merges, scopes, marks or ghosts.

mod parse;
mod plan;
mod print;

use std::fmt::{Debug, Display};
use std::str::FromStr;

use bitflags::Flags;
use bytemuck::{CheckedBitPattern, NoUninit};

pub use parse::{ParseError, parse_module, parse_with_names};

use crate::{
    Call, CallTraits, Detail, FunctionTraits, Handle, Header, Layout, Node, Op, Opcode, Origin, Parameter,
    Record, SymbolTraits, Type, Word,
};

/// The handle that `name` stands for.
pub fn handle(name: &str) -> Handle {
    name.parse().unwrap_or_else(|_| (crc32fast::hash(name.as_bytes()) | 1 << 31) as Handle)
}

/// `UaddSat` as `uadd_sat`.
fn snake_case(name: impl Debug) -> String {
    let mut text = String::new();
    for letter in format!("{name:?}").chars() {
        text.extend((letter.is_uppercase() && !text.is_empty()).then_some('_'));
        text.push(letter.to_ascii_lowercase());
    }
    text
}

/// The variant of an enum whose name in snake case is `word`.
fn variant<T: CheckedBitPattern<Bits: From<u8> + NoUninit> + Debug>(word: &str) -> Option<T> {
    let all = (0..=u8::MAX).map_while(|number| bytemuck::checked::try_cast(T::Bits::from(number)).ok());
    all.into_iter().find(|&variant: &T| snake_case(variant) == word)
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn usual_opcode(op: Op) -> Opcode {
    if op == Op::Argument { Opcode::Parameter } else { Opcode::Plain }
}

/// The type of a constant operand of `node` that does not say. `first` is that of a named operand before it.
fn implied_type(node: &Node, first: Option<Type>) -> Type {
    if node.op.is_comparison() { first.unwrap_or(Type::VOID) } else { node.ty }
}

/// All that a definition has about one node.
#[derive(Clone, Copy)]
struct Entry {
    node: Node,
    detail: Detail,
    origin: Origin,
    call: Call,
    parameter: Parameter,
}

/// What stands in brackets. One description of a record serves to write its notes and to read them.
#[derive(Default)]
struct Notes {
    /// Those written so far, or those not yet read.
    list: Vec<String>,
    reads: bool,
}

impl Notes {
    fn take<T>(&mut self, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (k, value) = self.list.iter().enumerate().find_map(|(k, note)| Some((k, read(note)?)))?;
        self.list.remove(k);
        Some(value)
    }

    fn value<T: Display + FromStr + PartialEq>(&mut self, name: &str, place: &mut T, usual: T) {
        if self.reads {
            *place =
                self.take(|note| note.strip_prefix(name)?.strip_prefix(' ')?.parse().ok()).unwrap_or(usual);
        } else if *place != usual {
            self.list.push(format!("{name} {place}"));
        }
    }

    fn flags<F: Flags + Copy>(&mut self, prefix: &str, place: &mut F, usual: F) {
        for flag in F::FLAGS {
            let (value, is_usual) = (*flag.value(), usual.contains(*flag.value()));
            let note =
                || format!("{}{prefix}{}", if is_usual { "no " } else { "" }, flag.name().to_lowercase());
            if self.reads {
                let differs = self.take(|given| (given == note()).then_some(())).is_some();
                place.set(value, is_usual != differs);
            } else if place.contains(value) != is_usual {
                self.list.push(note());
            }
        }
    }

    fn header(&mut self, header: &mut Header, traits: &mut FunctionTraits) {
        let has_loops = *traits & FunctionTraits::HAS_LOOPS;
        self.flags("", traits, has_loops);
        self.flags("", &mut header.traits, SymbolTraits::empty());
        self.value("uses", &mut header.uses, 0);
        self.value("type", &mut header.function_type, 0);
        self.value("attributes", &mut header.attributes, 0);
        self.value("personality", &mut header.personality, 0);
        self.value("alias_root", &mut header.alias_root, 0);
        self.value("convention", &mut header.convention, 0);
        self.value(
            "callee_frame_bytes",
            &mut header.most_callee_frame_bytes,
            Header::detached().most_callee_frame_bytes,
        );
        self.value("pointer_bytes", &mut header.pointer_bytes, Header::detached().pointer_bytes);
    }

    fn layout(&mut self, layout: &mut Layout, ty: Type) {
        self.value("size", &mut layout.size, 0);
        self.value("handle", &mut layout.handle, handle(&ty.to_string()));
    }

    fn record(&mut self, record: &mut Record) {
        self.value("variable", &mut record.handle, 0);
        self.value("offset", &mut record.piece.offset, 0);
        self.value("size", &mut record.piece.size, 0);
    }

    fn call(&mut self, call: &mut Call) {
        self.flags("call_", &mut call.effects.traits, CallTraits::EFFECTS);
        self.value("passing", &mut call.effects.passing, 0);
        self.value("uncaptured", &mut call.effects.uncaptured, 0);
        self.value("unwritten", &mut call.effects.unwritten, 0);
        self.value("by_value", &mut call.by_value, 0);
        self.value("type", &mut call.function_type, 0);
        self.value("attributes", &mut call.attributes, 0);
        self.value("convention", &mut call.convention, 0);
    }

    /// So many `arguments` are named before it, and if it is a symbol it is usually `symbol`.
    fn entry(&mut self, entry: &mut Entry, arguments: u32, symbol: Handle) {
        let Entry { node, detail, origin, call, parameter } = entry;
        let mut usual = Node::plain(node.op, node.ty).traits;
        if origin.opcode.is_call() {
            self.call(call);
            usual = if node.op == Op::Invoke { call.invoke_traits(false) } else { call.traits(false) };
        } else if node.op == Op::Argument {
            self.value("number", &mut origin.immediate, arguments);
            self.value("bytes", &mut parameter.bytes, 0);
            self.value("by_value", &mut parameter.is_by_value, false);
            self.value("copy_align", &mut parameter.alignment, 0);
        } else {
            self.value(if node.op == Op::Alloca { "bytes" } else { "immediate" }, &mut origin.immediate, 0);
        }
        self.flags("", &mut node.traits, usual);
        let name = match node.op {
            Op::Offset => "offset",
            Op::Index => "stride",
            Op::Load | Op::Store => "bytes",
            Op::Extract | Op::Insert => "field",
            _ => "key",
        };
        let mut key = node.key.cast_signed();
        self.value(name, &mut key, 0);
        node.key = key.cast_unsigned();
        self.value("low", &mut detail.low, 0);
        self.value("high", &mut detail.high, Word::MAX);
        self.value("class", &mut detail.class.0, 0);
        self.value("align", &mut origin.alignment, 0);
        self.value("source_align", &mut origin.source_alignment, 0);
        let zeros = if node.op == Op::Alloca { origin.alignment.into() } else { 0 };
        self.value("low_zeros", &mut detail.alignment, zeros);
        if matches!(node.op, Op::Global | Op::Foreign | Op::WideLiteral) {
            self.value("symbol", &mut origin.handle, symbol);
        }
    }
}
