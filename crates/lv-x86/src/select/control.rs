//! The ends of blocks. Jumps and branches get their code once the blocks have their order.

use lv_codegen::host::Requests;
use lv_codegen::program::{Class, Habits, Role};
use lv_ir::{NodeId, Op};

use super::build::Source;
use super::memory::Address;
use super::values::Recipe;
use super::{Mark, Selector};
use crate::code::{Operand, Referent, Shape};
use crate::opcodes::*;
use crate::registers::Width;

/// The farthest that checked arithmetic is moved to the branch on its flag.
const MOST_SUNK: u32 = 16;

impl Selector<'_> {
    pub fn jump(&mut self, n: NodeId) {
        let (legal, first) = (self.legal, self.legal.blocks[self.legal.targets_of(self.block)[0].to].first);
        self.pseudo();
        for (&argument, _) in
            legal.operands(n).iter().zip(first.0..).filter(|it| legal.uses[NodeId(it.1)] != 0)
        {
            let value = self.value(argument);
            self.bind(value, Role::Argument);
        }
    }

    pub fn branch(&mut self, n: NodeId) {
        let tested = self.legal.operand(n, 0);
        let (flag, holds) = self.unnegated(tested);
        self.out.conditions[self.block] =
            match self.checked_behind(flag).filter(|_| self.legal.uses[tested] == 1) {
                Some(whole) => {
                    self.scratch.marks[whole] = Mark::Done;
                    self.source = self.legal.sources[whole];
                    self.checked(whole).when(holds)
                }
                None => self.condition(tested),
            };
        self.pseudo().habits(Habits::READS_FLAGS);
    }

    /// The checked arithmetic that gives `flag`, if nothing before the branch at hand needs it.
    fn checked_behind(&self, flag: NodeId) -> Option<NodeId> {
        let (legal, node) = (self.legal, self.legal.node(flag));
        let is_near = node.op == Op::Extract && node.block == self.block && self.at - flag <= MOST_SUNK;
        let whole =
            is_near.then(|| legal.operand(flag, 0)).filter(|&it| legal.node(it).op.reports_overflow())?;
        let is_unused = (flag.0 + 1..self.at.0).all(|n| !legal.operands(NodeId(n)).contains(&(whole + 1)));
        (is_unused
            && legal.uses[flag] == 1
            && self.scratch.values[flag].is_none()
            && self.unnegated_alone(flag))
        .then_some(whole)
    }

    /// Whether only the branch at hand uses the negations between it and `flag`.
    fn unnegated_alone(&self, flag: NodeId) -> bool {
        let inner = |&n: &NodeId| (n != flag).then(|| self.legal.operand(n, 0));
        std::iter::successors(Some(self.legal.operand(self.at, 0)), inner).all(|n| self.legal.uses[n] == 1)
    }

    pub fn switch(&mut self, n: NodeId) {
        let (table, index) =
            (Operand::plain(Referent::Table, self.legal.node(n).key.into()), self.operand_value(n, 0));
        let jump = JUMP_INDIRECT.plus(self.legal.requests.contains(Requests::MARKS_TARGETS).into());
        if !self.order.target.is_position_independent {
            let entry =
                Address { index, ..Address::fixed(Operand { shape: Shape::Memory, scale: 8, ..table }) };
            self.add(jump.in_memory()).memory(entry);
            return;
        }
        let (start, distance, target) = (
            self.made(Recipe::Address(table.relative())),
            self.fresh(Class::Integer),
            self.fresh(Class::Integer),
        );
        let mut entry = Address { index, ..Address::behind(start, 0) };
        entry.rest.scale = 4;
        self.add(SIGN_EXTEND.plus(4).at(Width::Long).in_memory()).result(distance, Width::Quad).memory(entry);
        self.add(ARITHMETIC.at(Width::Quad)).changes(target, distance, Width::Quad).read(start, Width::Quad);
        self.add(jump).read(target, Width::Quad);
    }

    pub fn computed_goto(&mut self, n: NodeId) {
        let target: Source = self.source(self.legal.operand(n, 0), Width::Quad);
        self.add(JUMP_INDIRECT).either(target, Width::Quad);
    }
}
