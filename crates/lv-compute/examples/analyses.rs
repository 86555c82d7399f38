//! Analyses two small functions in one batch.
//!
//! `LV_BACKEND=vulkan cargo run --release -p lv-compute --example analyses`

use std::process::ExitCode;

use lv_compute::{BitMatrix, Compute, Graph, Operation, Operator};

fn main() -> ExitCode {
    analyse().map_or_else(
        |error| {
            eprintln!("analyses: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn analyse() -> lv_compute::Result<()> {
    let mut compute = Compute::from_env()?;

    // Blocks 0 to 3 are a diamond, and 4 to 6 are a loop.
    let edges = [[0, 1], [0, 2], [1, 3], [2, 3], [4, 5], [5, 5], [5, 6]];
    let graph = Graph::new(7, &edges, &[0, 4])?.with_components(&[4, 3])?;
    let tree = compute.dominators(&graph)?;

    // One variable, written in block 1 and read in block 3.
    let (mut uses, mut defs) = (BitMatrix::new(7, 1)?, BitMatrix::new(7, 1)?);
    defs.set(1, 0);
    uses.set(3, 0);
    let live = compute.liveness(&graph, &uses, &defs)?;
    for block in 0..7 {
        let (dominator, is_live) = (tree.immediate_dominator(block), live.live_in.get(block as usize, 0));
        println!("block {block}: dominator {dominator:?}, variable live on entry: {is_live}");
    }

    let sum = Operation { operator: Operator::Add, width: 8, a: 200, b: 100 };
    println!("i8 200 + 100 = {:?}", compute.evaluate(&[sum])?[0]);
    println!("{:#?}", compute.statistics());
    Ok(())
}
