//! The forest of loops against its definition, and the passes for loops on generated control flow.

use lv_ir::generate::Workload;
use lv_ir::{BlockId, Definition, Function};
use lv_opt::{Editor, Hoister, LoopForest, Rotator};

fn functions() -> impl Iterator<Item = Function> {
    let workloads = [Workload::Random, Workload::Irreducible, Workload::Nest, Workload::Dispatch];
    (0..400).flat_map(move |seed| workloads[seed % 4].generate(20 + seed % 200, 64, seed as u64))
}

/// The blocks that a walk forwards from `start` reaches, if it never leaves `barrier`.
fn reached(function: &Function, start: BlockId, barrier: BlockId) -> Vec<BlockId> {
    let (mut seen, mut next) = (vec![start], 0);
    while let Some(&b) = seen.get(next) {
        for edge in function.edges_of(&function.blocks[b]) {
            if b != barrier && !seen.contains(&edge.to) {
                seen.push(edge.to);
            }
        }
        next += 1;
    }
    seen
}

/// The natural loop of `header` in ascending order, or nothing.
fn by_definition(function: &Function, header: BlockId) -> Vec<BlockId> {
    let [all, around] = [BlockId::NONE, header].map(|barrier| reached(function, BlockId::ENTRY, barrier));
    let is_dominated = |b: &BlockId| all.contains(b) && (*b == header || !around.contains(b));
    let latches =
        || function.edges.iter().filter(|edge| edge.to == header).map(|edge| edge.from).filter(is_dominated);
    let leads_back = |b: BlockId| {
        let later = reached(function, b, header);
        latches().any(|latch| b == header || (latch != header && later.contains(&latch)))
    };
    function.blocks.ids().filter(|&b| is_dominated(&b) && leads_back(b)).collect()
}

#[test]
fn the_forest_has_each_natural_loop_with_its_blocks_and_its_place() {
    let (mut forest, mut nested) = (LoopForest::default(), 0);
    for function in functions() {
        forest.compute(&function);
        let loops: Vec<_> = function.blocks.ids().map(|b| (b, by_definition(&function, b))).collect();
        let loops: Vec<_> = loops.into_iter().filter(|it| !it.1.is_empty()).collect();
        assert!(forest.ids().rev().map(|l| forest[l].header).eq(loops.iter().map(|it| it.0)));
        let nearest = |b: BlockId, but: BlockId| {
            loops.iter().rfind(|it| it.0 != but && it.1.contains(&b)).map(|it| it.0)
        };
        let header_of = |l: lv_opt::LoopId| l.is_some().then(|| forest[l].header);
        for (l, (header, blocks)) in forest.ids().rev().zip(&loops) {
            let mut listed = forest.blocks(l).to_vec();
            assert!(listed.is_sorted() || !forest[l].is_innermost);
            listed.sort();
            assert_eq!(&listed, blocks);
            assert!(function.blocks.ids().all(|b| forest.contains(l, b) == blocks.contains(&b)));
            assert_eq!(header_of(forest[l].parent), nearest(*header, *header));
            assert_eq!(forest[l].is_innermost, forest.ids().all(|other| forest[other].parent != l));
            nested += u32::from(forest[l].parent.is_some());
        }
        assert!(function.blocks.ids().all(|b| header_of(forest.loop_of(b)) == nearest(b, BlockId::NONE)));
    }
    assert!(nested > 100, "only {nested} loops lay in others");
}

#[test]
fn a_deep_nest_needs_no_deep_stack() {
    let (function, mut forest) = (Workload::Nest.generate(200_000, 64, 1).remove(0), LoopForest::default());
    forest.compute(&function);
    let parents =
        std::iter::successors(forest.ids().next(), |&l| Some(forest[l].parent).filter(|l| l.is_some()));
    assert!(parents.count() > 10_000);
}

#[test]
fn rotation_and_hoisting_leave_a_valid_function_and_edit_only_what_they_count() {
    let (mut editor, mut rotator, mut hoister) = (Editor::default(), Rotator::default(), Hoister::default());
    let mut totals = [0, 0];
    for function in functions() {
        let mut definition = Definition::detached(function);
        let rotated = rotator.run(&mut editor, &mut definition);
        assert_eq!(definition.verify(), Ok(()));
        let hoisted = hoister.run(&mut editor, &mut definition);
        assert_eq!(definition.verify(), Ok(()));
        assert_eq!(definition.is_edited(), rotated + hoisted != 0);
        totals = [totals[0] + rotated, totals[1] + hoisted];
    }
    assert!(totals.iter().all(|&total| total > 10), "{totals:?}");
}
