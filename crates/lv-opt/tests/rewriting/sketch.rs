//! Builds functions of one block.

use lv_ir::{Block, BlockId, Detail, Function, Node, NodeId, Op, Traits, Type};

/// Values in the order of their making, with their operands. The first two are false and true.
#[derive(Clone)]
pub struct Sketch {
    values: Vec<(Node, Detail, Vec<usize>)>,
    /// A type that is built as one that the solver does not know, like a vector or a wide integer.
    disguised: Option<Type>,
}

impl Sketch {
    pub fn new(disguised: Option<Type>) -> Self {
        let truth = |bit| {
            let node = Node { op: Op::Literal, ty: Type::BOOL, ..Node::default() };
            (node, Detail::range(bit, bit), Vec::new())
        };
        Self { values: vec![truth(0), truth(1)], disguised }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    fn add(&mut self, mut node: Node, mut detail: Detail, operands: &[usize]) -> usize {
        if self.disguised == Some(node.ty) {
            (node.ty, detail) = (Type::other(1), Detail::BLANK);
            node.op = if node.op == Op::Literal { Op::WideLiteral } else { node.op };
        }
        self.values.push((node, detail, operands.to_vec()));
        self.values.len() - 1
    }

    pub fn literal(&mut self, ty: Type, bits: u64) -> usize {
        if ty == Type::BOOL && self.disguised != Some(ty) {
            return bits as usize;
        }
        self.add(Node { op: Op::Literal, ty, ..Node::default() }, Detail::range(bits, bits), &[])
    }

    /// Its key tells it from the others, even once a round has renumbered the nodes.
    pub fn argument(&mut self, ty: Type, low: u64, high: u64) -> usize {
        let key = self.values.len() as u32;
        self.add(Node { op: Op::Argument, ty, key, ..Node::default() }, Detail::range(low, high), &[])
    }

    pub fn make(&mut self, op: Op, flags: Traits, ty: Type, key: u32, operands: &[usize]) -> usize {
        let traits = if op.is_leaf() || op.is_terminator() { flags } else { flags | Traits::of(op) };
        self.add(Node { op, traits, ty, key, ..Node::default() }, Detail::BLANK, operands)
    }

    /// The function whose terminator uses `results`.
    pub fn finish(mut self, results: &[usize]) -> Function {
        self.make(Op::Exit, Traits::empty(), Type::VOID, 0, results);
        let mut order: Vec<_> = (0..self.values.len()).collect();
        order.sort_by_key(|&value| self.values[value].0.op.is_leaf());
        let id = |value: &usize| NodeId(order.iter().position(|other| other == value).unwrap() as u32);
        let mut function = Function::default();
        for (node, detail, operands) in order.iter().map(|&value| &self.values[value]) {
            function.nodes.push(Node {
                first: function.operands.end(),
                count: operands.len() as u32,
                block: if node.op.is_leaf() { BlockId::NONE } else { BlockId::ENTRY },
                detail: function.details.add(*detail),
                ..*node
            });
            function.operands.extend(operands.iter().map(id));
        }
        function.blocks.push(Block { terminator: id(&(self.values.len() - 1)), ..Block::default() });
        function
    }
}

/// What the terminator of a sketched function uses.
pub fn results(function: &Function) -> &[NodeId] {
    function.operands_of(function.terminator_of(BlockId::ENTRY))
}

/// The instructions, one on a line.
pub fn listing(function: &Function) -> String {
    let name = |&v: &NodeId| {
        let (node, detail) = (function.nodes[v], function.details[function.nodes[v].detail]);
        match node.op {
            Op::Literal => format!("{:#x}", detail.low),
            Op::Argument => format!("a{}:i{}[{:#x}..={:#x}]", node.key, node.ty.0, detail.low, detail.high),
            op if op.is_leaf() => format!("{op:?}"),
            _ => format!("%{}", v.0),
        }
    };
    let lines = function.nodes.iter().take(function.instructions() as usize).enumerate().map(|(n, node)| {
        let flags: String =
            (node.traits & Traits::FLAGS).iter_names().map(|flag| format!(".{}", flag.0)).collect();
        let operands: Vec<_> = function.operands_of(node).iter().map(name).collect();
        format!(
            "  %{n}:i{} = {:?}{flags}({}) key {}\n",
            node.ty.0,
            node.op,
            operands.join(", "),
            node.key as i32
        )
    });
    lines.collect()
}
