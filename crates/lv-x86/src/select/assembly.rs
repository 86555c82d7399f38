//! Inline assembly whose operands are registers, memory or numbers.

use lv_codegen::program::{Class, Register, Role};
use lv_codegen::{Result, refuse};
use lv_ir::NodeId;
use smallvec::SmallVec;

use super::Selector;
use super::memory::Address;
use super::values::class_of;
use crate::code::{Operand, Shape};
use crate::opcodes::ASSEMBLY;
use crate::registers::{self, RegisterName, Width, XMM0};

/// Its operands' numbers must fit a pending register's name.
const MOST_OPERANDS: usize = 64;
/// What assembly may change without our caring.
const UNWATCHED: [&str; 5] = ["memory", "cc", "flags", "dirflag", "fpsr"];

fn lacking<T>() -> Result<T> {
    refuse("assembly with a constraint that we lack")
}

impl Selector<'_> {
    pub fn assembly(&mut self, n: NodeId, constraints: &str) -> Result<()> {
        let legal = self.legal;
        let (mut results, mut arguments) = (legal.results(n), legal.operands(n).iter().copied());
        let constraints: SmallVec<[&str; 8]> = constraints.split_terminator(',').collect();
        if constraints.len() > MOST_OPERANDS || constraints.iter().any(|it| it.contains('|')) {
            return lacking();
        }
        // By constraint: the role of an input that is tied to it.
        let mut ties = SmallVec::<[Option<(Role, Class)>; 8]>::new();
        self.add(ASSEMBLY);
        for (k, constraint) in constraints.iter().enumerate() {
            let codes = constraint.trim_start_matches(['=', '~', '&', '*', '%']);
            let (marks, mut tie) = (&constraint[..constraint.len() - codes.len()], None);
            if marks.contains('~') {
                self.clobber(codes)?;
            } else if marks.contains('=') && !marks.contains('*') {
                let result = results.next().map_or_else(lacking, Ok)?;
                let (class, is_tied) = (
                    class_of(legal.type_of(result)),
                    constraints.iter().any(|it| it.trim_start_matches('%').parse() == Ok(k)),
                );
                let (role, input) = match self.register_for(codes, class)? {
                    Some(register) => (Role::FixedResult(register), Role::Fixed(register)),
                    None if is_tied || marks.contains('&') => {
                        (Role::EarlyResult, Role::Tied(self.bound() as u8))
                    }
                    None => (Role::Result, Role::Use),
                };
                tie = Some((input, class));
                self.register_operand(result, role);
            } else {
                let argument = arguments.next().map_or_else(lacking, Ok)?;
                self.input(argument, codes, marks.contains('*'), &ties)?;
            }
            ties.push(tie);
        }
        if results.next().is_some() { lacking() } else { Ok(()) }
    }

    /// How many operands the allocator knows of so far.
    fn bound(&self) -> u32 {
        self.out.program.instructions.last().map_or(0, |it| it.count)
    }

    fn input(
        &mut self,
        n: NodeId,
        codes: &str,
        is_indirect: bool,
        ties: &[Option<(Role, Class)>],
    ) -> Result<()> {
        let (class, has) = (class_of(self.legal.type_of(n)), |any: &str| {
            !codes.contains(['{', '^']) && codes.contains(|it| any.contains(it))
        });
        if is_indirect {
            let address = if has("m") { Address::behind(self.value(n), 0) } else { return lacking() };
            self.memory(address);
        } else if let Ok(output) = codes.parse::<usize>() {
            let role = ties
                .get(output)
                .copied()
                .flatten()
                .filter(|it| it.1 == class)
                .map_or_else(lacking, |it| Ok(it.0))?;
            self.register_operand(n, role);
        } else if let Some(number) = self.immediate(n).filter(|_| has("in")) {
            self.number(number);
        } else if has("inX") && self.legal.node(n).op.is_leaf() {
            // LLVM would put such a constant into the text itself.
            return lacking();
        } else {
            let role = self.register_for(codes, class)?.map_or(Role::Use, Role::Fixed);
            self.register_operand(n, role);
        }
        Ok(())
    }

    fn register_operand(&mut self, n: NodeId, role: Role) {
        let value = self.value(n);
        self.with(value, role, Width::of(self.legal.type_of(n)));
        if let Role::Fixed(register) | Role::FixedResult(register) = role {
            self.clobbers(1 << register);
        }
    }

    /// The register that `codes` name for a value of `class`, or `None` if any will do.
    fn register_for(&self, codes: &str, class: Class) -> Result<Option<Register>> {
        if codes.contains(['{', '^']) {
            let register = self.named_register(codes)?;
            return if (register < XMM0) == (class == Class::Integer) {
                Ok(Some(register))
            } else {
                lacking()
            };
        }
        let letters: &[char] = if class == Class::Integer { &['r', 'q'] } else { &['x', 'v'] };
        if codes.contains(letters) { Ok(None) } else { lacking() }
    }

    /// One that is ours to give, named in braces.
    fn named_register(&self, codes: &str) -> Result<Register> {
        let register = codes.strip_prefix('{').and_then(|it| it.strip_suffix('}')).and_then(registers::named);
        register
            .filter(|&it| (self.machine.integers | self.machine.vectors) >> it & 1 != 0)
            .map_or_else(lacking, Ok)
    }

    fn clobber(&mut self, codes: &str) -> Result<()> {
        if !UNWATCHED.contains(&codes.trim_matches(['{', '}'])) {
            let register = self.named_register(codes)?;
            self.clobbers(1 << register)
                .operand(Operand::named(Shape::Clobbered, RegisterName::of(register, Width::Quad)));
        }
        Ok(())
    }
}
