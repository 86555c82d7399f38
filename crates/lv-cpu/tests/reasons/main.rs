//! The checker refuses wrong threads, accesses and rewrites of PHIs, whichever backend or rule they come from.
//!
//! Each test takes a reason that the solver finds and the checker accepts. It then plants faults: in the reason,
//! as a faulty backend would, or in the function, which leaves the plan that a rule blind to that change would give.

mod text;

use lv_cpu::solve_all;
use lv_ir::Rejection::{
    self, Clobbered, Mixed, NeededEdge, NoMatch, NotDecided, NotPassable, NotSupplied, Observed, OutOfRange,
    WrongReason,
};
use lv_ir::{Access, Checker, EdgeId, NodeId, Plan, Request, Rewrite, Stages, Thread};

/// A function, and a plan with one right reason.
struct Case {
    text: &'static str,
    plan: Plan,
}

fn node(text: &str, name: &str) -> NodeId {
    NodeId(text::parse(text).1.iter().position(|&other| other == name).expect(name) as u32)
}

fn check(text: &str, plan: &Plan) -> Result<(), Rejection> {
    Checker::default().check_reasons(&text::parse(text).0, plan)
}

impl Case {
    /// `select` leaves one reason of those that the solver finds.
    #[track_caller]
    fn solve(text: &'static str, stage: Stages, select: impl Fn(&mut Plan)) -> Self {
        let mut plan = solve_all(&[text::parse(text).0], &Request::new(stage), 1).remove(0);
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
        assert_eq!(check(&format!("{}\n{function_trait}", self.text), &self.plan), Err(rejection));
    }

    #[track_caller]
    fn refuses_after(&self, damage: impl Fn(&mut Plan), rejection: Rejection) {
        let mut plan = self.plan.clone();
        damage(&mut plan);
        assert_eq!(check(self.text, &plan), Err(rejection));
    }
}

const FORK: &str = "
    entry: Branch c >left >right
    left: Jump >join(1)
    right: Jump >join(x)
    join: a=Phi:32; Other; t=Eq:1 a 1; Branch t >yes >no
    no: Exit
    yes: Exit";

#[test]
fn a_thread_must_take_the_edge_that_its_argument_picks() {
    let e = EdgeId(2);
    let case = Case::thread(FORK, e, EdgeId(4));
    case.refuses_after(|plan| plan.threads[0].onward = EdgeId(5), NotDecided(e));
    case.refuses_after(|plan| plan.threads[0].edge = EdgeId(3), NotDecided(EdgeId(3)));
    case.refuses_after(|plan| plan.threads[0].onward = EdgeId(0), NotPassable(e));
    case.refuses_with("join(1)", "join(2)", NotDecided(e));
    case.refuses_with("join(1)", "join(y)", NotDecided(e));
    case.refuses_with("Eq:1", "Ne:1", NotDecided(e));
}

#[test]
fn a_thread_must_not_copy_what_is_unique_or_split_a_loop() {
    let e = EdgeId(2);
    let case = Case::thread(FORK, e, EdgeId(4));
    case.refuses_with("Other", "Other +UNIQUE", NotPassable(e));
    case.refuses_with("no: Exit", "no: Jump >join(x)", NotPassable(e));
    case.refuses_with("t >yes", "t >right", NotPassable(e));
    case.refuses_with("left: Jump", "left: Exit", NotPassable(e));
    for function_trait in ["CONVERGENT", "FIXED_FLOW", "KEEP_BRANCHES"] {
        case.refuses_in(function_trait, NotPassable(e));
    }
}

#[test]
fn a_thread_must_follow_from_the_tests_on_its_way() {
    let text = "
        entry: s=Ult:1 x 10; Branch s >left >right
        left: Jump >join
        right: Jump >join
        join: t=Ult:1 x 11; Branch t >yes >no
        yes: Exit
        no: Exit";
    let e = EdgeId(2);
    let case = Case::thread(text, e, EdgeId(4));
    case.refuses_with(">left >right", ">right >left", NotDecided(e));
    case.refuses_with("x 10", "x 12", NotDecided(e));
    case.refuses_with("x 10", "y 10", NotDecided(e));
    case.refuses_with("s=Ult", "s=Slt", NotDecided(e));
}

#[test]
fn a_thread_to_a_default_must_miss_every_case() {
    let text = "
        entry: Branch c >left >right
        left: Jump >join(4)
        right: Jump >join(x)
        join: a=Phi:32; Switch a >other 3>low 5>high
        other: Exit
        low: Exit
        high: Exit";
    let e = EdgeId(2);
    let case = Case::thread(text, e, EdgeId(4));
    case.refuses_with("join(4)", "join(3)", NotDecided(e));
    case.refuses_with("join(4)", "join(5)", NotDecided(e));
    case.refuses_after(|plan| plan.threads[0].onward = EdgeId(6), NotDecided(e));
}

#[test]
fn a_pruned_edge_must_be_needless() {
    let text = "
        entry: a=And:32 x 6; Switch a >other 1>one 2>two 4>four
        other: Exit
        one: Exit
        two: Exit
        four: Exit";
    let e = EdgeId(1);
    let case = Case::thread(text, e, e);
    case.refuses_with("x 6", "x 7", NeededEdge(e));
    case.refuses_with("And", "Xor", NeededEdge(e));
    for edge in [0, 2, 3].map(EdgeId) {
        case.refuses_after(|plan| plan.threads[0] = Thread { edge, onward: edge }, NeededEdge(edge));
    }
    let shortened = Thread { edge: EdgeId(0), onward: Thread::SHORTENS };
    case.refuses_after(|plan| plan.threads[0] = shortened, NeededEdge(EdgeId(0)));

    let case = Case::thread("entry: Branch c >on >never \n on: Exit \n never: Unreachable", e, e);
    case.refuses_with("never: Unreachable", "never: Other; Unreachable", NeededEdge(e));
    case.refuses_with(">on >never", ">never >on", NeededEdge(e));
}

const RELOAD: &str = "
    entry: a=Offset:ptr p #4; w=Store x p #4; Branch c >side >join
    side: Store y a #4; Jump >join
    join: n=Load:32 p #4; Jump >end
    end: Exit n";

#[test]
fn a_forwarded_load_must_have_no_write_on_any_path() {
    let (case, n) = Case::access(RELOAD, "w");
    case.refuses_with("Offset:ptr p #4", "Offset:ptr p #3", Clobbered(n));
    case.refuses_with("Store y a", "Store y q", Clobbered(n));
    case.refuses_with("Store y a #4", "Fill p 0:8 y", Clobbered(n));
    case.refuses_with("Store y a #4", "Other +CLOBBERS", Clobbered(n));
    case.refuses_with("Jump >end", "Store y p #4; Branch d >join >end", Clobbered(n));
    case.refuses_in("KEEP_ACCESSES", WrongReason(n));
}

#[test]
fn a_witness_must_dominate_and_have_the_bytes() {
    let (case, n) = Case::access(RELOAD, "w");
    case.refuses_with("Store x p #4", "Store x q #4", NotSupplied(n));
    case.refuses_with("Store x p #4", "Store b p #1", NotSupplied(n));
    case.refuses_after(|plan| plan.accesses[0].skipped = 1, NotSupplied(n));
    case.refuses_after(|plan| plan.accesses[0].witness = NodeId(0), NotSupplied(n));
    case.refuses_after(|plan| plan.accesses[0].witness = n + 1, WrongReason(n));
    case.refuses_after(|plan| plan.accesses[0].witness = n, Observed(n));

    let text = "
        entry: Branch c >store >other
        store: w=Store x p #4; Jump >load
        load: n=Load:32 p #4; Exit n
        other: Exit";
    let (case, n) = Case::access(text, "w");
    case.refuses_with(">other", ">load", Clobbered(n));
}

#[test]
fn a_type_tag_must_not_outweigh_an_address() {
    let text = "entry: a=Index:ptr q y #4; w=Store x p #4 ~2; Store y a #4 ~6; n=Load:32 p #4 ~2; Exit n";
    let (case, n) = Case::access(text, "w");
    case.refuses_with("~6", "~2", Clobbered(n));
    case.refuses_with("Index:ptr q", "Index:ptr p", Clobbered(n));
    case.refuses_with("Store y a", "Store y p", Clobbered(n));
}

#[test]
fn a_call_must_not_reach_the_bytes() {
    let text = "entry: Store q g #8; w=Store x own #4; Other +CLOBBERS; n=Load:32 own #4; Exit n";
    let (case, n) = Case::access(text, "w");
    case.refuses_with("Store q g", "Store own g", Clobbered(n));
    case.refuses_with("Other", "Other own", Clobbered(n));
    case.refuses_with("Other", "Other +SYNCHRONIZES", Clobbered(n));
}

#[test]
fn a_repeated_store_must_leave_the_same_value_and_type() {
    let (case, n) = Case::access("entry: w=Store x p #4 ~2; a=Load:32 q #4; n=Store x p ~2 #4; Exit a", "w");
    case.refuses_with("n=Store x", "n=Store y", NotSupplied(n));
    case.refuses_with("~2 #4", "~6 #4", NotSupplied(n));
    case.refuses_with("a=Load:32 q #4", "a=Store y q #4 ~6", Clobbered(n));
}

#[test]
fn a_dead_store_must_be_read_on_no_path() {
    let text = "
        entry: a=Offset:ptr p #4; n=Store x p #4; Branch c >side >join
        side: Load:32 a #4; Jump >join
        join: Store y p #4; Exit";
    let (case, n) = Case::access(text, "n");
    case.refuses_with("Offset:ptr p #4", "Offset:ptr p #3", Observed(n));
    case.refuses_with("Load:32 a", "Load:32 q", Observed(n));
    case.refuses_with("Load:32 a #4", "Fill g p 4", Observed(n));
    case.refuses_with("Load:32 a #4", "Other", Observed(n));
    case.refuses_with("Jump >join", "Exit", Observed(n));
    case.refuses_with("Store y p #4", "Store b p #1", Observed(n));
    case.refuses_with("Store y p #4", "Store y q #4", Observed(n));
}

#[test]
fn a_dead_store_to_a_slot_must_not_be_seen_through_another_pointer() {
    let (case, n) = Case::access("entry: slot=Alloca:ptr; Store q g #8; n=Store x slot #4; Other; Exit", "n");
    case.refuses_with("Store q g", "Store slot g", Observed(n));
    case.refuses_with("Other", "Other slot", Observed(n));
}

#[test]
fn the_source_of_a_copy_must_last_until_it_is_read() {
    let text = "entry: slot=Alloca:ptr; w=Fill slot own 8; Store x g #4; n=Load:32 slot #4; Exit n";
    let (case, n) = Case::access(text, "w");
    case.refuses_with("Store x g", "Store x own", Clobbered(n));
    case.refuses_with("Store x g", "Store x slot", Clobbered(n));
    // The call cannot write the source, but it may free it.
    case.refuses_with("Store x g #4", "Other +CLOBBERS", Clobbered(n));
    case.refuses_with("own 8", "own 3", NotSupplied(n));
    case.refuses_after(|plan| plan.accesses[0].skipped = 4, NotSupplied(n));
    case.refuses_after(|plan| plan.accesses[0].skipped = Access::RESTORES, NotSupplied(n));
}

#[test]
fn what_sinks_below_a_phi_must_be_alike_on_every_edge() {
    let text = "
        entry: Branch c >left >right
        left: l=Add:32 x 1; Jump >join(l)
        right: r=Add:32 y 1; Jump >join(r)
        join: n=Phi:32; Exit n";
    let (case, n) = Case::rewrite(text, Rewrite::SINK);
    case.refuses_with("r=Add", "r=Sub", NoMatch(n));
    case.refuses_with("y 1", "y 2", NoMatch(n));
    case.refuses_with("x 1", "x 1 +NSW", NoMatch(n));
    case.refuses_with("join(r)", "join(y)", NoMatch(n));
    case.refuses_with("join(r)", "join(1)", NoMatch(n));
    case.refuses_with("Exit n", "Jump >join(l)", NoMatch(n));
    case.refuses_in("FIXED_FLOW", NoMatch(n));
}

#[test]
fn a_literal_that_sinks_with_extensions_must_be_one_of_their_values() {
    let text = "
        entry: Switch x >join(255) 1>left 2>right
        left: l=Zext:32 b; Jump >join(l)
        right: r=Zext:32 b; Jump >join(r)
        join: n=Phi:32; Exit n";
    let (case, n) = Case::rewrite(text, Rewrite::SINK);
    case.refuses_with("255", "256", NoMatch(n));
    case.refuses_with("r=Zext:32 b", "r=Zext:32 c", NoMatch(n));
}

#[test]
fn what_folds_into_a_phi_must_be_constant_on_every_edge() {
    let text = "
        entry: Branch c >side >join(6)
        side: Jump >join(9)
        join: a=Phi:32; n=Udiv:32 a 3; Exit n";
    let (case, n) = Case::rewrite(text, Rewrite::FOLD_INTO_PHI);
    case.refuses_with("join(9)", "join(x)", NoMatch(n));
    case.refuses_with("a 3", "a y", NoMatch(n));
    case.refuses_with("a 3", "a 0", NoMatch(n));
    case.refuses_after(|plan| plan.rewrites[0].rule = Rewrite::SINK, NoMatch(n));
}

#[test]
fn the_cases_of_a_narrowed_switch_must_fit() {
    let text = "entry: a=Zext:32 b; n=Switch a >other 255>last \n other: Exit \n last: Exit";
    let (case, n) = Case::rewrite(text, Rewrite::NARROW_SWITCH);
    case.refuses_with("255", "256", NoMatch(n));
    case.refuses_with("Zext", "Sext", NoMatch(n));
}

#[test]
fn a_pointer_that_is_not_null_must_have_been_accessed_on_every_path() {
    let text = "
        entry: Branch c >access >other
        access: a=Offset:ptr p #8 +INBOUNDS; Store x a #4; Jump >test
        test: n=Eq:1 p null; Exit n
        other: Exit";
    let (case, n) = Case::rewrite(text, Rewrite::ACCESSED);
    case.refuses_with(">other", ">test", NoMatch(n));
    case.refuses_with(" +INBOUNDS", "", NoMatch(n));
    case.refuses_with("Store x a", "Store p q", NoMatch(n));
    case.refuses_with("p null", "p q", NoMatch(n));
    case.refuses_in("NULL_IS_VALID", NoMatch(n));
}

#[test]
fn a_cleanup_that_is_dropped_must_do_nothing() {
    let text = "
        entry: slot=Alloca:ptr; n=Invoke g >on >pad
        on: Exit
        pad: thrown=Other:ptr +UNWINDS_ON; Lifetime slot; Exit thrown +UNWINDS_ON";
    let (case, n) = Case::rewrite(text, Rewrite::EMPTY_CLEANUP);
    case.refuses_with("Lifetime slot", "Store x g #4", NoMatch(n));
    case.refuses_with("Other:ptr +UNWINDS_ON", "Other:ptr", NoMatch(n));
    case.refuses_with("Exit thrown", "Exit p", NoMatch(n));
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
