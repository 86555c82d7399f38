//! Which functions call which, and how often each is used.

use std::ops::Range;

use lv_ir::{Definition, Function, Handle, NodeId, Op, Opcode, Origin, OriginId, SymbolTraits};
use rustc_hash::FxHashMap;

use super::search::Search;
use crate::Subject;

/// How often one function names another.
#[derive(Clone, Copy, Default)]
struct Reference {
    to: u32,
    uses: u32,
    /// Those of the uses that call it.
    calls: u32,
}

#[derive(Clone, Default)]
struct Vertex {
    /// Its uses that lie in no subject, such as those in tables.
    other_uses: u32,
    uses: u32,
    calls: u32,
    /// What it names, those that it calls first.
    references: Range<usize>,
}

/// A function is known by its index among the subjects.
#[derive(Default)]
pub struct CallGraph {
    indices: FxHashMap<Handle, u32>,
    vertices: Vec<Vertex>,
    references: Vec<Reference>,
    /// By leaf of the function that is being read.
    leaves: Vec<Reference>,
    /// The functions that have lost a use.
    suspects: Vec<u32>,
    search: Search,
}

impl CallGraph {
    /// Reads the subjects as they are now, and marks the dead ones.
    pub fn read(&mut self, subjects: &mut [Subject]) {
        if self.vertices.is_empty() {
            self.find_other_uses(subjects);
        }
        self.references.clear();
        for vertex in &mut self.vertices {
            *vertex = Vertex { other_uses: vertex.other_uses, uses: vertex.other_uses, ..Vertex::default() };
        }
        for (subject, f) in subjects.iter().zip(0..).filter(|(subject, _)| !subject.is_dead) {
            self.reread(f, &subject.definition);
        }
        self.suspects.extend(0..subjects.len() as u32);
        self.mark_dead(subjects);
    }

    /// The host counted the uses when it imported the functions, which may have been edited since.
    fn find_other_uses(&mut self, subjects: &[Subject]) {
        let headers = || subjects.iter().map(|subject| &subject.definition.header);
        self.indices.extend(headers().map(|header| header.handle).zip(0..));
        self.vertices.extend(headers().map(|header| Vertex { other_uses: header.uses, ..Vertex::default() }));
        for Subject { definition, .. } in subjects {
            let imported = if definition.is_edited() { &definition.imported } else { &definition.function };
            self.count_uses(imported, |n| &definition.cold.origins[OriginId(n.0)]);
            for reference in self.leaves.iter().filter(|leaf| leaf.to != u32::MAX) {
                let other_uses = &mut self.vertices[reference.to as usize].other_uses;
                *other_uses = other_uses.saturating_sub(reference.uses);
            }
        }
    }

    /// Fills `leaves`, or empties it if `function` names no subject.
    fn count_uses<'a>(&mut self, function: &Function, origin: impl Fn(NodeId) -> &'a Origin) {
        let first = function.instructions();
        self.leaves.clear();
        for leaf in (first..function.nodes.count()).map(NodeId) {
            let index = (function.nodes[leaf].op == Op::Foreign).then(|| self.index_of(origin(leaf)));
            self.leaves.push(Reference { to: index.flatten().unwrap_or(u32::MAX), uses: 0, calls: 0 });
        }
        if self.leaves.iter().all(|leaf| leaf.to == u32::MAX) {
            return self.leaves.clear();
        }
        for v in function.operands.iter() {
            if let Some(leaf) = self.leaves.get_mut(v.0.wrapping_sub(first) as usize) {
                leaf.uses += 1;
            }
        }
    }

    /// Takes note that function `f` is now `definition`.
    pub fn reread(&mut self, f: u32, definition: &Definition) {
        let Definition { function, cold, .. } = definition;
        self.forget_references(f);
        self.count_uses(function, |n| cold.origin(n));
        if self.leaves.is_empty() {
            return;
        }
        let (first, start) = (function.instructions(), self.references.len());
        for (_, callee) in calls_of(definition) {
            if let Some(leaf) = self.leaves.get_mut(callee.0.wrapping_sub(first) as usize) {
                leaf.calls += 1;
            }
        }
        let named = || self.leaves.iter().filter(|leaf| leaf.to != u32::MAX);
        self.references.extend(named().filter(|leaf| leaf.calls != 0));
        self.references.extend(named().filter(|leaf| leaf.calls == 0));
        for reference in named() {
            let vertex = &mut self.vertices[reference.to as usize];
            (vertex.uses, vertex.calls) = (vertex.uses + reference.uses, vertex.calls + reference.calls);
        }
        self.vertices[f as usize].references = start..self.references.len();
    }

    fn forget_references(&mut self, f: u32) {
        for reference in &self.references[std::mem::take(&mut self.vertices[f as usize].references)] {
            let vertex = &mut self.vertices[reference.to as usize];
            (vertex.uses, vertex.calls) = (vertex.uses - reference.uses, vertex.calls - reference.calls);
            self.suspects.push(reference.to);
        }
    }

    /// Marks the functions that have lost their last use. Their calls would hide that a callee has one left.
    pub fn mark_dead(&mut self, subjects: &mut [Subject]) {
        while let Some(f) = self.suspects.pop() {
            let Subject { definition: Definition { header, .. }, is_dead, .. } = &mut subjects[f as usize];
            if self.uses(f) == 0 && header.uses != 0 && header.traits.contains(SymbolTraits::DISCARDABLE) {
                *is_dead = true;
                self.forget_references(f);
            }
        }
    }

    /// The functions in layers. Each lies above its callees, except along one edge of each cycle, and those of
    /// one layer never call each other.
    pub fn levels(&mut self) -> Vec<Vec<u32>> {
        let (mut search, count) = (std::mem::take(&mut self.search), self.vertices.len() as u32);
        let callee = |f: u32, k: u32| {
            let references = &self.references[self.vertices[f as usize].references.clone()];
            references.get(k as usize).filter(|it| it.calls != 0).map(|it| it.to)
        };
        // So a cycle is cut at the call of the function through which it is entered.
        let roots = (0..count).filter(|&f| self.vertices[f as usize].calls == 0);
        search.run(count, roots.chain(0..count), callee);
        let (mut levels, mut heights) = (Vec::new(), vec![0; count as usize]);
        for &f in &search.postorder {
            let level = (0..).map_while(|k| callee(f, k)).map(|g| heights[g as usize]).max().unwrap_or(0);
            heights[f as usize] = level + 1;
            levels.resize(levels.len().max(level + 1), Vec::new());
            levels[level].push(f);
        }
        self.search = search;
        levels
    }

    /// The subject whose address has this `origin`.
    #[inline]
    pub fn index_of(&self, origin: &Origin) -> Option<u32> {
        (origin.opcode == Opcode::Function).then(|| self.indices.get(&origin.handle).copied()).flatten()
    }

    pub fn uses(&self, f: u32) -> u32 {
        self.vertices[f as usize].uses
    }

    /// Whether `f` names any subject.
    pub fn has_references(&self, f: u32) -> bool {
        !self.vertices[f as usize].references.is_empty()
    }

    /// Whether `f` reaches itself through direct calls, or might through a pointer.
    pub fn may_recurse(&self, f: u32) -> bool {
        let vertex = &self.vertices[f as usize];
        self.search.is_in_cycle(f) || vertex.uses > vertex.calls
    }
}

/// The calls and invokes of functions, each with its callee.
pub fn calls_of(definition: &Definition) -> impl Iterator<Item = (NodeId, NodeId)> {
    let Definition { function, cold, .. } = definition;
    (0..function.instructions()).map(NodeId).filter_map(|n| {
        let node = &function.nodes[n];
        (matches!(node.op, Op::Other | Op::Invoke) && cold.origin(n).opcode == Opcode::Call)
            .then(|| (n, function.operands[node.first + (node.count - 1)]))
    })
}
