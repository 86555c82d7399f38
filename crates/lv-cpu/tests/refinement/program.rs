//! Straight-line programs, an interpreter for them that knows poison, and the refinement check.

use lv_cpu::Solver;
use lv_ir::{
    Block, BlockId, Checker, Detail, Fate, Function, Node, NodeId, Op, Plan, Request, Stages, Traits, Type,
};

#[derive(Clone, Debug)]
enum Item {
    /// Takes each value of its range, and poison.
    Argument(u64, u64),
    Literal(u64),
    Undef,
    Instruction {
        op: Op,
        no_wrap: bool,
        operands: Vec<usize>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Program(Vec<(Item, u32)>);

/// `None` is poison.
pub type Bits = Option<u64>;

pub struct UndefinedBehaviour;

pub fn ones(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

/// The LangRef's meaning of an operation on operands of `width` bits, before the result is cut to size.
pub fn compute(operation: Op, width: u32, [a, b, c]: [u64; 3]) -> Option<i128> {
    let signed = |bits: u64| i128::from(bits) << (128 - width) >> (128 - width);
    let (sa, sb, ua, ub) = (signed(a), signed(b), i128::from(a), i128::from(b));
    let (least, most) = (-(1 << (width - 1)), (1 << (width - 1)) - 1);
    let bit = |index: u32| a >> index & 1 == 1;
    let (both, turn) = (u128::from(a) << width | u128::from(b), c % u64::from(width));
    Some(match operation {
        Op::Shl | Op::Lshr | Op::Ashr if b >= u64::from(width) => return None,
        Op::Add => ua + ub,
        Op::Sub => ua - ub,
        Op::Mul => ua.wrapping_mul(ub),
        Op::And => ua & ub,
        Op::Or => ua | ub,
        Op::Xor => ua ^ ub,
        Op::Shl => ua << b,
        Op::Lshr => ua >> b,
        Op::Ashr => sa >> b,
        Op::Udiv => ua / ub,
        Op::Sdiv => sa / sb,
        Op::Urem => ua % ub,
        Op::Srem => sa % sb,
        Op::Eq => (a == b).into(),
        Op::Ne => (a != b).into(),
        Op::Ult => (a < b).into(),
        Op::Ule => (a <= b).into(),
        Op::Slt => (sa < sb).into(),
        Op::Sle => (sa <= sb).into(),
        Op::Trunc | Op::Zext | Op::Expect => ua,
        Op::Sext => sa,
        Op::Umin => ua.min(ub),
        Op::Umax => ua.max(ub),
        Op::Smin => sa.min(sb),
        Op::Smax => sa.max(sb),
        Op::Abs => sa.abs(),
        Op::Ctpop => (0..width).filter(|&index| bit(index)).count() as i128,
        Op::Ctlz => (0..width).rev().take_while(|&index| !bit(index)).count() as i128,
        Op::Cttz => (0..width).take_while(|&index| !bit(index)).count() as i128,
        Op::Bswap => (0..width / 8).fold(0, |swapped, byte| swapped << 8 | ua >> (8 * byte) & 0xff),
        Op::Bitreverse => (0..width).fold(0, |reversed, index| reversed << 1 | i128::from(bit(index))),
        Op::Fshl => (both << turn >> width) as i128,
        Op::Fshr => (both >> turn) as i128,
        Op::UaddSat => (ua + ub).min(ones(width).into()),
        Op::UsubSat => (ua - ub).max(0),
        Op::SaddSat => (sa + sb).clamp(least, most),
        Op::SsubSat => (sa - sb).clamp(least, most),
        _ => panic!("no meaning for operation {operation:?}"),
    })
}

impl Program {
    fn add(&mut self, item: Item, width: u32) -> usize {
        self.0.push((item, width));
        self.0.len() - 1
    }

    /// An argument with this range, or a literal if it has one value.
    pub fn input(&mut self, width: u32, low: u64, high: u64) -> usize {
        self.add(if low == high { Item::Literal(low) } else { Item::Argument(low, high) }, width)
    }

    pub fn undef(&mut self, width: u32) -> usize {
        self.add(Item::Undef, width)
    }

    pub fn width(&self, value: usize) -> u32 {
        self.0[value].1
    }

    pub fn instruction(&mut self, op: Op, no_wrap: bool, width: u32, operands: &[usize]) -> usize {
        self.add(Item::Instruction { op, no_wrap, operands: operands.to_vec() }, width)
    }

    pub fn binary(&mut self, operation: Op, x: usize, y: usize) -> usize {
        let width = if operation.is_comparison() { 1 } else { self.width(x) };
        self.instruction(operation, false, width, &[x, y])
    }

    /// The function, and each item's node.
    fn build(&self) -> (Function, Vec<NodeId>) {
        let is_instruction = |item: &Item| matches!(item, Item::Instruction { .. });
        let terminator = self.0.iter().filter(|(item, _)| is_instruction(item)).count() as u32;
        let mut next = [terminator + 3, 0];
        let mut number = |item| {
            let next = &mut next[usize::from(is_instruction(item))];
            NodeId(std::mem::replace(next, *next + 1))
        };
        let numbers: Vec<NodeId> = self.0.iter().map(|(item, _)| number(item)).collect();

        let mut function =
            Function { nodes: vec![Node::default(); self.0.len() + 3].into(), ..Function::default() };
        let truths = [(Item::Literal(0), 1), (Item::Literal(1), 1)];
        let all = truths
            .iter()
            .zip((terminator + 1..).map(NodeId))
            .chain(self.0.iter().zip(numbers.iter().copied()));
        for ((item, ty), number) in all {
            let mut node = Node { ty: Type(*ty), block: BlockId::NONE, ..Node::default() };
            match *item {
                Item::Argument(low, high) => node.detail = function.details.add(Detail::range(low, high)),
                Item::Literal(bits) => {
                    node.op = Op::Literal;
                    node.detail = function.details.add(Detail::range(bits, bits));
                }
                Item::Undef => node.op = Op::Undef,
                Item::Instruction { op, no_wrap, ref operands } => {
                    let (first, count) = (function.operands.end(), operands.len() as u32);
                    node = Node {
                        op,
                        traits: traits_of(op, no_wrap),
                        first,
                        count,
                        block: BlockId::ENTRY,
                        ..node
                    };
                    function.operands.extend(operands.iter().map(|&operand| numbers[operand]));
                    function.assumes += u32::from(op == Op::Assume);
                }
            }
            function.nodes[number] = node;
        }
        let terminator = NodeId(terminator);
        function.nodes[terminator] = Node { op: Op::Exit, ..Node::default() };
        function.blocks.push(Block { terminator, ..Block::default() });
        (function, numbers)
    }

    /// The value of each item, given those of the arguments and of undef.
    fn run(&self, arguments: &[Bits], undef: u64) -> Result<Vec<Bits>, UndefinedBehaviour> {
        let (mut values, mut arguments) = (Vec::<Bits>::new(), arguments.iter());
        for (item, width) in &self.0 {
            values.push(match *item {
                Item::Argument(..) => *arguments.next().expect("a value for each argument"),
                Item::Literal(bits) => Some(bits),
                Item::Undef => Some(undef & ones(*width)),
                Item::Instruction { op, no_wrap, ref operands } => {
                    let inputs = [0, 1, 2].map(|k| values[operands[k.min(operands.len() - 1)]]);
                    execute(op, no_wrap, self.width(operands[0]), *width, inputs)?
                }
            });
        }
        Ok(values)
    }

    fn assignments(&self) -> Vec<Vec<Bits>> {
        self.0.iter().fold(vec![Vec::new()], |so_far, (item, _)| {
            let Item::Argument(low, high) = *item else { return so_far };
            let choices = || (low..=high).map(Some).chain([None]);
            so_far
                .iter()
                .flat_map(|start| choices().map(|choice| [start.as_slice(), &[choice]].concat()))
                .collect()
        })
    }

    /// Asserts that each replacement that the solver finds refines its instruction, and counts them.
    pub fn assert_refined(&self, solver: &mut Solver) -> usize {
        let ((function, numbers), mut plan) = (self.build(), Plan::default());
        function.validate().expect("a valid function");
        solver.solve(&function, &Request::new(Stages::FOLD | Stages::GVN), &mut plan);
        // A merge is sound only with its flags intersected, which is apply's work.
        let edits: Vec<_> = plan.nodes.iter().filter(|edit| edit.fate != Fate::Merged).collect();
        if edits.is_empty() {
            return 0;
        }
        Checker::default().check(&function, &plan).expect("a plan that passes its check");
        let item_of = |node: NodeId| numbers.iter().position(|&number| number == node).expect("an item");
        let undefs =
            self.0.iter().find(|(item, _)| matches!(item, Item::Undef)).map_or(0, |item| ones(item.1));
        for arguments in self.assignments() {
            let runs: Vec<_> = (0..=undefs).map(|undef| self.run(&arguments, undef)).collect();
            for edit in &edits {
                let allows = |run: &Result<Vec<Bits>, _>| {
                    let Ok(values) = run else { return true };
                    let new = if edit.fate == Fate::Constant {
                        Some(edit.bits)
                    } else {
                        values[item_of(edit.with)]
                    };
                    values[item_of(edit.node)].is_none_or(|old| new == Some(old))
                };
                assert!(runs.iter().any(allows), "{edit:?} is wrong for {arguments:?} in {self:?}");
            }
        }
        edits.len()
    }
}

fn traits_of(operation: Op, no_wrap: bool) -> Traits {
    const COMMUTING: [Op; 13] = [
        Op::Add,
        Op::Mul,
        Op::And,
        Op::Or,
        Op::Xor,
        Op::Eq,
        Op::Ne,
        Op::Umin,
        Op::Umax,
        Op::Smin,
        Op::Smax,
        Op::UaddSat,
        Op::SaddSat,
    ];
    let bit = |holds: bool, bit: Traits| if holds { bit } else { Traits::empty() };
    bit(operation != Op::Assume, Traits::MERGEABLE | Traits::REMOVABLE)
        | bit(COMMUTING.contains(&operation), Traits::COMMUTES)
        | bit(no_wrap, Traits::NUW)
}

pub fn execute(
    operation: Op,
    no_wrap: bool,
    from: u32,
    to: u32,
    [a, b, c]: [Bits; 3],
) -> Result<Bits, UndefinedBehaviour> {
    let divides = (Op::Udiv..=Op::Srem).contains(&operation);
    let may_overflow = matches!(operation, Op::Sdiv | Op::Srem) && a.is_none_or(|a| a == 1 << (from - 1));
    if (divides && b.is_none_or(|b| b == 0 || (may_overflow && b == ones(from))))
        || (operation == Op::Assume && a != Some(1))
    {
        return Err(UndefinedBehaviour);
    }
    Ok(match (operation, a, b, c) {
        (Op::Assume, ..) => None,
        (Op::Select, Some(condition), ..) => {
            if condition == 1 {
                b
            } else {
                c
            }
        }
        (_, Some(a), Some(b), Some(c)) => compute(operation, from, [a, b, c])
            .filter(|exact| !no_wrap || (0..=ones(to).into()).contains(exact))
            .map(|exact| exact as u64 & ones(to)),
        _ => None,
    })
}
