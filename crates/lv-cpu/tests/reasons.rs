//! The checker refuses wrong threads, accesses and rewrites of PHIs, whichever backend or rule they come from.
//!
//! Each test takes a reason that the solver finds and the checker accepts. It then plants faults: in the reason,
//! as a faulty backend would, or in the function, which leaves the plan that a rule blind to that change would give.

use lv_cpu::solve_all;
use lv_ir::Rejection::{
    self, Clobbered, Mixed, NeededEdge, NoMatch, NotDecided, NotPassable, NotSupplied, Observed, OutOfRange,
    WrongReason,
};
use lv_ir::text::parse_with_names;
use lv_ir::{Access, Checker, EdgeId, Function, NodeId, Plan, Request, Rewrite, Stages, Thread};

/// A function, and a plan with one right reason.
struct Case {
    text: &'static str,
    plan: Plan,
}

/// What every text may use.
const VALUES: &str = "
    c: i1 = argument; d: i1 = argument; b: i8 = argument; x: i32 = argument; y: i32 = argument
    p: ptr = argument; q: ptr = argument; own: ptr = argument [identified]; g: ptr = global";

fn parse(text: &str) -> Function {
    parse_with_names(&format!("{VALUES}\n{text}")).unwrap().0.function
}

fn node(text: &str, name: &str) -> NodeId {
    let text = format!("{VALUES}\n{text}");
    NodeId(parse_with_names(&text).unwrap().1.iter().position(|&other| other == name).expect(name) as u32)
}

fn check(text: &str, plan: &Plan) -> Result<(), Rejection> {
    Checker::default().check_reasons(&parse(text), plan)
}

impl Case {
    /// `select` leaves one reason of those that the solver finds.
    #[track_caller]
    fn solve(text: &'static str, stage: Stages, select: impl Fn(&mut Plan)) -> Self {
        let mut plan = solve_all(&[parse(text)], &Request::new(stage), 1).remove(0);
        assert_eq!(check(text, &plan), Ok(()));
        select(&mut plan);
        assert_eq!(plan.rewrites(), 1, "the solver does not find it");
        Self { text, plan }
    }

    /// Edges are numbered in the order of the text.
    #[track_caller]
    fn thread(text: &'static str, edge: EdgeId, onward: EdgeId) -> Self {
        Self::solve(text, Stages::THREAD, |plan| plan.threads.retain(|&it| it == Thread { edge, onward }))
    }

    /// The verdict on the instruction `n`, with the instruction called `witness`.
    #[track_caller]
    fn access(text: &'static str, witness: &str) -> (Self, NodeId) {
        let pair = (node(text, "n"), node(text, witness));
        (
            Self::solve(text, Stages::DSE, |plan| plan.accesses.retain(|it| (it.node, it.witness) == pair)),
            pair.0,
        )
    }

    /// The rewrite of the instruction `n`.
    #[track_caller]
    fn rewrite(text: &'static str, rule: u32) -> (Self, NodeId) {
        let node = node(text, "n");
        (
            Self::solve(text, Stages::COMBINE, |plan| {
                plan.rewrites.retain(|&it| it == Rewrite { node, rule })
            }),
            node,
        )
    }

    /// The plan must be refused for the function that has `wrong` in place of `right`.
    #[track_caller]
    fn refuses_with(&self, right: &str, wrong: &str, rejection: Rejection) {
        assert_eq!(self.text.matches(right).count(), 1, "`{right}` must stand in one place");
        assert_eq!(check(&self.text.replace(right, wrong), &self.plan), Err(rejection));
    }

    /// The plan must be refused for the function with this trait.
    #[track_caller]
    fn refuses_in(&self, function_trait: &str, rejection: Rejection) {
        assert_eq!(
            check(&format!("function f [{function_trait}]\n{}", self.text), &self.plan),
            Err(rejection)
        );
    }

    #[track_caller]
    fn refuses_after(&self, damage: impl Fn(&mut Plan), rejection: Rejection) {
        let mut plan = self.plan.clone();
        damage(&mut plan);
        assert_eq!(check(self.text, &plan), Err(rejection));
    }
}

const FORK: &str = "
    entry: branch c -> left, right
    left: jump -> join(1)
    right: jump -> join(x)
    join(a: i32): other; t: i1 = eq a, 1; branch t -> yes, no
    no: exit
    yes: exit";

#[test]
fn a_thread_must_take_the_edge_that_its_argument_picks() {
    let e = EdgeId(2);
    let case = Case::thread(FORK, e, EdgeId(4));
    case.refuses_after(|plan| plan.threads[0].onward = EdgeId(5), NotDecided(e));
    case.refuses_after(|plan| plan.threads[0].edge = EdgeId(3), NotDecided(EdgeId(3)));
    case.refuses_after(|plan| plan.threads[0].onward = EdgeId(0), NotPassable(e));
    case.refuses_with("join(1)", "join(2)", NotDecided(e));
    case.refuses_with("join(1)", "join(y)", NotDecided(e));
    case.refuses_with("eq", "ne", NotDecided(e));
}

#[test]
fn a_thread_must_not_copy_what_is_unique_or_split_a_loop() {
    let e = EdgeId(2);
    let case = Case::thread(FORK, e, EdgeId(4));
    case.refuses_with("other", "other [unique]", NotPassable(e));
    case.refuses_with("no: exit", "no: jump -> join(x)", NotPassable(e));
    case.refuses_with("t -> yes", "t -> right", NotPassable(e));
    case.refuses_with("left: jump", "left: exit", NotPassable(e));
    for function_trait in ["convergent", "fixed_flow", "keep_branches"] {
        case.refuses_in(function_trait, NotPassable(e));
    }
}

#[test]
fn a_thread_must_follow_from_the_tests_on_its_way() {
    let text = "
        entry: s: i1 = ult x, 10; branch s -> left, right
        left: jump -> join
        right: jump -> join
        join: t: i1 = ult x, 11; branch t -> yes, no
        yes: exit
        no: exit";
    let e = EdgeId(2);
    let case = Case::thread(text, e, EdgeId(4));
    case.refuses_with("-> left, right", "-> right, left", NotDecided(e));
    case.refuses_with("x, 10", "x, 12", NotDecided(e));
    case.refuses_with("x, 10", "y, 10", NotDecided(e));
    case.refuses_with("s: i1 = ult", "s: i1 = slt", NotDecided(e));
}

#[test]
fn a_thread_to_a_default_must_miss_every_case() {
    let text = "
        entry: branch c -> left, right
        left: jump -> join(4)
        right: jump -> join(x)
        join(a: i32): switch a -> other, 3: low, 5: high
        other: exit
        low: exit
        high: exit";
    let e = EdgeId(2);
    let case = Case::thread(text, e, EdgeId(4));
    case.refuses_with("join(4)", "join(3)", NotDecided(e));
    case.refuses_with("join(4)", "join(5)", NotDecided(e));
    case.refuses_after(|plan| plan.threads[0].onward = EdgeId(6), NotDecided(e));
}

#[test]
fn a_pruned_edge_must_be_needless() {
    let text = "
        entry: a: i32 = and x, 6; switch a -> other, 1: one, 2: two, 4: four
        other: exit
        one: exit
        two: exit
        four: exit";
    let e = EdgeId(1);
    let case = Case::thread(text, e, e);
    case.refuses_with("x, 6", "x, 7", NeededEdge(e));
    case.refuses_with("and", "xor", NeededEdge(e));
    for edge in [0, 2, 3].map(EdgeId) {
        case.refuses_after(|plan| plan.threads[0] = Thread { edge, onward: edge }, NeededEdge(edge));
    }
    let shortened = Thread { edge: EdgeId(0), onward: Thread::SHORTENS };
    case.refuses_after(|plan| plan.threads[0] = shortened, NeededEdge(EdgeId(0)));

    let case = Case::thread("entry: branch c -> on, never \n on: exit \n never: unreachable", e, e);
    case.refuses_with("never: unreachable", "never: other; unreachable", NeededEdge(e));
    case.refuses_with("-> on, never", "-> never, on", NeededEdge(e));
}

const RELOAD: &str = "
    entry: a: ptr = offset p [offset 4]; w: store x, p [bytes 4]; branch c -> side, join
    side: store y, a [bytes 4]; jump -> join
    join: n: i32 = load p [bytes 4]; jump -> end
    end: exit n";

#[test]
fn a_forwarded_load_must_have_no_write_on_any_path() {
    let (case, n) = Case::access(RELOAD, "w");
    case.refuses_with("ptr = offset p [offset 4]", "ptr = offset p [offset 3]", Clobbered(n));
    case.refuses_with("store y, a", "store y, q", Clobbered(n));
    case.refuses_with("store y, a [bytes 4]", "fill p, i8 0, y", Clobbered(n));
    case.refuses_with("store y, a [bytes 4]", "other [clobbers]", Clobbered(n));
    case.refuses_with("jump -> end", "store y, p [bytes 4]; branch d -> join, end", Clobbered(n));
    case.refuses_in("keep_accesses", WrongReason(n));
}

#[test]
fn a_witness_must_dominate_and_have_the_bytes() {
    let (case, n) = Case::access(RELOAD, "w");
    case.refuses_with("store x, p [bytes 4]", "store x, q [bytes 4]", NotSupplied(n));
    case.refuses_with("store x, p [bytes 4]", "store b, p [bytes 1]", NotSupplied(n));
    case.refuses_after(|plan| plan.accesses[0].skipped = 1, NotSupplied(n));
    case.refuses_after(|plan| plan.accesses[0].witness = NodeId(0), NotSupplied(n));
    case.refuses_after(|plan| plan.accesses[0].witness = n + 1, WrongReason(n));
    case.refuses_after(|plan| plan.accesses[0].witness = n, Observed(n));

    let text = "
        entry: branch c -> store, other
        store: w: store x, p [bytes 4]; jump -> load
        load: n: i32 = load p [bytes 4]; exit n
        other: exit";
    let (case, n) = Case::access(text, "w");
    case.refuses_with(", other", ", load", Clobbered(n));
}

#[test]
fn a_type_tag_must_not_outweigh_an_address() {
    let text = "
        entry: a: ptr = index q, y [stride 4]; w: store x, p [bytes 4, class 2]
        store y, a [bytes 4, class 6]; n: i32 = load p [bytes 4, class 2]; exit n";
    let (case, n) = Case::access(text, "w");
    case.refuses_with("class 6", "class 2", Clobbered(n));
    case.refuses_with("ptr = index q", "ptr = index p", Clobbered(n));
    case.refuses_with("store y, a", "store y, p", Clobbered(n));
}

#[test]
fn a_call_must_not_reach_the_bytes() {
    let text = "
        entry: store q, g [bytes 8]; w: store x, own [bytes 4]
        other [clobbers]; n: i32 = load own [bytes 4]; exit n";
    let (case, n) = Case::access(text, "w");
    case.refuses_with("store q, g", "store own, g", Clobbered(n));
    case.refuses_with("other", "other own", Clobbered(n));
    case.refuses_with("clobbers", "clobbers, synchronizes", Clobbered(n));
}

#[test]
fn a_repeated_store_must_leave_the_same_value_and_type() {
    let text = "
        entry: w: store x, p [bytes 4, class 2]; a: i32 = load q [bytes 4]
        n: store x, p [class 2, bytes 4]; exit a";
    let (case, n) = Case::access(text, "w");
    case.refuses_with("n: store x", "n: store y", NotSupplied(n));
    case.refuses_with("class 2, bytes 4", "class 6, bytes 4", NotSupplied(n));
    case.refuses_with("a: i32 = load q [bytes 4]", "a: store y, q [bytes 4, class 6]", Clobbered(n));
}

#[test]
fn a_dead_store_must_be_read_on_no_path() {
    let text = "
        entry: a: ptr = offset p [offset 4]; n: store x, p [bytes 4]; branch c -> side, join
        side: i32 = load a [bytes 4]; jump -> join
        join: store y, p [bytes 4]; exit";
    let (case, n) = Case::access(text, "n");
    case.refuses_with("ptr = offset p [offset 4]", "ptr = offset p [offset 3]", Observed(n));
    case.refuses_with("i32 = load a", "i32 = load q", Observed(n));
    case.refuses_with("i32 = load a [bytes 4]", "fill g, p, i32 4", Observed(n));
    case.refuses_with("i32 = load a [bytes 4]", "other", Observed(n));
    case.refuses_with("jump -> join", "exit", Observed(n));
    case.refuses_with("store y, p [bytes 4]", "store b, p [bytes 1]", Observed(n));
    case.refuses_with("store y, p [bytes 4]", "store y, q [bytes 4]", Observed(n));
}

#[test]
fn a_dead_store_to_a_slot_must_not_be_seen_through_another_pointer() {
    let (case, n) = Case::access(
        "entry: slot: ptr = alloca; store q, g [bytes 8]; n: store x, slot [bytes 4]; other; exit",
        "n",
    );
    case.refuses_with("store q, g", "store slot, g", Observed(n));
    case.refuses_with("other", "other slot", Observed(n));
}

#[test]
fn the_source_of_a_copy_must_last_until_it_is_read() {
    let text = "
        entry: slot: ptr = alloca; w: fill slot, own, i32 8
        store x, g [bytes 4]; n: i32 = load slot [bytes 4]; exit n";
    let (case, n) = Case::access(text, "w");
    case.refuses_with("store x, g", "store x, own", Clobbered(n));
    case.refuses_with("store x, g", "store x, slot", Clobbered(n));
    // The call cannot write the source, but it may free it.
    case.refuses_with("store x, g [bytes 4]", "other [clobbers]", Clobbered(n));
    case.refuses_with("own, i32 8", "own, i32 3", NotSupplied(n));
    case.refuses_after(|plan| plan.accesses[0].skipped = 4, NotSupplied(n));
    case.refuses_after(|plan| plan.accesses[0].skipped = Access::RESTORES, NotSupplied(n));
}

#[test]
fn what_sinks_below_a_phi_must_be_alike_on_every_edge() {
    let text = "
        entry: branch c -> left, right
        left: l: i32 = add x, 1; jump -> join(l)
        right: r: i32 = add y, 1; jump -> join(r)
        join(n: i32): exit n";
    let (case, n) = Case::rewrite(text, Rewrite::SINK);
    case.refuses_with("r: i32 = add", "r: i32 = sub", NoMatch(n));
    case.refuses_with("y, 1", "y, 2", NoMatch(n));
    case.refuses_with("x, 1", "x, 1 [nsw]", NoMatch(n));
    case.refuses_with("join(r)", "join(y)", NoMatch(n));
    case.refuses_with("join(r)", "join(1)", NoMatch(n));
    case.refuses_with("exit n", "jump -> join(l)", NoMatch(n));
    case.refuses_in("fixed_flow", NoMatch(n));
}

#[test]
fn a_literal_that_sinks_with_extensions_must_be_one_of_their_values() {
    let text = "
        entry: switch x -> join(255), 1: left, 2: right
        left: l: i32 = zext b; jump -> join(l)
        right: r: i32 = zext b; jump -> join(r)
        join(n: i32): exit n";
    let (case, n) = Case::rewrite(text, Rewrite::SINK);
    case.refuses_with("255", "256", NoMatch(n));
    case.refuses_with("r: i32 = zext b", "r: i32 = zext c", NoMatch(n));
}

#[test]
fn what_folds_into_a_phi_must_be_constant_on_every_edge() {
    let text = "
        entry: branch c -> side, join(6)
        side: jump -> join(9)
        join(a: i32): n: i32 = udiv a, 3; exit n";
    let (case, n) = Case::rewrite(text, Rewrite::FOLD_INTO_PHI);
    case.refuses_with("join(9)", "join(x)", NoMatch(n));
    case.refuses_with("a, 3", "a, y", NoMatch(n));
    case.refuses_with("a, 3", "a, 0", NoMatch(n));
    case.refuses_after(|plan| plan.rewrites[0].rule = Rewrite::SINK, NoMatch(n));
}

#[test]
fn the_cases_of_a_narrowed_switch_must_fit() {
    let text = "entry: a: i32 = zext b; n: switch a -> other, 255: last \n other: exit \n last: exit";
    let (case, n) = Case::rewrite(text, Rewrite::NARROW_SWITCH);
    case.refuses_with("255", "256", NoMatch(n));
    case.refuses_with("zext", "sext", NoMatch(n));
}

#[test]
fn a_pointer_that_is_not_null_must_have_been_accessed_on_every_path() {
    let text = "
        entry: branch c -> access, other
        access: a: ptr = offset p [offset 8, inbounds]; store x, a [bytes 4]; jump -> test
        test: n: i1 = eq p, null; exit n
        other: exit";
    let (case, n) = Case::rewrite(text, Rewrite::ACCESSED);
    case.refuses_with(", other", ", test", NoMatch(n));
    case.refuses_with(", inbounds", "", NoMatch(n));
    case.refuses_with("store x, a", "store p, q", NoMatch(n));
    case.refuses_with("p, null", "p, q", NoMatch(n));
    case.refuses_in("null_is_valid", NoMatch(n));
}

#[test]
fn a_cleanup_that_is_dropped_must_do_nothing() {
    let text = "
        entry: slot: ptr = alloca; n: invoke g -> on, pad
        on: exit
        pad: thrown: ptr = other [unwinds_on]; lifetime slot; exit thrown [unwinds_on]";
    let (case, n) = Case::rewrite(text, Rewrite::EMPTY_CLEANUP);
    case.refuses_with("lifetime slot", "store x, g [bytes 4]", NoMatch(n));
    case.refuses_with("ptr = other [unwinds_on]", "ptr = other", NoMatch(n));
    case.refuses_with("exit thrown", "exit p", NoMatch(n));
}

#[test]
fn a_plan_must_be_in_range_in_order_and_of_one_kind() {
    let thread = Case::thread(FORK, EdgeId(2), EdgeId(4));
    thread.refuses_after(|plan| plan.threads[0].onward = EdgeId(6), OutOfRange);
    thread.refuses_after(|plan| plan.threads.push(plan.threads[0]), OutOfRange);

    let (access, n) = Case::access(RELOAD, "w");
    access.refuses_after(|plan| plan.accesses[0].node = n + 3, OutOfRange);
    access.refuses_after(|plan| plan.accesses.push(plan.accesses[0]), OutOfRange);
    access.refuses_after(|plan| plan.threads.clone_from(&thread.plan.threads), Mixed);
}
