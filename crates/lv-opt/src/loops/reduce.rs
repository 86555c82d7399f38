//! Strength reduction. An address that is linear in a counter becomes a base from the preheader, plus a variable
//! that steps by an addition, plus a constant. Addresses with one stride share their variable.

use lv_ir::{BlockId, Definition, EdgeId, Function, Node, NodeId, Op, Origin, SlotId, Type, Word};

use super::forest::only;
use super::sum::{Atom, Extension, Reader, Sum, Term};
use super::{LoopForest, LoopId, TightLoops, preheader};
use crate::editor::{Cursor, Editor, instruction};

/// The most variables that one loop gets. Each takes a register, and an addition on every trip.
const MOST_VARIABLES: usize = 6;

/// The most factors that one loop's addresses share.
const MOST_FACTORS: usize = 16;

/// What an addressing mode multiplies by at no cost.
const SCALES: [Word; 4] = [1, 2, 4, 8];

/// A PHI of the header that each trip changes by the same amount.
#[derive(Clone, Copy)]
struct Counter {
    start: NodeId,
    /// The `add` or the `sub` that gives its next value.
    next: NodeId,
    step: NodeId,
}

/// One loop with one entry and one latch.
#[derive(Clone, Copy)]
struct Site<'a> {
    function: &'a Function,
    forest: &'a LoopForest,
    l: LoopId,
    entry: EdgeId,
    back: EdgeId,
}

impl<'a> Site<'a> {
    fn of(function: &'a Function, forest: &'a LoopForest, l: LoopId) -> Option<Self> {
        let (entry, back) = (only(forest.entries(function, l))?, only(forest.back_edges(function, l))?);
        Some(Self { function, forest, l, entry, back })
    }

    /// What the PHI `value` is, if it is a counter even when it is extended.
    fn counter(&self, value: Atom) -> Option<Counter> {
        let function = self.function;
        let column = value.node - function.blocks[self.forest[self.l].header].first;
        let [start, next] =
            [self.entry, self.back].map(|e| function.operands[function.edges[e].row + column]);
        let node = &function.nodes[next];
        let step = match (node.op, function.operands_of(node)) {
            (Op::Add | Op::Sub, &[x, step]) if x == value.node => step,
            (Op::Add, &[step, x]) if x == value.node => step,
            _ => return None,
        };
        let is_fixed = !self.forest.contains(self.l, function.nodes[step].block);
        (is_fixed && value.extension.passes(node.traits)).then_some(Counter { start, next, step })
    }

    /// The address of `n` and its counter, if `n` is an access that gains.
    fn address(&self, n: NodeId, terms: &mut Vec<Term>) -> Option<(SlotId, Sum, Counter)> {
        let node = &self.function.nodes[n];
        let slot = matches!(node.op, Op::Load | Op::Store).then(|| node.first + (node.count - 1))?;
        let sum =
            Reader::new(self.function, self.forest, self.l, terms).read(self.function.operands[slot])?;
        let counter = self.counter(sum.stepping.value)?;
        Some((slot, sum, counter))
    }
}

/// A new PHI that equals `term`.
#[derive(Clone, Copy)]
struct Variable {
    term: Term,
    counter: Counter,
    phi: NodeId,
    step: NodeId,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Reducer {
    loops: TightLoops,
    terms: Vec<Term>,
    variables: Vec<Variable>,
    factors: Vec<(Atom, NodeId)>,
    preheaders: Vec<BlockId>,
}

impl Reducer {
    /// Simplifies the addresses in the loops of `definition`, and counts them.
    pub fn run(&mut self, editor: &mut Editor, definition: &mut Definition) -> u32 {
        let Self { loops, terms, variables, factors, preheaders } = self;
        let function = &definition.function;
        let mut gains =
            |site: Site| site.forest.instructions(function, site.l).any(|n| site.address(n, terms).is_some());
        if !loops.find(definition, |forest, l| Site::of(function, forest, l).is_some_and(&mut gains)) {
            return 0;
        }
        let Definition { function, cold, header, .. } = &mut *definition;
        let (forest, wide, mut count) = (&loops.forest, Type::integer(8 * header.pointer_bytes), 0);
        editor.open(function, cold);
        for site in loops.chosen.iter().filter_map(|&l| Site::of(function, forest, l)) {
            let preheader = preheader::reserve(editor, function, forest, site.l);
            preheaders.push(preheader);
            variables.clear();
            factors.clear();
            count += Reduction { editor, site, preheader, wide, variables, factors }.run(terms);
        }
        editor.widen_rows();
        for (&l, preheader) in loops.chosen.iter().zip(preheaders.drain(..)) {
            preheader::connect(editor, function, forest, l, preheader);
        }
        editor.close(definition);
        count
    }
}

/// The edits of one loop. Nothing that it makes has a flag, so nothing is poison that was not.
struct Reduction<'a> {
    editor: &'a mut Editor,
    site: Site<'a>,
    preheader: BlockId,
    /// The integer of the pointer's size.
    wide: Type,
    variables: &'a mut Vec<Variable>,
    factors: &'a mut Vec<(Atom, NodeId)>,
}

impl Reduction<'_> {
    fn run(mut self, terms: &mut Vec<Term>) -> u32 {
        let (site, mut last, mut count) = (self.site, NodeId(0), 0);
        for n in site.forest.instructions(site.function, site.l) {
            let Some((slot, sum, counter)) = site.address(n, terms) else { continue };
            if let Some(address) = self.rebuild(n, &sum, terms, counter) {
                self.editor.set_operand(slot, address);
                (last, count) = (n, count + 1);
            }
        }
        (0..self.variables.len()).for_each(|k| self.advance(self.variables[k], last));
        count
    }

    /// Makes the address of the access `n` anew.
    fn rebuild(&mut self, n: NodeId, sum: &Sum, terms: &[Term], counter: Counter) -> Option<NodeId> {
        let Term { coefficient, factor, .. } = sum.stepping;
        let scale = if factor == Atom::ONE && SCALES.contains(&coefficient) { coefficient } else { 1 };
        let constant = i32::try_from(sum.constant as i64).ok()?;
        let variable = self.variable(Term { coefficient: coefficient / scale, ..sum.stepping }, counter)?;
        let mut base = sum.base;
        for &term in terms.iter().filter(|term| term.coefficient != 0) {
            let bytes = self.product(term);
            base = add_gep(&mut self.in_preheader(), Op::Index, 1, &[base, bytes]);
        }
        let mut cursor = self.editor.before(self.site.function, n);
        let address = add_gep(&mut cursor, Op::Index, scale as u32, &[base, variable]);
        Some(if constant == 0 {
            address
        } else {
            add_gep(&mut cursor, Op::Offset, constant as u32, &[address])
        })
    }

    /// The PHI that equals `term`, unless there would be too many.
    fn variable(&mut self, term: Term, counter: Counter) -> Option<NodeId> {
        if is_plain(term) && term.value.extension == Extension::None {
            return Some(term.value.node);
        }
        if let Some(known) = self.variables.iter().find(|variable| variable.term == term) {
            return Some(known.phi);
        }
        if self.variables.len() == MOST_VARIABLES {
            return None;
        }
        let [start, step] = [counter.start, counter.step]
            .map(|node| self.product(Term { value: Atom { node, ..term.value }, ..term }));
        let phi = self.editor.add_phi(self.site.forest[self.site.l].header, self.wide, &[start, start]);
        self.variables.push(Variable { term, counter, phi, step });
        Some(phi)
    }

    /// Makes the addition that steps `variable`. That follows the `last` access, so that both values of the
    /// variable can have one register.
    fn advance(&mut self, variable: Variable, last: NodeId) {
        let (Variable { term, counter, phi, step }, function) = (variable, self.site.function);
        let (old, header) = (function.nodes[counter.next], self.site.forest[self.site.l].header);
        let test = test_of(function, function.edges[self.site.back].from);
        let is_late = counter.next < last;
        let mut cursor =
            if is_late { self.editor.before(function, test) } else { self.editor.behind(counter.next) };
        let next = cursor.make(old.op, self.wide, &[phi, step]);
        let narrow_next = is_plain(term).then(|| cursor.make(Op::Trunc, old.ty, &[next]));
        let place = function.incoming_of(&function.blocks[header]).iter().position(|&e| e == self.site.back);
        self.editor.set_operand(self.editor.function.nodes[phi].first + place.unwrap_or(0) as u32, next);

        // A counter that has a wide twin becomes the low bits of that.
        let Some(narrow_next) = narrow_next.filter(|_| self.editor.stays(term.value.node)) else { return };
        let block = &function.blocks[header];
        let narrow = self.editor.behind(block.first + (block.phis - 1)).make(Op::Trunc, old.ty, &[phi]);
        self.editor.replace(term.value.node, narrow);
        if !is_late {
            return self.editor.replace(counter.next, narrow_next);
        }
        for slot in lv_ir::span(function.nodes[test].first, function.nodes[test].count) {
            if function.operands[slot] == counter.next {
                self.editor.set_operand(slot, narrow_next);
            }
        }
    }

    fn in_preheader(&mut self) -> Cursor<'_> {
        self.editor.at_end(self.preheader, Origin::BLANK)
    }

    /// Computes `term`, whose value does not change, in the preheader.
    fn product(&mut self, term: Term) -> NodeId {
        let wide = self.wide;
        let mut product = self.editor.add_literal(wide, term.coefficient & wide.greatest());
        let factor = (term.factor != Atom::ONE).then(|| self.factor(term.factor));
        let value = (term.value != Atom::ONE).then(|| self.extended(term.value));
        for part in factor.into_iter().chain(value) {
            let is_one = self.editor.function.literal(product) == Some(1);
            product = if is_one { part } else { self.in_preheader().make(Op::Mul, wide, &[part, product]) };
        }
        product
    }

    /// One use of a factor becomes several, which must agree even if it is `undef`.
    fn factor(&mut self, atom: Atom) -> NodeId {
        if let Some(known) = self.factors.iter().rev().take(MOST_FACTORS).find(|known| known.0 == atom) {
            return known.1;
        }
        let (value, wide) = (self.extended(atom), self.wide);
        let frozen = self.in_preheader().make(Op::Freeze, wide, &[value]);
        self.factors.push((atom, frozen));
        frozen
    }

    fn extended(&mut self, Atom { node, extension }: Atom) -> NodeId {
        let wide = self.wide;
        match extension {
            Extension::None => node,
            Extension::Sign => self.in_preheader().make(Op::Sext, wide, &[node]),
            Extension::Zero => self.in_preheader().make(Op::Zext, wide, &[node]),
        }
    }
}

/// Whether `term` is only its value.
fn is_plain(term: Term) -> bool {
    term.coefficient == 1 && term.factor == Atom::ONE
}

/// The terminator of block `b`, or the comparison that it tests if that comes just before.
fn test_of(function: &Function, b: BlockId) -> NodeId {
    let block = &function.blocks[b];
    let is_tested = |&n: &NodeId| function.operands_of(function.terminator_of(b)) == [n];
    let last = block.body().next_back().filter(|&n| function.nodes[n].op.is_comparison());
    last.filter(is_tested).unwrap_or(block.terminator)
}

fn add_gep(cursor: &mut Cursor, op: Op, key: u32, operands: &[NodeId]) -> NodeId {
    let origin = Origin { immediate: 1, ..cursor.origin };
    cursor.add(Node { key, ..instruction(op, Type::POINTER, cursor.block) }, origin, operands)
}
