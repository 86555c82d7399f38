//! Splits allocas and makes values of them.
//!
//! A round [surveys](survey) the uses of each alloca, cuts those that do not escape into [parts](parts), finds the
//! [joins](joins) where a part may need a PHI, and [rewrites](rewrite) the uses in the order of the dominator tree.
//! A part has no type: it holds some bytes of a [source](sources). Only a read makes instructions, PHIs included,
//! so what nothing reads costs nothing, and what is read as it was written needs no cast.

mod bits;
mod debug;
mod frontiers;
mod host;
mod joins;
mod memory;
mod parts;
mod rewrite;
mod sources;
mod speculate;
mod survey;
mod tables;
mod tidy;

use lv_ir::Definition;

pub use host::{Constant, Constants, NoConstants};

use crate::Editor;

/// Each round frees the allocas whose addresses the one before held in memory.
const MOST_ROUNDS: u32 = 12;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Promoter {
    survey: survey::Survey,
    parts: parts::Parts,
    speculator: speculate::Speculator,
    tables: tables::Tables,
    state: rewrite::State,
}

impl Promoter {
    /// Promotes what it can in `definition`, and counts the rewrites.
    pub fn run(
        &mut self,
        editor: &mut Editor,
        definition: &mut Definition,
        constants: &dyn Constants,
    ) -> u32 {
        let mut rewrites = 0;
        for round in 1..=MOST_ROUNDS {
            let Self { survey, parts, speculator, tables, state } = self;
            survey.run(definition);
            let promoted = parts.run(survey, definition);
            let speculated = speculator.plan(survey, definition);
            let spared = tables.find(survey, definition);
            if promoted + speculated + spared == 0 && survey.chores.is_empty() {
                break;
            }
            let is_last = round == MOST_ROUNDS || (speculated + spared == 0 && !survey.frees_another());

            let Definition { function, cold, header, .. } = definition;
            editor.open(function, cold);
            let target = bits::Target::new(function, header, constants);
            speculator.apply(editor, function);
            if promoted != 0 {
                rewrite::Rewriter { editor, function, target, survey, parts, state }.run();
            }
            editor.widen_rows();
            tables.apply(editor, survey);
            let count = promoted + speculated + spared + tidy::run(editor, target, &survey.chores, is_last);
            if count == 0 {
                editor.abandon(cold)
            } else {
                editor.close(definition)
            }
            rewrites += count;
            if is_last {
                break;
            }
        }
        rewrites
    }
}
