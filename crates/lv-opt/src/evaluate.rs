//! Works out an instruction on integers whose operands are known.

use lv_ir::{Function, Node, NodeId, Word};
use lv_rules::integer;

/// The value of `node`, if `known` has that of each operand and the operation is defined on those.
pub fn evaluate(function: &Function, node: &Node, known: impl Fn(NodeId) -> Option<Word>) -> Option<Word> {
    if !node.op.is_arithmetic() || !node.ty.is_integer() {
        return None;
    }
    let (operands, mut bits) = (function.operands_of(node), [0; 3]);
    for (own, &v) in bits.iter_mut().zip(operands) {
        *own = known(v)?;
    }
    let width = function.nodes[operands[0]].ty.width();
    let folded = integer::fold(node.op, width, node.ty.width(), bits[0], bits[1], bits[2]);
    folded.defined.then_some(folded.bits)
}
