"""The fuzzer's oracle must object to wrong rewrites, and to nothing else."""

import pytest

from lvtools import helpers
from lvtools.process import run
from lvtools.toolchain import ROOT

TEMPLATE = """@g = global i8 0
@flag = global i8 0
declare void @see(i8)
declare void @synchronize()
declare i32 @memcmp(ptr, ptr, i64)
declare void @llvm.assume(i1)
declare i8 @llvm.ctlz.i8(i8, i1)
define i8 @f(i8 noundef %x, i8 noundef %y, i8 %maybe, i1 noundef %c, ptr noundef %p, ptr noundef %q,
             ptr noundef noalias %own) {{
{}
ret i8 %r
}}
!0 = !{{!"root"}}
!1 = !{{!"one", !0}}
!2 = !{{!"other", !0}}
"""

# The second of each pair refines the first, and the first does not refine the second.
ONE_WAY = {
    "nsw": ("%r = add nsw i8 %x, %y", "%r = add i8 %x, %y"),
    "nuw": ("%r = shl nuw i8 %x, 1", "%r = add i8 %x, %x"),
    "exact": ("%r = udiv exact i8 %x, 2", "%r = lshr i8 %x, 1"),
    "disjoint": ("%r = or disjoint i8 %x, %y", "%r = add i8 %x, %y"),
    "poison operand": ("%r = and i8 %maybe, 0", "%r = add i8 0, 0"),
    "freeze": ("%r = add i8 %maybe, 0", "%r = freeze i8 %maybe"),
    "undef": ("%r = add i8 poison, 0", "%r = add i8 undef, 0"),
    "open bits": ("%r = and i8 undef, 15", "%r = add i8 7, 0"),
    "division": ("%d = udiv i8 1, %x; %r = add i8 0, 0", "%r = add i8 0, 0"),
    "range": ("%r = load i8, ptr %p, !range !{i8 0, i8 2}", "%r = load i8, ptr %p"),
    "assume": ("call void @llvm.assume(i1 %c); %r = zext i1 %c to i8", "%r = add i8 1, 0"),
    "overlap": (
        "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 12, i1 false); %r = add i8 0, 0",
        "call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 12, i1 false); %r = add i8 0, 0",
    ),
    "zero is poison": (
        "%r = call i8 @llvm.ctlz.i8(i8 %x, i1 true)",
        "%r = call i8 @llvm.ctlz.i8(i8 %x, i1 false)",
    ),
}

ADDRESSES = "%a = ptrtoint ptr %p to i64; %b = ptrtoint ptr %q to i64"

DIFFERENT = {
    "aliasing": (
        "store i8 1, ptr %p; store i8 2, ptr %q; %r = load i8, ptr %p",
        "store i8 1, ptr %p; store i8 2, ptr %q; %r = add i8 1, 0",
    ),
    "global": ("store i8 1, ptr @g; %r = add i8 0, 0", "%r = add i8 0, 0"),
    "event": ("call void @see(i8 %x); %r = add i8 0, 0", "%r = add i8 0, 0"),
    "volatile": ("%r = load volatile i8, ptr %p", "%r = load i8, ptr %p"),
    "volatile fill": (
        "call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 true); %r = add i8 0, 0",
        "store i8 0, ptr %p; %r = add i8 0, 0",
    ),
    "library": (
        "%o = call i32 @memcmp(ptr %p, ptr %q, i64 2); %n = icmp ne i32 %o, 0; %r = zext i1 %n to i8",
        "%r = add i8 1, 0",
    ),
    "distance": (
        f"{ADDRESSES}; %d = sub i64 %a, %b; %r = trunc i64 %d to i8",
        f"{ADDRESSES}; %d = sub i64 %b, %a; %r = trunc i64 %d to i8",
    ),
    "one value": (
        "%e = icmp eq i8 %x, 77; %r = zext i1 %e to i8",
        "%e = icmp eq i8 77, 0; %r = zext i1 %e to i8",
    ),
}


@pytest.fixture
def refines(tmp_path):
    def judge(original, optimized):
        for name, body in (("original", original), ("optimized", optimized)):
            (tmp_path / name).write_text(TEMPLATE.format(body.replace(";", "\n")))
        result = run(helpers.referee(), tmp_path / "original", tmp_path / "optimized", check=False)
        assert result.stdout == "judged 1 of 1\n", result.stderr
        return result.returncode == 0

    return judge


@pytest.mark.parametrize("name", ONE_WAY)
def test_refinement_goes_one_way(refines, name):
    loose, strict = ONE_WAY[name]
    assert refines(loose, strict)
    assert not refines(strict, loose)


@pytest.mark.parametrize("name", DIFFERENT)
def test_sees_a_difference(refines, name):
    one, other = DIFFERENT[name]
    assert refines(one, one)
    assert not refines(one, other)
    assert not refines(other, one)


def test_accesses_of_different_classes_are_taken_not_to_meet(refines):
    stores = "store i8 1, ptr %p, !tbaa !{!1, !1, i64 0}; store i8 2, ptr %q, !tbaa !{!CLASS, !CLASS, i64 0}"
    for second, is_apart in (("2", True), ("1", False)):
        start = stores.replace("CLASS", second)
        assert refines(f"{start}; %r = load i8, ptr %p", f"{start}; %r = add i8 1, 0") == is_apart


RELEASE = "store atomic i8 1, ptr @flag release, align 1"
ACQUIRE = "%seen = load atomic i8, ptr @flag acquire, align 1"

# What comes between two accesses, and whether another thread may then use a pointer, and a noalias one.
BETWEEN = {
    "release, acquire": (f"{RELEASE}; {ACQUIRE}", True, True),
    "fence": ("fence seq_cst", True, True),
    "two fences": ("fence release; fence acquire", True, True),
    "atomicrmw": ("%old = atomicrmw add ptr @flag, i8 1 acq_rel", True, True),
    "cmpxchg": ("%old = cmpxchg ptr @flag, i8 0, i8 1 seq_cst monotonic", True, True),
    "call": ("call void @synchronize()", True, False),
    "failed cmpxchg": ("%old = cmpxchg ptr @flag, i8 5, i8 1 seq_cst seq_cst", False, False),
    "acquire, release": (f"{ACQUIRE}; {RELEASE}", False, False),
    "monotonic": ("%old = atomicrmw add ptr @flag, i8 1 monotonic", False, False),
    "private": ("%slot = alloca i8; %old = atomicrmw xchg ptr %slot, i8 1 seq_cst", False, False),
}


@pytest.mark.parametrize("name", BETWEEN)
def test_another_thread_reads_and_writes_between_a_release_and_an_acquire(refines, name):
    between, *lent = BETWEEN[name]
    for pointer, is_lent in zip(("%p", "%own"), lent, strict=True):
        first = f"store i8 1, ptr {pointer}; {between}"
        assert refines(f"{first}; %r = load i8, ptr {pointer}", f"{first}; %r = add i8 1, 0") != is_lent
        last = f"store i8 2, ptr {pointer}; %r = add i8 0, 0"
        assert refines(f"{first}; {last}", f"{between}; {last}") != is_lent


def test_a_noalias_argument_that_is_only_read_stays_as_it_is(refines):
    for pointer, stays in (("%p", False), ("%own", True)):
        first = f"%old = load i8, ptr {pointer}; fence seq_cst"
        assert refines(f"{first}; %r = load i8, ptr {pointer}", f"{first}; %r = add i8 %old, 0") == stays


def test_fences_may_merge_but_not_go(refines):
    load = "%r = load i8, ptr %p"
    for weaker in ("acquire", "release", "seq_cst"):
        assert refines(f"fence {weaker}; fence seq_cst; {load}", f"fence seq_cst; {load}")
        assert not refines(f"fence {weaker}; %r = add i8 0, 0", "%r = add i8 0, 0")


UPDATES = {"xchg": 3, "add": 1, "sub": -5, "and": 2, "nand": -3, "or": -1, "xor": -3}
UPDATES |= {"max": 3, "min": -2, "umax": -2, "umin": 3}


@pytest.mark.parametrize(("update", "result"), UPDATES.items())
def test_an_atomic_update_leaves_its_result(refines, update, result):
    original = f"store i8 -2, ptr %p; %r = atomicrmw {update} ptr %p, i8 3 monotonic"
    assert refines(original, f"store i8 {result}, ptr %p; %r = add i8 -2, 0")
    assert not refines(original, f"store i8 {result + 1}, ptr %p; %r = add i8 -2, 0")


def fuzz_stock(passes, keep):
    sizes = ("--seed=1", "--generated=100", "--jobs=1", "--reduce-seconds=3")
    return run(ROOT / "scripts/fuzz", "--stock", f"--passes={passes}", *sizes, f"--keep={keep}", check=False)


@pytest.mark.default_llvm
def test_llvms_own_passes_raise_no_alarm(tmp_path):
    """LLVM 23 forwards a store to a `noalias` argument across a fence, which the referee forbids."""
    result = fuzz_stock("sccp,early-cse,simplifycfg,gvn,instcombine<no-verify-fixpoint>,adce", tmp_path)
    assert result.returncode == 0, result.stderr


def test_a_miscompile_leaves_a_test_behind(tmp_path):
    # lower-invoke drops exception handlers on purpose.
    assert fuzz_stock("lower-invoke", tmp_path).returncode == 1
    (test,) = tmp_path.iterdir()
    assert "; RUN: %referee %s %t.cpu\n" in test.read_text()
    assert " invoke " in test.read_text()
    assert test.read_text().count("define ") < 5
