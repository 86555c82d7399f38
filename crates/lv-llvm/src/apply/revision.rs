//! Writes the edits of a draft as steps, and keeps the handles in step with its compaction.

use lv_ir::{BlockId, Function, NodeId, Op};
use lv_opt::{Draft, Edit, Origins};

use super::{ScriptBuilder, Step};
use crate::capture::Handles;

/// Writes all but the PHIs' entries, and adds what is new to `handles`.
pub fn write_revision(draft: &Draft, handles: &mut Handles, script: &mut ScriptBuilder) {
    let function = draft.function();
    handles.values.resize(function.nodes.len(), 0);
    handles.blocks.resize(function.blocks.len(), 0);
    handles.successors.resize(function.edges.len(), 0);
    // The last instruction that was created, and the one that it is for.
    let mut created = (NodeId::NONE, NodeId::NONE);
    for &edit in draft.edits() {
        let terminator = |b| handles.values[function.blocks[b].terminator];
        match edit {
            Edit::Create { node, origin } => {
                let mut operands = [0; 3];
                for (operand, &v) in operands.iter_mut().zip(function.operands_of(&function.nodes[node])) {
                    *operand = script.value(function, handles, draft.value(v));
                }
                let place = handles.values[origin];
                handles.values[node] = script.create(&function.nodes[node], operands, place, place);
                created = (node, origin);
            }
            Edit::Copy { node, original, block } => {
                let (original, before) = (handles.values[original], terminator(block));
                handles.values[node] = script.make(Step::MakeCopy { original, before });
            }
            Edit::Sink { node, original, phi } => {
                let (original, before) = (handles.values[original], handles.values[phi]);
                handles.values[node] = script.make(Step::MakeCopy { original, before });
                script.push(Step::Focus(handles.values[node]));
                script.push(Step::SetOperand { index: 0, with: before });
            }
            Edit::Call { node } => {
                let (invoke, b) = (handles.values[node], function.nodes[node].block);
                let to = handles.blocks[function.edges[function.blocks[b].first_edge].to];
                script.push(Step::Focus(invoke));
                let jump = script.make(Step::AppendJump { block: handles.blocks[b], to });
                script.push(Step::CopyLoopId { from: invoke });
                handles.values[function.blocks[b].terminator] = jump;
                handles.values[node] = script.make(Step::InvokeToCall { invoke });
            }
            Edit::Narrow { block } => {
                script.push(Step::Focus(terminator(block)));
                let tested = function.operands_of(function.terminator_of(block))[0];
                let with = script.value(function, handles, draft.value(tested));
                script.push(Step::SetOperand { index: 0, with });
                for e in function.blocks[block].outgoing().skip(1) {
                    let value = script.value(function, handles, function.edges[e].case);
                    script.push(Step::SetCase { successor: handles.successors[e], value });
                }
            }
            Edit::Prune { block } => write_terminator(draft, block, handles, script),
            Edit::Phi { node, like } => {
                let (like, block) =
                    (script.value(function, handles, like), handles.blocks[function.nodes[node].block]);
                handles.values[node] = script.make(Step::MakePhi { like, block });
            }
            Edit::Block { block: b, edge, like } => {
                script.push(Step::Focus(terminator(like)));
                let block = script.make(Step::MakeBlock { after: handles.blocks[like] });
                let to = handles.blocks[function.edges[edge].to];
                handles.blocks[b] = block;
                handles.values[function.blocks[b].terminator] = script.make(Step::AppendJump { block, to });
            }
            Edit::Use { user, old, new } => {
                let new = script.value(function, handles, new);
                script.push(Step::SwapOperand {
                    instruction: handles.values[user],
                    old: handles.values[old],
                    new,
                });
            }
            Edit::Retarget { edge: e } => {
                let edge = function.edges[e];
                script.push(Step::Focus(terminator(edge.from)));
                script.push(Step::SetSuccessor { index: handles.successors[e], to: handles.blocks[edge.to] });
            }
            Edit::Replace { node } => {
                let passes_name = created == (draft.value(node), node);
                let with = script.value(function, handles, draft.value(node));
                script.push(Step::Replace { instruction: handles.values[node], with, passes_name });
            }
            Edit::Merge { node } => {
                script.push(Step::Merge {
                    follower: handles.values[node],
                    leader: handles.values[draft.value(node)],
                });
            }
            Edit::Redirect { node, address, copy, skipped } => {
                let address = script.value(function, handles, draft.value(address));
                script.push(Step::Redirect {
                    reader: handles.values[node],
                    address,
                    copy: handles.values[copy],
                    skipped,
                });
            }
            Edit::Split { node } => script.push(Step::HideFromDebugger { instruction: handles.values[node] }),
            Edit::Erase { node } => script.push(Step::Erase { instruction: handles.values[node] }),
        }
    }
}

/// Replaces the terminator of block `b`, which is pruned.
fn write_terminator(draft: &Draft, b: BlockId, handles: &mut Handles, script: &mut ScriptBuilder) {
    let function = draft.function();
    let (n, block) = (function.blocks[b].terminator, handles.blocks[b]);
    let mut edges = Vec::new();
    for e in function.blocks[b].outgoing().filter(|&e| function.edges[e].to.is_some()) {
        handles.successors[e] = edges.len() as u32;
        edges.push((function.edges[e].case, handles.blocks[function.edges[e].to]));
    }
    let (old, to) = (handles.values[n], edges[0].1);
    let tested = function.operands_of(&function.nodes[n]).first();
    let condition = tested.map_or(0, |&v| script.value(function, handles, v));
    script.push(Step::Focus(old));
    handles.values[n] = script.make(match function.nodes[n].op {
        Op::Jump => Step::AppendJump { block, to },
        Op::Branch => Step::AppendBranch { condition, on_true: to, on_false: edges[1].1 },
        _ => Step::AppendSwitch { block, condition, default: to },
    });
    for &(case, to) in edges[1..].iter().filter(|_| function.nodes[n].op == Op::Switch) {
        let value = script.value(function, handles, case);
        script.push(Step::AddCase { value, to });
    }
    script.push(Step::CopyLoopId { from: old });
    script.push(Step::EraseTerminator { terminator: old });
}

/// Makes `handles`, which are a draft's, those of its compacted function. `spare` is scratch memory.
pub fn follow_compaction(origins: &Origins, handles: &mut Handles, spare: &mut Handles) {
    std::mem::swap(handles, spare);
    handles.values.clear();
    // Compaction may add literals.
    handles.values.extend(origins.nodes.iter().map(|n| spare.values.get(n.0 as usize).copied().unwrap_or(0)));
    handles.blocks.clear();
    handles.blocks.extend(origins.blocks.iter().map(|&b| spare.blocks[b]));
    handles.successors.clear();
    handles.successors.extend(origins.edges.iter().map(|&e| spare.successors[e]));
}

/// Sets the entries of the PHIs whose rows `draft` changed. `function` and `handles` are the compacted ones.
pub fn write_rows(draft: &Draft, function: &Function, handles: &Handles, script: &mut ScriptBuilder) {
    for (block, &origin) in function.blocks.iter().zip(draft.origins().blocks.iter()) {
        for column in (0..block.phis).take_while(|_| draft.has_new_rows(origin)) {
            script.push(Step::Focus(handles.values[block.first + column]));
            for (&e, index) in function.incoming_of(block).iter().zip(0..) {
                let edge = &function.edges[e];
                let value = script.value(function, handles, function.operands[edge.row + column]);
                script.push(Step::SetIncoming { index, value, from: handles.blocks[edge.from] });
            }
            script.push(Step::TruncatePhi { count: block.incoming });
        }
    }
}
