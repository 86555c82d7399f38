//! Infers what a call of a function can do, and tells its calls.

use lv_ir::{Call, CallTraits, Definition, Effects, Header, Node, Op, Passing, SymbolTraits, Traits, Type};

use super::usage::{Bases, ELSEWHERE, PRIVATE, Usage};

/// The effects of `definition`, unless they take too long to find.
pub fn infer(usage: &mut Usage, definition: &Definition) -> Option<Effects> {
    if !usage.find(definition) {
        return None;
    }
    // A pointer from elsewhere may be based on a parameter that was captured.
    let access = |bases: Bases, on_arguments: CallTraits, on_other: CallTraits| match bases & !PRIVATE {
        0 => CallTraits::empty(),
        bases if bases & ELSEWHERE == 0 => on_arguments,
        _ => on_arguments | on_other,
    };
    let mut traits = usage.traits
        | access(usage.read, CallTraits::READS_ARGUMENTS, CallTraits::READS_OTHER)
        | access(usage.written, CallTraits::WRITES_ARGUMENTS, CallTraits::WRITES_OTHER);
    if definition.header.traits.contains(SymbolTraits::MUST_PROGRESS)
        && !traits.intersects(CallTraits::WRITES)
    {
        traits -= CallTraits::MAY_NOT_RETURN;
    }
    let parameters = (1u64 << definition.parameters.len().min(32)) - 1;
    let uncaptured = (parameters & !usage.captured) as u32;
    let unwritten = uncaptured & !usage.written as u32;
    let passing = (0..8).filter(|k| uncaptured >> k & 1 != 0).fold(0, |all, k| {
        let mut own = Passing::UNSHOWN | Passing::UNESCAPED;
        own.set(Passing::UNWRITTEN, unwritten >> k & 1 != 0);
        all | own.0 << (4 * k)
    });
    Some(Effects { traits, passing, uncaptured, unwritten })
}

/// Gives `node` the traits and the key that follow from `call`, in a function with this `header`. `key` is asked
/// for the key of one that may merge.
pub fn describe(node: &mut Node, call: &Call, header: &Header, key: impl FnOnce() -> Option<u32>) {
    // A coroutine may resume on another thread, where a call that reads no memory answers differently.
    let may_merge = node.ty != Type::VOID && !header.traits.contains(SymbolTraits::COROUTINE);
    node.traits = match node.op {
        Op::Invoke => call.invoke_traits(header.traits.contains(SymbolTraits::CATCHES_FAULTS)),
        _ => call.traits(may_merge),
    };
    if node.traits.contains(Traits::MERGEABLE) {
        match key() {
            Some(key) => return node.key = key,
            None => node.traits = call.traits(false),
        }
    }
    node.key = if node.traits.contains(Traits::DESCRIBED) { call.effects.passing } else { 0 };
}
