//! Builds functions from text.
//!
//! A line is a block, `label: instruction; instruction`, or the name of a [`FunctionTraits`] flag. An
//! instruction is `name=Op:width` and then words; the name and the width may be left out.
//!
//! | Word | Is |
//! |---|---|
//! | `7`, `7:8`, `null` | A literal, of 32 bits unless it says otherwise |
//! | `c`, `d`; `b`; `x`, `y` | An argument of 1, 8 or 32 bits |
//! | `p`, `q`; `own`; `g` | A pointer argument; a `noalias` one; a global |
//! | `>label`, `5>label(x,1)` | An edge, with its case and its arguments |
//! | `#4`, `+NSW`, `~2` | The key, a trait, the alias class |

use lv_ir::{
    AliasClass, Block, BlockId, Detail, Edge, Function, FunctionTraits, Node, NodeId, Op, Traits, Type,
};

struct Builder<'a> {
    function: Function,
    /// One for each node.
    names: Vec<&'a str>,
}

fn type_of(width: &str) -> Type {
    if width == "ptr" { Type::POINTER } else { Type::integer(width.parse().unwrap()) }
}

impl<'a> Builder<'a> {
    fn value(&mut self, name: &'a str) -> NodeId {
        if let Some(known) = self.names.iter().position(|&other| other == name) {
            return NodeId(known as u32);
        }
        let (op, ty, detail) = match name {
            "c" | "d" => (Op::Argument, Type::BOOL, Detail::BLANK),
            "b" => (Op::Argument, Type::integer(8), Detail::BLANK),
            "x" | "y" => (Op::Argument, Type::integer(32), Detail::BLANK),
            "p" | "q" | "own" => (Op::Argument, Type::POINTER, Detail::BLANK),
            "g" => (Op::Global, Type::POINTER, Detail::BLANK),
            "null" => (Op::Literal, Type::POINTER, Detail::range(0, 0)),
            _ => {
                let (bits, width) = name.split_once(':').unwrap_or((name, "32"));
                let bits = bits.parse().expect(name);
                (Op::Literal, type_of(width), Detail::range(bits, bits))
            }
        };
        let traits = if name == "own" { Traits::IDENTIFIED } else { Traits::empty() };
        let detail = self.function.details.add(detail);
        self.names.push(name);
        self.function.nodes.add(Node { op, ty, traits, detail, block: BlockId::NONE, ..Node::default() })
    }

    fn instruction(&mut self, n: NodeId, block: BlockId, text: &'a str) {
        let mut words = text.split_whitespace();
        let head = words.next().unwrap().rsplit('=').next().unwrap();
        let (name, width) = head.split_once(':').unwrap_or((head, "0"));
        let op = Op::range(Op::Add, Op::Exit).find(|op| format!("{op:?}") == name).expect(name);
        let traits = match op {
            Op::Phi | Op::Load => Traits::REMOVABLE,
            Op::Store | Op::Fill | Op::Lifetime => Traits::CLOBBERS,
            Op::Alloca => Traits::IDENTIFIED,
            _ if op < Op::Alloca => Traits::of(op),
            _ => Traits::empty(),
        };
        let first = self.function.operands.end();
        let mut node = Node { op, traits, ty: type_of(width), first, block, ..Node::default() };
        for word in words.filter(|word| !word.contains('>')) {
            match word.split_at(1) {
                ("#", key) => node.key = key.parse().unwrap(),
                ("+", name) => node.traits |= Traits::from_name(name).expect(name),
                ("~", class) => {
                    let class = AliasClass(class.parse().unwrap());
                    node.detail = self.function.details.add(Detail { class, ..Detail::BLANK });
                }
                _ => {
                    let operand = self.value(word);
                    self.function.operands.push(operand);
                    node.count += 1;
                }
            }
        }
        self.function.nodes[n] = node;
    }

    fn edge(&mut self, from: BlockId, word: &'a str, labels: &[&str]) {
        let (case, target) = word.split_once('>').unwrap();
        let mut parts = target.split(['(', ',', ')']).filter(|part| !part.is_empty());
        let label = parts.next().unwrap();
        let to = BlockId(labels.iter().position(|&other| other == label).expect(label) as u32);
        let case = if case.is_empty() { NodeId::NONE } else { self.value(case) };
        let row: Vec<_> = parts.map(|argument| self.value(argument)).collect();
        self.function.edges.push(Edge { from, to, row: self.function.operands.end(), case });
        self.function.operands.extend(row);
    }
}

/// The function that `text` describes, and the names of its nodes.
pub fn parse(text: &str) -> (Function, Vec<&str>) {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    let (labels, bodies): (Vec<_>, Vec<_>) = lines().filter_map(|line| line.split_once(": ")).unzip();
    let names: Vec<_> = (bodies.iter().flat_map(|body| body.split("; ")))
        .map(|instruction| instruction.split_once('=').map_or("", |named| named.0))
        .collect();
    let nodes = vec![Node::default(); names.len()].into();
    let mut builder = Builder { function: Function { nodes, ..Function::default() }, names };
    builder.value("0:1");
    builder.value("1:1");

    let mut first = NodeId(0);
    for (body, b) in bodies.iter().zip(0..) {
        let size = body.split("; ").count() as u32;
        for (instruction, k) in body.split("; ").zip(0..) {
            builder.instruction(first + k, BlockId(b), instruction);
        }
        let phis = body.matches("Phi").count() as u32;
        builder.function.blocks.push(Block {
            first,
            phis,
            terminator: first + (size - 1),
            ..Block::default()
        });
        builder.function.phis += phis;
        first = first + size;
    }
    for (body, b) in bodies.iter().zip((0..).map(BlockId)) {
        let first_edge = builder.function.edges.end();
        for word in body.split_whitespace().filter(|word| word.contains('>')) {
            builder.edge(b, word, &labels);
        }
        let edges = builder.function.edges.end() - first_edge;
        builder.function.blocks[b] = Block { first_edge, edges, ..builder.function.blocks[b] };
    }
    let Builder { mut function, names } = builder;
    for name in lines().filter(|line| !line.contains(": ")) {
        function.traits |= FunctionTraits::from_name(name).expect(name);
    }
    function.index_edges();
    assert_eq!(function.validate(), Ok(()), "{text}");
    (function, names)
}
