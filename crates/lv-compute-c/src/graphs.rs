//! The exports that take a graph.

use std::ffi::c_char;

use lv_compute::{BitMatrix, Compute, Graph, Result};

use crate::border::{Output, input, present, report};

const NO_DOMINATOR: u32 = u32::MAX - 1;
const UNREACHABLE: u32 = u32::MAX;

/// `lv_graph`.
#[repr(C)]
struct RawGraph {
    node_count: usize,
    edges: *const [u32; 2],
    edge_count: usize,
    roots: *const u32,
    root_count: usize,
    component_sizes: *const u32,
    component_count: usize,
}

/// # Safety
/// Each of the graph's arrays must be null or as long as its count.
unsafe fn checked(graph: Option<&RawGraph>) -> Result<Graph> {
    let raw = present(graph, "graph")?;
    // SAFETY: the caller's promise.
    let (edges, roots, sizes) = unsafe {
        (
            input(raw.edges, raw.edge_count, "edges")?,
            input(raw.roots, raw.root_count, "roots")?,
            input(raw.component_sizes, raw.component_count, "component_sizes")?,
        )
    };
    let graph = Graph::new(raw.node_count, edges, roots)?;
    if sizes.is_empty() { Ok(graph) } else { graph.with_components(sizes) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lv_compute_reachability(
    compute: Option<&mut Compute>,
    graph: Option<&RawGraph>,
    reached: *mut u8,
) -> *mut c_char {
    // SAFETY: the caller's promise.
    report(|| unsafe {
        let graph = checked(graph)?;
        let reached = Output::new(reached, graph.nodes(), "reached")?;
        reached.write(present(compute, "compute")?.reachability(&graph)?.into_iter().map(u8::from));
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lv_compute_dominators(
    compute: Option<&mut Compute>,
    graph: Option<&RawGraph>,
    immediate: *mut u32,
) -> *mut c_char {
    // SAFETY: the caller's promise.
    report(|| unsafe {
        let graph = checked(graph)?;
        let immediate = Output::new(immediate, graph.nodes(), "immediate")?;
        let tree = present(compute, "compute")?.dominators(&graph)?;
        let without = |node| if tree.is_reachable(node) { NO_DOMINATOR } else { UNREACHABLE };
        immediate.write(
            (0..graph.nodes() as u32).map(|node| tree.immediate_dominator(node).unwrap_or(without(node))),
        );
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lv_compute_dominator_matrix(
    compute: Option<&mut Compute>,
    graph: Option<&RawGraph>,
    matrix: *mut u32,
) -> *mut c_char {
    // SAFETY: the caller's promise.
    report(|| unsafe {
        let graph = checked(graph)?;
        let matrix = Output::new(matrix, graph.nodes(), "matrix")?;
        matrix.write(present(compute, "compute")?.dominator_matrix(&graph)?.words().iter().copied());
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lv_compute_liveness(
    compute: Option<&mut Compute>,
    graph: Option<&RawGraph>,
    variables: usize,
    uses: *const u32,
    defs: *const u32,
    live_in: *mut u32,
    live_out: *mut u32,
) -> *mut c_char {
    // SAFETY: the caller's promise; the inputs are copied before the outputs are written.
    report(|| unsafe {
        let graph = checked(graph)?;
        let words = graph.nodes().saturating_mul(variables.div_ceil(32));
        let (live_in, live_out) =
            (Output::new(live_in, words, "live_in")?, Output::new(live_out, words, "live_out")?);
        let matrix = |start, name| {
            BitMatrix::from_words(graph.nodes(), variables, input(start, words, name)?.to_vec())
        };
        let live =
            present(compute, "compute")?.liveness(&graph, &matrix(uses, "uses")?, &matrix(defs, "defs")?)?;
        live_in.write(live.live_in.words().iter().copied());
        live_out.write(live.live_out.words().iter().copied());
        Ok(())
    })
}
