//! Prints definitions.

use std::fmt::{self, Display, Formatter};

use super::{Entry, Notes, implied_type, list, snake_case, usual_opcode};
use crate::{
    BlockId, BlockTraits, Definition, EdgeId, Function, Handle, NodeId, Op, Record, Shown, Type, Word, span,
};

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

/// The notes that `describe` writes, in brackets after a space.
fn notes(describe: impl FnOnce(&mut Notes)) -> String {
    let mut notes = Notes::default();
    describe(&mut notes);
    if notes.list.is_empty() { String::new() } else { format!(" [{}]", list(notes.list)) }
}

/// `text` after a space, unless it is empty.
fn spaced(text: String) -> String {
    if text.is_empty() { text } else { format!(" {text}") }
}

fn constant(op: Op, ty: Type, bits: Word, implied: Type) -> String {
    let spare = Word::BITS - ty.width();
    let value = match (op, ty) {
        (Op::Literal, Type::BOOL) => return (bits != 0).to_string(),
        (Op::Literal, Type::POINTER) => return "null".to_owned(),
        (Op::Literal, _) => ((bits << spare).cast_signed() >> spare).to_string(),
        _ => op.to_string(),
    };
    if ty == implied { value } else { format!("{ty} {value}") }
}

impl Definition {
    fn is_named(&self, v: NodeId) -> bool {
        !matches!(self.function.nodes[v].op, Op::Literal | Op::Undef | Op::Poison)
    }

    fn value_text(&self, v: NodeId, implied: Type) -> String {
        let node = &self.function.nodes[v];
        let bits = self.function.details[node.detail].low;
        if self.is_named(v) { v.to_string() } else { constant(node.op, node.ty, bits, implied) }
    }

    fn edge_text(&self, e: EdgeId) -> String {
        let (function, edge) = (&self.function, &self.function.edges[e]);
        let unlikely = if self.cold.edges[e].is_unlikely { " unlikely" } else { "" };
        let tested = function.operands_of(function.terminator_of(edge.from)).first();
        let case = tested.filter(|_| edge.case.is_some()).map(|&tested| {
            let implied = if self.is_named(tested) { function.nodes[tested].ty } else { Type::VOID };
            format!(" {}:", self.value_text(edge.case, implied))
        });
        let phis = function.blocks[edge.to].body().map(|phi| function.nodes[phi].ty);
        let row = list(function.row_of(edge).iter().zip(phis).map(|(&v, ty)| self.value_text(v, ty)));
        let row = if row.is_empty() { row } else { format!("({row})") };
        format!("{e}{unlikely}{} {}{row}", case.unwrap_or_default(), edge.to)
    }

    /// So many `arguments` come before `n`.
    fn notes_of(&self, n: NodeId, arguments: u32) -> String {
        let (node, origin) = (self.function.nodes[n], *self.cold.origin(n));
        let call = self.cold.call(n).copied().unwrap_or_default();
        let parameter = self.parameters.get(origin.immediate as usize).copied().unwrap_or_default();
        let mut entry = Entry { node, detail: self.function.details[node.detail], origin, call, parameter };
        notes(|notes| notes.entry(&mut entry, arguments, n.0 as Handle + 1))
    }

    fn node_text(&self, n: NodeId, arguments: u32) -> String {
        let (function, node, opcode) = (&self.function, &self.function.nodes[n], self.cold.origin(n).opcode);
        let ty = if node.ty == Type::VOID { String::new() } else { format!(" {} =", node.ty) };
        let opcode =
            if opcode == usual_opcode(node.op) { String::new() } else { format!(".{}", snake_case(opcode)) };
        let operands = function.operands_of(node);
        let first = operands.first().filter(|&&v| self.is_named(v)).map(|&v| function.nodes[v].ty);
        let operands = spaced(list(operands.iter().map(|&v| self.value_text(v, implied_type(node, first)))));
        let mut text = format!("{n}:{ty} {}{opcode}{operands}{}", node.op, self.notes_of(n, arguments));
        if node.op.is_terminator() && function.blocks[node.block].edges != 0 {
            text += " -> ";
            text += &list(function.blocks[node.block].outgoing().map(|e| self.edge_text(e)));
        }
        text
    }

    fn record_text(&self, mut record: Record) -> String {
        let leaves = || self.function.nodes.ids().skip(self.function.instructions() as usize);
        let values = self.cold.shown_by(&record).iter().map(|&shown| {
            let node = match shown {
                Shown::Literal(ty, bits) => return constant(Op::Literal, ty, bits, Type::VOID),
                Shown::Node(n) => Some(n),
                Shown::Leaf(origin) => leaves().find(|&v| self.cold.nodes[v] == origin && self.is_named(v)),
                Shown::Absent | Shown::Ghost(_) => None,
            };
            node.unwrap_or(NodeId::NONE).to_string()
        });
        let values = spaced(list(values));
        format!("debug {}{values}{}", snake_case(record.kind), notes(|notes| notes.record(&mut record)))
    }

    fn write_block(&self, b: BlockId, f: &mut Formatter<'_>) -> fmt::Result {
        let (mut block, records) = (self.function.blocks[b], &self.cold.records);
        let phi = |n| format!("{n}: {}{}", self.function.nodes[n].ty, self.notes_of(n, 0));
        let phis = list(span(block.first, block.phis).map(phi));
        let phis = if phis.is_empty() { phis } else { format!("({phis})") };
        writeln!(f, "{b}{phis}{}:", notes(|notes| notes.flags("", &mut block.traits, BlockTraits::empty())))?;
        for n in block.instructions().skip(block.phis as usize) {
            let before = records.iter().skip(records.partition_point(|record| record.before < n));
            for &record in before.take_while(|record| record.before == n) {
                writeln!(f, "  {}", self.record_text(record))?;
            }
            writeln!(f, "  {}", self.node_text(n, 0))?;
        }
        Ok(())
    }

    fn write_tables(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (mut layout, ty) in self.cold.types.iter().copied().zip((0..).map(Type::other)) {
            let fields = self.cold.fields_of(ty).unwrap_or_default().iter();
            let fields = spaced(list(fields.map(|field| format!("{}: {}", field.offset, field.ty))));
            let class = snake_case(layout.class);
            writeln!(f, "{ty} = {class}{fields}{}", notes(|notes| notes.layout(&mut layout, ty)))?;
        }
        for (k, key) in self.cold.keys.iter().enumerate() {
            writeln!(f, "key{k} = {}, {}", key.bits, key.count)?;
        }
        for (k, fields) in self.cold.constants.iter().enumerate() {
            let fields = fields.map(|field| field.map_or("none".to_owned(), |bits| bits.to_string()));
            writeln!(f, "constant{k} = {}", list(fields))?;
        }
        Ok(())
    }
}

impl Display for Definition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (function, mut header, mut traits) = (&self.function, self.header, self.function.traits);
        let notes = notes(|notes| {
            notes.header(&mut header, &mut traits);
            let arguments = function.nodes.iter().filter(|node| node.op == Op::Argument).count();
            notes.value("parameters", &mut self.parameters.len(), arguments);
        });
        if header.handle != 0 || !notes.is_empty() {
            writeln!(f, "function {}{notes}", header.handle)?;
        }
        self.write_tables(f)?;
        let mut arguments = 0;
        for v in function.nodes.ids().skip(function.instructions() as usize).filter(|&v| self.is_named(v)) {
            writeln!(f, "{}", self.node_text(v, arguments))?;
            arguments += u32::from(function.nodes[v].op == Op::Argument);
        }
        function.blocks.ids().try_for_each(|b| self.write_block(b, f))
    }
}

impl Function {
    /// Node `n` on one line, as in `v7: i32 = add v3, 1`. It copies the function, so it is for errors.
    pub fn node_text(&self, n: NodeId) -> String {
        if !self.nodes.has(n) {
            return n.to_string();
        }
        let definition = Definition::detached(self.clone());
        definition.node_text(n, definition.cold.origin(n).immediate)
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Definition::detached(self.clone()).fmt(f)
    }
}
