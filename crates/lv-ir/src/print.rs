//! Functions and plans as text.

use std::fmt::{self, Debug, Display, Formatter};

use crate::{
    Access, BlockEdit, BlockId, Bound, Detail, Edge, EdgeEdit, Fate, FlowStep, Function, Node, NodeEdit,
    NodeId, Op, Place, Plan, Rewrite, Select, Thread, Traits, Type, UseEdit, Word, span,
};

/// `UaddSat` as `uadd_sat`.
fn snake_case(name: impl Debug) -> String {
    let mut text = String::new();
    for letter in format!("{name:?}").chars() {
        text.extend((letter.is_uppercase() && !text.is_empty()).then_some('_'));
        text.push(letter.to_ascii_lowercase());
    }
    text
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&snake_case(self))
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::VOID => f.write_str("void"),
            Self::POINTER => f.write_str("ptr"),
            _ if self.is_integer() => write!(f, "i{}", self.width()),
            _ => write!(f, "type{}", self.0 - Self::FIRST_OTHER.0),
        }
    }
}

/// A literal, with its sign unless it is a truth value.
fn signed(bits: Word, ty: Type) -> i64 {
    let spare = if ty == Type::BOOL { 0 } else { Word::BITS - ty.width() };
    (bits << spare) as i64 >> spare
}

impl Function {
    fn value_text(&self, v: NodeId) -> String {
        match self.nodes.get(v.0 as usize) {
            Some(Node { op: Op::Literal, ty: Type::POINTER, .. }) => "null".to_owned(),
            Some(node) if node.op == Op::Literal => {
                signed(self.details[node.detail].low, node.ty).to_string()
            }
            Some(node) if matches!(node.op, Op::Undef | Op::Poison) => node.op.to_string(),
            _ => v.to_string(),
        }
    }

    fn values_text(&self, values: &[NodeId]) -> String {
        list(values.iter().map(|&v| self.value_text(v)))
    }

    fn edge_text(&self, edge: &Edge) -> String {
        let case =
            if edge.case.is_some() { format!("{}: ", self.value_text(edge.case)) } else { String::new() };
        match self.row_of(edge) {
            [] => format!("{case}{}", edge.to),
            row => format!("{case}{}({})", edge.to, self.values_text(row)),
        }
    }

    /// What is declared about `node`, and the traits that its operation does not make plain.
    fn notes(&self, node: &Node) -> Vec<String> {
        let (Detail { low, high, alignment, .. }, mut notes) = (self.details[node.detail], Vec::new());
        if node.op == Op::Offset {
            notes.push(format!("{:+}", node.key.cast_signed()));
        } else if node.key != 0 || matches!(node.op, Op::Extract | Op::Insert) {
            notes.push(format!("key {}", node.key));
        }
        if (low, high) != (0, Word::MAX) {
            notes.push(format!("{low}..={high}"));
        }
        if alignment != 0 {
            notes.push(format!("align 2^{alignment}"));
        }
        let mut shown = node.traits - Traits::MIRRORED - Traits::ANNOTATED - Traits::FLAGGED;
        if node.op != Op::Other {
            shown -= Traits::PURE
                | Traits::MERGEABLE
                | Traits::REMOVABLE
                | Traits::CHEAP
                | Traits::COMMUTES
                | Traits::CLOBBERS;
        }
        notes.extend(shown.iter_names().map(|(name, _)| name.to_lowercase()));
        notes
    }

    /// Node `n` on one line, as in `v7: i32 = add v3, 1`.
    pub fn node_text(&self, n: NodeId) -> String {
        let Some(node) = self.nodes.get(n.0 as usize) else { return n.to_string() };
        let name = if node.ty == Type::VOID { format!("{n}:") } else { format!("{n}: {} =", node.ty) };
        let mut words = vec![name, node.op.to_string(), self.values_text(self.operands_of(node))];
        if node.op.is_terminator() && self.blocks[node.block].edges != 0 {
            let edges = self.blocks[node.block].outgoing();
            words.push(format!(
                "-> {}",
                list(edges.map(|e| format!("{e} {}", self.edge_text(&self.edges[e]))))
            ));
        }
        let notes = self.notes(node);
        words.extend((!notes.is_empty()).then(|| format!("[{}]", list(notes))));
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }

    fn write_block(&self, b: BlockId, f: &mut Formatter<'_>) -> fmt::Result {
        let block = &self.blocks[b];
        write!(f, "{b}")?;
        if block.phis != 0 {
            write!(
                f,
                "({})",
                list(span(block.first, block.phis).map(|n| format!("{n}: {}", self.nodes[n].ty)))
            )?;
        }
        block.traits.iter_names().try_for_each(|(name, _)| write!(f, " {}", name.to_lowercase()))?;
        writeln!(f, ":")?;
        block
            .instructions()
            .skip(block.phis as usize)
            .try_for_each(|n| writeln!(f, "  {}", self.node_text(n)))
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_named = |&n: &NodeId| !matches!(self.nodes[n].op, Op::Literal | Op::Undef | Op::Poison);
        let mut leaves = self.nodes.ids().skip(self.instructions() as usize).filter(is_named);
        leaves.try_for_each(|n| writeln!(f, "{}", self.node_text(n)))?;
        self.blocks.ids().try_for_each(|b| self.write_block(b, f))
    }
}

/// Writes each of `parts` that names something, after its label.
fn write_present(f: &mut Formatter<'_>, parts: &[(&str, &dyn Display)]) -> fmt::Result {
    let texts = parts.iter().map(|(label, id)| (label, id.to_string()));
    texts.filter(|(_, id)| id != "none").try_for_each(|(label, id)| write!(f, ", {label} {id}"))
}

impl Display for NodeEdit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.node, snake_case(self.fate))?;
        match self.fate {
            Fate::Keep | Fate::Dead => return Ok(()),
            Fate::Constant => write!(f, " {}", self.bits)?,
            Fate::Same | Fate::Merged => write!(f, " {}", self.with)?,
        }
        write!(f, ": {}", snake_case(self.reason))?;
        let via = if self.via == self.with { NodeId::NONE } else { self.via };
        write_present(f, &[("via", &via), ("after", &self.witness)])
    }
}

impl Display for UseEdit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} becomes {}", self.slot, self.with)
    }
}

impl Display for BlockEdit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.block, snake_case(self.place))?;
        if self.place == Place::Unreached {
            return Ok(());
        }
        let exit = if self.exit == self.block { BlockId::NONE } else { self.exit };
        write_present(
            f,
            &[
                ("takes", &self.taken),
                ("ends in", &self.op),
                ("on", &self.condition),
                ("next", &self.next),
                ("hoisted to", &self.hoisted_to),
                ("exit", &exit),
                ("loop of", &self.loop_id),
            ],
        )
    }
}

impl Display for EdgeEdit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { edge, becomes: Edge { from, to, row, case } } = self;
        if to.is_none() {
            return write!(f, "{edge} goes");
        }
        write!(f, "{edge} becomes {from} -> {to}")?;
        write_present(f, &[("row", row), ("case", case)])
    }
}

impl Display for Select {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { condition, on_true, on_false, after, branch, phi } = self;
        write!(f, "select {condition}, {on_true}, {on_false} for {phi}")?;
        write_present(f, &[("branch of", branch), ("after", after)])
    }
}

impl Display for Rewrite {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} by rule {}", self.node, self.rule)
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.witness == self.node {
            write!(f, "{} is never read", self.node)
        } else if self.skipped == Self::RESTORES {
            write!(f, "{} puts back the bytes of {}", self.node, self.witness)
        } else {
            write!(f, "{} has the bytes of {} from {}", self.node, self.witness, self.skipped)
        }
    }
}

impl Display for Thread {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.onward == self.edge {
            write!(f, "{} is pruned", self.edge)
        } else if self.onward == Self::SHORTENS {
            write!(f, "{} needs no switch", self.edge)
        } else {
            write!(f, "{} goes on by {}", self.edge, self.onward)
        }
    }
}

impl Display for Bound {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}..={}", self.node, self.low, self.high)
    }
}

impl Display for FlowStep {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", snake_case(self.rule), self.edge)?;
        write_present(f, &[("on", &self.subject), ("case", &self.case)])
    }
}

fn write_list(f: &mut Formatter<'_>, name: &str, records: &[impl Display]) -> fmt::Result {
    if !records.is_empty() {
        writeln!(f, "{name}:")?;
    }
    records.iter().try_for_each(|record| writeln!(f, "  {record}"))
}

impl Display for Plan {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_list(f, "nodes", &self.nodes)?;
        write_list(f, "uses", &self.uses)?;
        write_list(f, "blocks", &self.blocks)?;
        write_list(f, "edges", &self.edges)?;
        write_list(f, "rows", &self.rows.chunks(16).map(list).collect::<Vec<_>>())?;
        write_list(f, "selects", &self.selects)?;
        write_list(f, "rewrites", &self.rewrites)?;
        write_list(f, "threads", &self.threads)?;
        write_list(f, "accesses", &self.accesses)?;
        write_list(f, "bounds", &self.bounds)?;
        write_list(f, "steps", &self.steps)
    }
}
