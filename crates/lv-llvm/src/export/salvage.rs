//! Writes a ghost as the DWARF operations by which a debugger works it out.
//!
//! The debugger's stack holds addresses, so a narrower value has any bits above its own. They are set right before
//! each operation that reads them.

use lv_ir::{Ghost, Op, Shown, Table, Type, Word};

const CONSTU: u64 = 0x10;
const AND: u64 = 0x1a;
const DIV: u64 = 0x1b;
const MINUS: u64 = 0x1c;
const MUL: u64 = 0x1e;
const OR: u64 = 0x21;
const PLUS: u64 = 0x22;
const PLUS_UCONST: u64 = 0x23;
const SHL: u64 = 0x24;
const SHR: u64 = 0x25;
const SHRA: u64 = 0x26;
const XOR: u64 = 0x27;
const EQ: u64 = 0x29;
const LE: u64 = 0x2c;
const LT: u64 = 0x2d;
const NE: u64 = 0x2e;
/// `DW_OP_LLVM_arg`.
const ARGUMENT: u64 = 0x1005;

/// The most ghosts and operands in one value. It bounds the recursion too.
const MOST_PARTS: u32 = 32;
/// The most values of a record.
const MOST_VALUES: usize = 16;

/// What an operation needs of the bits above an operand's own.
#[derive(Clone, Copy, PartialEq)]
enum High {
    Any,
    Zero,
    Sign,
    /// Zero, and the highest bit flipped, since the stack compares with signs.
    Ordered,
}

/// Keeps its memory from one record to the next.
#[derive(Default)]
pub struct Salvager {
    /// The values that the operations name, which follow the record's own.
    pub further: Vec<Shown>,
    own: usize,
    most: usize,
}

impl Salvager {
    /// Starts on a record with so many values of its `own`, which may or may not take more.
    pub fn start(&mut self, own: usize, takes_more: bool) {
        self.further.clear();
        (self.own, self.most) = (own, if takes_more { MOST_VALUES } else { own });
    }

    /// Adds to `words` what makes `shown` of the value that it gives, which is no ghost.
    pub fn express(&mut self, shown: Shown, ghosts: &Table<u32, Ghost>, words: &mut Vec<u64>) -> Shown {
        if !matches!(shown, Shown::Ghost(_)) {
            return shown;
        }
        let (start, further) = (words.len(), self.further.len());
        let mut writer = Writer { salvager: self, ghosts, words, base: None, parts: MOST_PARTS };
        let base = writer.push(shown).and(writer.base);
        base.unwrap_or_else(|| {
            words.truncate(start);
            self.further.truncate(further);
            Shown::Absent
        })
    }
}

struct Writer<'a> {
    salvager: &'a mut Salvager,
    ghosts: &'a Table<u32, Ghost>,
    words: &'a mut Vec<u64>,
    /// The first value, which is on the stack to begin with.
    base: Option<Shown>,
    parts: u32,
}

impl Writer<'_> {
    fn push(&mut self, shown: Shown) -> Option<()> {
        self.parts = self.parts.checked_sub(1)?;
        let Salvager { further, own, most } = self.salvager;
        match shown {
            Shown::Absent => return None,
            Shown::Ghost(ghost) => return self.compute(&self.ghosts[ghost]),
            _ if self.base.is_none() => self.base = Some(shown),
            Shown::Literal(_, bits) => self.words.extend([CONSTU, bits]),
            _ if *own + further.len() >= *most => return None,
            _ => {
                self.words.extend([ARGUMENT, (*own + further.len()) as u64]);
                further.push(shown);
            }
        }
        Some(())
    }

    fn compute(&mut self, &Ghost { node, operands: [left, right] }: &Ghost) -> Option<()> {
        let ty = if node.op.is_cast() || node.op.is_comparison() { Type(node.key) } else { node.ty };
        match (node.op, right) {
            (Op::PtrToInt | Op::IntToPtr, _) => self.push(left)?,
            (Op::Zext, _) => self.push_as(left, ty, High::Zero)?,
            (Op::Sext, _) => self.push_as(left, ty, High::Sign)?,
            (Op::Trunc, _) => self.push_as(left, node.ty, High::Zero)?,
            (Op::Offset, _) => self.push_sum(left, (node.key as i32).into())?,
            (Op::Add, Shown::Literal(_, bits)) => self.push_sum(left, signed(bits, ty))?,
            (Op::Sub, Shown::Literal(_, bits)) => self.push_sum(left, signed(bits, ty).wrapping_neg())?,
            (Op::Index, _) => {
                self.push(left)?;
                self.push(right)?;
                self.words.extend([CONSTU, node.key.into(), MUL, PLUS]);
            }
            (op, _) => {
                let (word, high_left, high_right) = operation(op)?;
                self.push_as(left, ty, high_left)?;
                self.push_as(right, ty, high_right)?;
                self.words.push(word);
            }
        }
        Some(())
    }

    fn push_sum(&mut self, shown: Shown, addend: i64) -> Option<()> {
        self.push(shown)?;
        match addend {
            0 => {}
            1.. => self.words.extend([PLUS_UCONST, addend as u64]),
            _ => self.words.extend([CONSTU, addend.unsigned_abs(), MINUS]),
        }
        Some(())
    }

    fn push_as(&mut self, shown: Shown, ty: Type, high: High) -> Option<()> {
        let is_constant = self.base.is_some() && matches!(shown, Shown::Literal(..));
        let spare = if ty.is_integer() { Word::BITS - ty.width() } else { 0 };
        self.push(shown)?;
        match high {
            High::Ordered if ty == Type::WIDEST => self.words.extend([CONSTU, 1 << 63, XOR]),
            _ if spare == 0 => {}
            High::Zero | High::Ordered if !is_constant => self.words.extend([CONSTU, ty.greatest(), AND]),
            High::Sign if is_constant => {
                let bits = self.words.last_mut()?;
                *bits = signed(*bits, ty) as u64;
            }
            High::Sign => self.words.extend([CONSTU, spare.into(), SHL, CONSTU, spare.into(), SHRA]),
            _ => {}
        }
        Some(())
    }
}

fn signed(bits: Word, ty: Type) -> i64 {
    let spare = Word::BITS - ty.width();
    (bits << spare) as i64 >> spare
}

/// The word for `op`, and what it needs of each operand. Debuggers differ on the sign of a remainder.
fn operation(op: Op) -> Option<(u64, High, High)> {
    let both = |word, high| (word, high, high);
    Some(match op {
        Op::Add => both(PLUS, High::Any),
        Op::Sub => both(MINUS, High::Any),
        Op::Mul => both(MUL, High::Any),
        Op::And => both(AND, High::Any),
        Op::Or => both(OR, High::Any),
        Op::Xor => both(XOR, High::Any),
        Op::Shl => (SHL, High::Any, High::Zero),
        Op::Lshr => both(SHR, High::Zero),
        Op::Ashr => (SHRA, High::Sign, High::Zero),
        Op::Sdiv => both(DIV, High::Sign),
        Op::Eq => both(EQ, High::Zero),
        Op::Ne => both(NE, High::Zero),
        Op::Ult => both(LT, High::Ordered),
        Op::Ule => both(LE, High::Ordered),
        Op::Slt => both(LT, High::Sign),
        Op::Sle => both(LE, High::Sign),
        _ => return None,
    })
}
