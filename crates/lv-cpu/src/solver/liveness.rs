//! The schedule for liveness: one backward sweep, and a stack for what only a loop makes live.

use lv_ir::{NONE, op};
use lv_rules::Work;
use lv_rules::state::presence;

#[inline(never)]
pub fn mark(work: &mut Work, stack: &mut Vec<u32>) {
    // Lifetime markers wait at the bottom of the stack until the end.
    stack.clear();
    for b in (0..work.shape.blocks).rev() {
        if work.flow[b].presence == presence::ABSENT {
            continue;
        }
        let block = work.blocks[b];
        for n in (block.first..block.terminator + 1).rev() {
            if work.is_live(n) || work.start_liveness(n) {
                let markers = stack.len();
                use_inputs(work, n, n, stack);
                while stack.len() > markers {
                    let passed = stack.pop().unwrap_or(n);
                    use_inputs(work, passed, n, stack);
                }
            } else if work.nodes[n].op == op::LIFETIME {
                stack.push(n);
            }
        }
    }
    stack.drain(..).for_each(|marker| work.follow_object(marker));
}

/// Uses the inputs of `n`, and stacks those that become live after the sweep has passed them.
#[inline(always)]
fn use_inputs(work: &mut Work, n: u32, sweep: u32, stack: &mut Vec<u32>) {
    for k in 0..work.input_count(n) {
        let revived = work.use_input(n, k);
        if revived != NONE && revived > sweep {
            stack.push(revived);
        }
    }
}
