"""The tiers' inliner: what it takes, what it must leave, what it infers, and its bounds."""

import re

import pytest
from hosting import PROGRAMS, output_of

from lvtools.process import run

INLINER = PROGRAMS / "inliner"
each_tier = pytest.mark.parametrize("tier", ["fast", "release"])


def ir(clang, tier, text, *flags):
    command = (*clang, "-O2", "-w", "-S", "-emit-llvm", "-o", "-", *flags, "-x", "c", "-")
    return run(*command, stdin=text, env={"LV_TIER": tier}).stdout


@pytest.mark.parametrize(
    ("name", "passes"),
    [
        ("sizes", "lv-inline(sroa)"),
        ("refusals", "lv-inline(sroa)"),
        ("refusals", "lv-inline<release>(sroa)"),
        ("arguments", "lv-inline<release>(sroa,lv-pipeline)"),
        ("attributes", "lv-inline<release>"),
    ],
)
def test_decisions(llvm, opt, name, passes):
    source = INLINER / f"{name}.ll"
    run(llvm.tool("FileCheck"), source, stdin=opt(passes, source=source).stdout)


@each_tier
def test_an_access_at_null_stays_in_a_function_that_allows_it(opt, tier):
    module = "define void @callee() null_pointer_is_valid { store i8 0, ptr null ret void }\n"
    module += "define void @caller() { call void @callee() ret void }\n"
    assert "call void @callee" in opt(f"lv-inline<{tier}>", source="-", stdin=module).stdout


def test_it_prints_as_it_was_written(opt):
    written = "lv-inline<release>(sroa,lv-pipeline<conservative>)"
    assert (
        opt(written, "-print-pipeline-passes", "-disable-verify", "-disable-output").stdout.strip() == written
    )


def test_the_cleanup_of_all_levels_is_one_batch(opt, trace):
    module = "define i32 @leaf(i32 %x) { %y = add i32 %x, 1 ret i32 %y }\n"
    for k in range(30):
        module += f"define i32 @middle{k}() {{ %y = call i32 @leaf(i32 {k}) ret i32 %y }}\n"
        module += f"define i32 @top{k}() {{ %y = call i32 @middle{k}() ret i32 %y }}\n"
    result = opt("lv-inline(lv-pipeline)", source="-", stdin=module, env=trace.settings())
    assert "call" not in result.stdout
    assert [entry["cpu_calls"] + entry["vulkan_calls"] for entry in trace.runs()] == [1]


def test_remarks_name_callee_and_caller(opt):
    log = opt("lv-inline", "-pass-remarks=lv-inline", source=INLINER / "sizes.ll").stderr
    assert "inlined store_to into inner" in log


@each_tier
def test_frames_do_not_add_up(command, tmp_path, tier):
    settings = {"LV_TIER": tier, "XDG_DATA_HOME": str(tmp_path)}
    assert output_of(command, "cc", "-O2", INLINER / "frames.c", folder=tmp_path, env=settings) == "3000\n"


@each_tier
def test_the_users_limit_on_frames_holds(clang, tier):
    text = "void use(char *); static void g(void) { char b[200]; use(b); } void f(void) { g(); }"
    assert "@g" not in ir(clang, tier, text, "-finline-max-stacksize=200")
    assert "call" in next(
        line for line in ir(clang, tier, text, "-finline-max-stacksize=199").split("\n") if "@g" in line
    )


@each_tier
@pytest.mark.parametrize(
    "leaf", ["", "__builtin_assume(x > 0);", '__asm__ volatile("");'], ids=["records", "assume", "asm"]
)
def test_doubling_what_costs_nothing_is_bounded(clang, tier, leaf):
    text = f"static inline int f0(int x) {{ {leaf} return x; }}"
    text += "".join(f"static inline int f{k + 1}(int x) {{ return f{k}(f{k}(x)); }}" for k in range(40))
    text += "int top(int x) { return f40(x); }"
    plain, debug = (ir(clang, tier, text, flag) for flag in ("-g0", "-g"))
    assert len(debug) < 2_000_000
    assert plain.count("call ") == debug.count("call ")


def test_a_long_chain_of_calls_is_cut(clang):
    text = "void f0(void);"
    text += "".join(f"static void f{k + 1}(void) {{ f{k}(); }}\n" for k in range(1000))
    assert 4 < ir(clang, "fast", text + "void top(void) { f1000(); }", "-g").count("define ") < 20


def test_always_inline_is_followed_by_promotion(clang):
    text = "__attribute__((always_inline)) static inline void set(int *to, int v) { %s *to = v; }"
    text = (
        "void g(void);"
        + text % ("g();" * 200)
        + "int f(int v) { int a, b; set(&a, v); set(&b, v); return a + b; }"
    )
    assert "alloca" not in ir(clang, "fast", text)


@pytest.mark.parametrize("flavor", ["-fprofile", "-fprofile-instr"])
def test_a_profile_decides_which_call_is_inlined(llvm, clang, tmp_path, flavor):
    source, raw, profile, settings = (
        INLINER / "hot.c",
        tmp_path / "raw",
        tmp_path / "profile",
        {"LV_TIER": "release"},
    )

    def callers(*flags):
        code = run(*clang, "-O2", *flags, "-S", "-emit-llvm", "-o", "-", source, env=settings).stdout
        bodies = re.findall(r"^define [^@]*@(\w+)(.*?)^}", code, re.MULTILINE | re.DOTALL)
        return {name for name, body in bodies if "@scramble(" in body}

    run(*clang, "-O2", f"{flavor}-generate", source, "-o", tmp_path / "counting", env=settings)
    run(tmp_path / "counting", env={"LLVM_PROFILE_FILE": str(raw)})
    run(llvm.tool("llvm-profdata"), "merge", raw, "-o", profile)
    assert callers() == {"often", "never"}
    assert callers(f"{flavor}-use={profile}") == {"never"}
