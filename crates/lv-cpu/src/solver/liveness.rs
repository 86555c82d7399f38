//! The schedule for liveness: one backward sweep, and a stack for what only a loop makes live.

use lv_ir::{BlockId, NodeId, Op};
use lv_rules::Work;
use lv_rules::state::Presence;

#[inline(never)]
pub fn mark(work: &mut Work, stack: &mut Vec<NodeId>) {
    // Lifetime markers wait at the bottom of the stack until the end.
    stack.clear();
    for b in (0..work.shape.blocks).map(BlockId).rev() {
        if work.flow[b].presence == Presence::Absent {
            continue;
        }
        let block = work.blocks[b];
        for n in block.instructions().rev() {
            if work.is_live(n) || work.start_liveness(n) {
                let markers = stack.len();
                use_inputs(work, n, n, stack);
                while stack.len() > markers {
                    let passed = stack.pop().unwrap_or(n);
                    use_inputs(work, passed, n, stack);
                }
            } else if work.nodes[n].op == Op::Lifetime {
                stack.push(n);
            }
        }
    }
    stack.drain(..).for_each(|marker| work.follow_object(marker));
}

/// Uses the inputs of `n`, and stacks those that become live after the sweep has passed them.
#[inline(always)]
fn use_inputs(work: &mut Work, n: NodeId, sweep: NodeId, stack: &mut Vec<NodeId>) {
    for k in 0..work.input_count(n) {
        let revived = work.use_input(n, k);
        if revived.is_some() && revived > sweep {
            stack.push(revived);
        }
    }
}
