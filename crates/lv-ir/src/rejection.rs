//! Why the checker refuses a plan.

use crate::{BlockId, EdgeId, Function, NodeId};

/// The rule that a plan breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// An index names nothing, or a list is out of order.
    #[error("an index is out of range")]
    OutOfRange,
    /// A block is in no chain, or in two.
    #[error("{0} is not in exactly one chain")]
    BrokenChain(BlockId),
    /// A block that must stay goes.
    #[error("{0} must stay")]
    NeededBlock(BlockId),
    /// A terminator is left with the wrong edges, or an edge with no block at one end.
    #[error("the edges of {0} do not fit its terminator")]
    WrongEdges(BlockId),
    /// An instruction with an effect is erased.
    #[error("{0} may not be erased")]
    NotRemovable(NodeId),
    /// An instruction that may trap or has an effect is hoisted.
    #[error("{0} may not be hoisted")]
    NotCheap(NodeId),
    /// A replacement has another type, or is itself replaced.
    #[error("the replacement of {0} does not fit it")]
    Misfit(NodeId),
    /// Merged instructions differ.
    #[error("{0} is not equal to its leader")]
    NotEqual(NodeId),
    /// An erased value is still used.
    #[error("{0} is erased but still used")]
    StillUsed(NodeId),
    /// A value does not dominate a use.
    #[error("{0} does not dominate its use")]
    NotDominated(NodeId),
    /// Two edges from one block give a PHI different values.
    #[error("{0} has two values for one predecessor")]
    TwoArguments(NodeId),
    /// A reason does not fit its fate, or names a value that is not there yet.
    #[error("the reason for erasing {0} does not fit")]
    WrongReason(NodeId),
    /// A constant is not what the operation gives.
    #[error("{0} need not be its constant")]
    WrongConstant(NodeId),
    /// An instruction does not simplify to its replacement.
    #[error("{0} need not equal its replacement")]
    NotSame(NodeId),
    /// A write lies between a load and the store or load that replaces it.
    #[error("memory may change before {0}")]
    Clobbered(NodeId),
    /// A bound that a proof uses does not follow from the operands.
    #[error("{0} need not lie within its bound")]
    WrongBound(NodeId),
    /// An operand becomes a constant that no condition makes of it.
    #[error("an operand of {0} need not be its constant")]
    WrongOperand(NodeId),
    /// A block can take another edge than the one that is left.
    #[error("{0} need not take its edge")]
    WrongChoice(BlockId),
    /// A step through the control flow does not apply where it is taken.
    #[error("the step at {0} does not apply")]
    WrongStep(EdgeId),
    /// A replacement is not where the reasons lead.
    #[error("the reasons for {0} lead to another replacement")]
    WrongReplacement(NodeId),
    /// A block is joined, hoisted or ended otherwise than the steps leave it.
    #[error("the steps leave {0} otherwise")]
    WrongBlock(BlockId),
    /// An edge does not go where the old path went.
    #[error("the steps lead {0} elsewhere")]
    WrongTarget(EdgeId),
    /// An edge passes other values than the old path did.
    #[error("the steps give {0} other arguments")]
    WrongArgument(EdgeId),
    /// A select does not pick what its branch did.
    #[error("the select {0} does not do what its branch did")]
    WrongSelect(NodeId),
    /// A PHI is used on a path that now misses it.
    #[error("{0} is used on a path that misses it")]
    Bypassed(NodeId),
    /// Edits that need a round each stand in one plan.
    #[error("the plan mixes the edits of several rounds")]
    Mixed,
    /// A rewrite's pattern or condition does not hold.
    #[error("{0} does not match its rule")]
    NoMatch(NodeId),
    /// A threaded edge passes a block that must not be copied, or that heads or ends a loop.
    #[error("{0} may not pass its target")]
    NotPassable(EdgeId),
    /// A pruned edge may be taken, and lead elsewhere than the default.
    #[error("{0} may not be pruned")]
    NeededEdge(EdgeId),
    /// A witness has other bytes than its access needs, or has them in another form.
    #[error("the witness of {0} does not give its bytes")]
    NotSupplied(NodeId),
    /// An erased write may be read.
    #[error("what {0} writes may be read")]
    Observed(NodeId),
    /// A threaded edge may go another way.
    #[error("{0} does not decide the test of its target")]
    NotDecided(EdgeId),
}

impl Rejection {
    /// The error in words, with the text of the instruction that it is about.
    pub fn explain(self, function: &Function) -> String {
        use Rejection::*;
        let n = match self {
            OutOfRange | Mixed | WrongSelect(_) => return self.to_string(),
            BrokenChain(b) | NeededBlock(b) | WrongEdges(b) | WrongChoice(b) | WrongBlock(b) => {
                terminator(function, b)
            }
            NotPassable(e) | NeededEdge(e) | NotDecided(e) | WrongStep(e) | WrongTarget(e)
            | WrongArgument(e) => {
                function.edges.get(e.0 as usize).map_or(NodeId::NONE, |edge| terminator(function, edge.from))
            }
            NotRemovable(n) | NotCheap(n) | Misfit(n) | NotEqual(n) | StillUsed(n) | NotDominated(n)
            | TwoArguments(n) | WrongReason(n) | WrongConstant(n) | NotSame(n) | Clobbered(n)
            | WrongBound(n) | WrongOperand(n) | WrongReplacement(n) | Bypassed(n) | NoMatch(n)
            | NotSupplied(n) | Observed(n) => n,
        };
        format!("{self}, at `{}`", function.node_text(n))
    }
}

fn terminator(function: &Function, b: BlockId) -> NodeId {
    function.blocks.get(b.0 as usize).map_or(NodeId::NONE, |block| block.terminator)
}

#[inline]
pub(crate) fn require(holds: bool, otherwise: Rejection) -> Result<(), Rejection> {
    if holds { Ok(()) } else { Err(otherwise) }
}
