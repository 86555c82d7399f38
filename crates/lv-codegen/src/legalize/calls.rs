//! Calls, the function's own entry, and its returns.

use std::ffi::CStr;

use lv_ir::{CallTraits, NodeId, Op, Opcode, Type};
use smallvec::{SmallVec, smallvec};

use super::integers::Integer;
use super::intrinsics::Intrinsic;
use super::shapes::{Kind, Piece};
use super::{Legalizer, Parts};
use crate::host::{Convention, Extension, Name, Passing, Reach, Requests, Signature, Site, Symbol, Tail};
use crate::legal::{BYTE, Call, Leaf, Slot, Special, WORD};
use crate::{Result, refuse};

type Operands = SmallVec<[NodeId; 8]>;

impl Legalizer<'_> {
    pub fn enter(&mut self, is_variadic: bool) -> Result<()> {
        let (call, signature) =
            (self.add_call(Call { is_variadic, ..Call::default() }), self.signature.clone());
        let mut pieces = SmallVec::<[_; 8]>::new();
        for (k, &ty) in self.parameter_types.iter().enumerate() {
            let convention = signature.parameters.get(k).copied().unwrap_or_default();
            self.scratch.parameters.push(self.scratch.parts.end() + pieces.len() as u32);
            for piece in self.pieces(ty)? {
                self.add_passing(ty, piece, convention)?;
                pieces.push((piece, convention));
            }
        }
        let returned = self.pieces(self.result_type)?;
        self.out.returned.extend(returned.iter().map(|piece| piece.kind.container()));
        let entry = self.act(Special::Entry(call), Type::VOID, &[]);
        let parts = self.receive(entry, pieces.iter().map(|it| (it.0, it.1.extension)));
        self.scratch.parts.extend_from_slice(&parts);
        let pointer = pieces.iter().position(|it| it.1.passing == Passing::ResultPointer);
        self.result_pointer = pointer.map_or(NodeId::NONE, |k| parts[k]);
        if self.out.requests.contains(Requests::PROTECTS_STACK) {
            self.guard = self.add_slot(Slot { size: 8, alignment: 3, protection: 0, is_guard: true });
            let guard = self.act(Special::StackGuard, WORD, &[]);
            self.store(guard, self.guard, 0);
        }
        Ok(())
    }

    fn add_call(&mut self, call: Call) -> u32 {
        self.out.calls.add(Call { first_passing: self.out.passings.end(), ..call })
    }

    fn add_passing(&mut self, whole: Type, piece: Piece, convention: Convention) -> Result<()> {
        let passing = match (piece.kind, piece.higher) {
            (Kind::Mask(_), _) => return refuse("a vector of conditions that is passed"),
            (_, 1) if self.kind(whole)? == Kind::Integer(128) => Passing::LowHalf,
            _ => convention.passing,
        };
        self.out.passings.push(passing);
        Ok(())
    }

    /// The results of `whole`. A condition comes as a byte, of which only an extension makes all bits known.
    fn receive(&mut self, whole: NodeId, pieces: impl Iterator<Item = (Piece, Extension)> + Clone) -> Parts {
        let is_rough =
            |(piece, extension): (Piece, _)| piece.kind == Kind::Integer(1) && extension != Extension::Zero;
        let mut parts: Parts = pieces
            .clone()
            .map(|it| self.result(whole, if is_rough(it) { BYTE } else { it.0.kind.container() }))
            .collect();
        for (part, _) in parts.iter_mut().zip(pieces).filter(|it| is_rough(it.1)) {
            *part = self.low_bit(*part);
        }
        parts
    }

    /// Adds the parts of `v` to `operands`, each extended to at least so many `bits` if its attributes ask.
    fn send(&mut self, v: NodeId, extension: Extension, least: u32, operands: &mut Operands) -> Result<()> {
        let first = operands.len();
        operands.extend(self.parts(v)?);
        if extension != Extension::None
            && let Kind::Integer(bits) = self.kind(self.node(v).ty)?
        {
            if bits > 128 {
                return refuse("an integer of over 128 bits that is extended");
            }
            let value = Integer::from_parts(&operands[first..], bits);
            operands.truncate(first);
            operands
                .extend(self.resize(value, value.native_bits(least), extension == Extension::Sign).parts());
        }
        Ok(())
    }

    pub fn call(&mut self, n: NodeId) -> Result<Parts> {
        let (node, cold) = (self.node(n), &self.definition.cold);
        let (&callee, arguments) = self.operands(n).split_last().expect("a call has a callee");
        let (site, facts) = (self.host.site(self.source)?, cold.call(n).expect("it is a call"));
        if cold.origin(n).opcode == Opcode::Assembly {
            return self.assembly(n, callee, arguments);
        }
        if let Some(differences) = self.compare_inline(n, callee, &site.signature)? {
            return Ok(smallvec![differences]);
        }
        let call = self.add_call(Call {
            first_passing: 0,
            is_variadic: site.is_variadic,
            is_mandatory: site.tail == Tail::Must,
            returns_twice: facts.has(CallTraits::RETURNS_TWICE),
            is_invoke: node.op == Op::Invoke,
        });
        let mut operands: Operands = smallvec![self.pointer(callee)?];
        for (k, &argument) in arguments.iter().enumerate() {
            let convention = site.signature.parameters.get(k).copied().unwrap_or_default();
            for piece in self.pieces(self.node(argument).ty)? {
                self.add_passing(self.node(argument).ty, piece, convention)?;
            }
            self.send(argument, convention.extension, 32, &mut operands)?;
        }
        self.block().is_cold |= facts.has(CallTraits::COLD);
        let results = self.pieces(node.ty)?;
        if results.iter().any(|piece| matches!(piece.kind, Kind::Mask(_))) {
            return refuse("a vector of conditions that is passed");
        }
        let is_last = self.is_tail_call(n, &site, call, &operands)?;
        // An exception may leave the function by a call that never returns.
        if is_last || facts.effects.traits.contains(CallTraits::NO_RETURN | CallTraits::UNWINDS) {
            self.check_guard();
        }
        if is_last {
            // Its results tell the target where they lie, in case it needs an ordinary call after all.
            let undefined = results.iter().map(|piece| self.make(Op::Undef, piece.kind.container(), &[]));
            let returned: Parts = undefined.collect();
            let count = self.literal(WORD, operands.len() as u64);
            operands.extend(returned.into_iter().chain([count]));
            self.exit(Special::TailCall(call), &operands, &[]);
            return Ok(Parts::new());
        }
        let whole = self.act(Special::Call(call), Type::VOID, &operands);
        Ok(self.receive(whole, results.iter().map(|&piece| (piece, site.signature.extension))))
    }

    /// A short `bcmp`, or a `memcmp` of which only the next instruction asks whether it is zero.
    fn compare_inline(&mut self, n: NodeId, callee: NodeId, signature: &Signature) -> Result<Option<NodeId>> {
        let origin = self.definition.cold.origin(callee);
        let is_candidate = self.node(n).count == 4
            && self.node(n).op == Op::Other
            && origin.opcode == Opcode::Function
            && !signature.is_not_builtin
            && !self.out.requests.contains(Requests::NO_BUILTINS);
        let is_only_tested = || {
            self.scratch.uses[n] == 1
                && self.node(n + 1).op.is_equality()
                && matches!(*self.operands(n + 1), [it, zero] if it == n && self.definition.function.literal(zero) == Some(0))
        };
        let is_only_tested = is_candidate && is_only_tested();
        match if is_candidate { self.host.intrinsic(origin.handle)? } else { None } {
            Some(Intrinsic::Differs) => self.differences(n),
            Some(Intrinsic::Compares) if is_only_tested => self.differences(n),
            _ => Ok(None),
        }
    }

    /// Whether the call `n` may end the function: nothing but a return of its value follows.
    fn is_tail_call(&mut self, n: NodeId, site: &Site, call: u32, operands: &[NodeId]) -> Result<bool> {
        match site.tail {
            Tail::Must if site.is_variadic => return refuse("a tail call that passes on variable arguments"),
            Tail::Must => return Ok(true),
            Tail::May if !self.out.requests.contains(Requests::NO_TAIL_CALLS) && !self.out.returns_twice => {}
            _ => return Ok(false),
        }
        let (function, cold) = (&self.definition.function, &self.definition.cold);
        let is_idle = |n: NodeId| {
            matches!(self.node(n).op, Op::Lifetime | Op::Assume)
                || cold.origin(n).opcode == Opcode::ScopeDeclaration
        };
        let (mut block, mut value) = (&function.blocks[self.node(n).block], n);
        if !(n.0 + 1..block.terminator.0).map(NodeId).all(is_idle) {
            return Ok(false);
        }
        if let (Op::Jump, [edge]) = (self.node(block.terminator).op, function.edges_of(block)) {
            block = &function.blocks[edge.to];
            value = function.row_of(edge).iter().position(|&v| v == n).map_or(n, |k| block.first + k as u32);
            if !block.body().skip(block.phis as usize).all(is_idle)
                || block.traits.contains(lv_ir::BlockTraits::ADDRESS_TAKEN)
            {
                return Ok(false);
            }
        }
        let returned = self.operands(block.terminator).first();
        let passings = self.out.passings.run(self.out.calls[call].first_passing, operands.len() as u32 - 1);
        let passed = passings.iter().position(|&it| it == Passing::ResultPointer).map(|k| operands[k + 1]);
        Ok(cold.origin(block.terminator).opcode == Opcode::Return
            && returned.is_none_or(|&returned| returned == value)
            && [Extension::None, site.signature.extension].contains(&self.signature.extension)
            && (self.result_pointer.is_none() || passed == Some(self.result_pointer))
            && (self.node(n).ty != Type::VOID || returned.is_none()))
    }

    pub fn call_library(&mut self, name: &'static CStr, arguments: &[NodeId], results: &[Type]) -> Parts {
        let reach = if self.out.requests.contains(Requests::NO_STUBS) { Reach::Table } else { Reach::Lazy };
        let callee = self.leaf(Leaf::Symbol(Symbol { name: Name::Library(name), reach, offset: 0 }), WORD);
        let (call, mut operands): (_, Operands) = (self.add_call(Call::default()), smallvec![callee]);
        operands.extend_from_slice(arguments);
        self.out.passings.extend(arguments.iter().map(|_| Passing::Plain));
        let whole = self.act(Special::Call(call), Type::VOID, &operands);
        results.iter().map(|&ty| self.result(whole, ty)).collect()
    }

    fn assembly(&mut self, n: NodeId, callee: NodeId, arguments: &[NodeId]) -> Result<Parts> {
        let constraints = self.host.constraints(self.definition.cold.origin(callee).handle)?;
        let (mut operands, results) = (Operands::new(), self.pieces(self.node(n).ty)?);
        for &argument in arguments {
            operands.extend(self.parts(argument)?);
        }
        let is_odd = |piece: &Piece| piece.higher != 0 || matches!(piece.kind, Kind::Mask(_));
        if operands.len() != arguments.len() || results.iter().any(is_odd) {
            return refuse("assembly with an operand that takes several registers");
        }
        let number = self.out.constraints.add(constraints);
        let whole = self.act(Special::Assembly(number), Type::VOID, &operands);
        Ok(self.receive(whole, results.iter().map(|&piece| (piece, Extension::None))))
    }

    pub fn leave(&mut self, n: NodeId) -> Result<()> {
        let mut operands = Operands::new();
        operands.extend(self.result_pointer.is_some().then_some(self.result_pointer));
        if let Some(&value) = self.operands(n).first() {
            if self.pieces(self.node(value).ty)?.iter().any(|piece| matches!(piece.kind, Kind::Mask(_))) {
                return refuse("a vector of conditions that is passed");
            }
            // A condition fills its byte as it is.
            let is_ready = self.node(value).ty == Type::BOOL && self.signature.extension == Extension::Zero;
            self.send(
                value,
                if is_ready { Extension::None } else { self.signature.extension },
                8,
                &mut operands,
            )?;
        }
        self.check_guard();
        self.exit(Special::Return, &operands, &[]);
        Ok(())
    }

    fn check_guard(&mut self) {
        if self.guard.is_none() {
            return;
        }
        let (guard, kept) = (self.act(Special::StackGuard, WORD, &[]), self.load(WORD, self.guard, 0, true));
        let (is_intact, onward) = (self.binary(Op::Eq, guard, kept), self.label());
        self.leave_if(is_intact, (onward, 1.0), 1.0);
        self.call_library(c"__stack_chk_fail", &[], &[]);
        self.stop(true);
        self.place(onward, &[]);
    }
}
