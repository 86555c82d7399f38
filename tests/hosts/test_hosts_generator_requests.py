"""Our code generator ignores no request: it does what a flag asks, or leaves the function to LLVM."""

import re
import signal

import pytest
from generating import CODEGEN, assert_ok

from lvtools import generation
from lvtools.process import ToolError, run

each_level = pytest.mark.parametrize("level", ["-O0", "-O2"])


def instruction_after(pattern, assembly):
    """The first word of the instruction that follows each match."""
    return re.findall(rf"{pattern}.*\n(?:(?:\s*[.#].*)?\n)*\s+(\w+)", assembly)


@each_level
@pytest.mark.parametrize("flag", ["-fstack-protector-strong", "-fstack-protector-all"])
def test_the_stack_protector_aborts(ours, level, flag):
    program = ours.build(level, flag, CODEGEN / "smash.c")
    for kind in ("fixed", "dynamic", "tail"):
        assert_ok(program, kind, "16")
        result = run("prlimit", "--core=0", program, kind, "200", check=False)
        assert result.returncode == -signal.SIGABRT and "stack smashing" in result.stderr, kind


@each_level
@pytest.mark.parametrize(
    ("flag", "ending"),
    [("-fstack-clash-protection", "stopped at"), ("-fno-stack-clash-protection", "jumped over")],
)
def test_probes_find_the_guard_page(ours, level, flag, ending):
    program = ours.build(level, flag, CODEGEN / "clash.c")
    assert [run(program, frame).stdout for frame in "0123"] == [f"{ending} the guard\n"] * 4


@each_level
def test_frame_pointers_form_a_chain(ours, level):
    assert_ok(ours.build(level, "-fno-omit-frame-pointer", CODEGEN / "frame_chain.c"))


@pytest.mark.parametrize(
    ("flag", "has_one"), [("-fno-omit-frame-pointer", True), ("-fomit-frame-pointer", False)]
)
def test_a_leaf_has_a_frame_pointer_if_asked(ours, flag, has_one):
    source = ours.source("int f(int x) { return x + 1; }")
    assert ("%rsp, %rbp" in ours.assembly("-O2", flag, source)) == has_one


@each_level
def test_indirect_branches_land_on_endbr64(ours, level):
    flags = (level, "-fcf-protection")
    gotos, jumps, unwinding = (
        ours.assembly(*flags, CODEGEN / name) for name in ("gotos.c", "jumps.c", "unwinding.cpp")
    )
    labels, pads = re.findall(r"\.quad\s+(\.Ltmp\d+)", gotos), set(re.findall(r"jumps to (\S+)", unwinding))
    assert len(labels) == 6 and pads and ".note.gnu.property" in gotos
    for places, assembly in ((["by_switch", "main", *labels], gotos), (pads, unwinding)):
        for place in places:
            assert instruction_after(f"\n{re.escape(place)}:", assembly) == ["endbr64"], place
    assert instruction_after(r"call\w*\s+_setjmp", jumps) == ["endbr64"]
    switch = gotos[gotos.index("\nby_switch:") : gotos.index("\nmain:")]
    assert set(re.findall(r"(notrack)?\s+jmpq?\s+\*", switch)) == {"notrack"}


def test_a_local_function_has_endbr64_if_its_address_is_taken(ours):
    text = "static int local(int x) { return x + 1; } void *f(void) { return local; }"
    assert instruction_after("\nlocal:", ours.assembly("-O2", "-fcf-protection", ours.source(text))) == [
        "endbr64"
    ]


def test_a_call_that_is_not_to_be_checked_says_so(ours):
    source = ours.source("int f(int (*g)(void) __attribute__((nocf_check))) { return g() + 1; }")
    assert re.search(r"notrack\s+call", ours.assembly("-O2", "-fcf-protection", source, least=0))


@each_level
def test_nothing_lies_below_the_stack_pointer_without_a_red_zone(ours, level):
    source = ours.source("int f(int x) { volatile int kept[4] = {x, x, x, x}; return kept[x]; }")
    assembly = ours.assembly(level, "-mno-red-zone", "-fomit-frame-pointer", source)
    assert "(%rsp" in assembly and not re.search(r"-\d+\(%rsp", assembly)


@pytest.mark.parametrize("flag", ["-fno-plt", "-fplt"])
def test_calls_go_through_the_plt_only_if_they_may(ours, flag):
    text = "int g(void); int f(char *a, char *b, long n) { __builtin_memcpy(a, b, n); g(); return g(); }"
    assembly = ours.assembly("-O2", "-fPIC", flag, ours.source(text))
    reached = set(re.findall(r"\b(g|memcpy)@(PLT|GOTPCREL)", assembly))
    assert reached == {(name, "PLT" if flag == "-fplt" else "GOTPCREL") for name in ("g", "memcpy")}


def test_sections_and_alignments_are_kept(ours):
    text = '__attribute__((section("own"), aligned(128))) int f(int x) { return x + 1; }'
    assert re.search(r"\.section\s+own,[^:]*\.p2align\s+7", ours.assembly("-O2", ours.source(text)))


@each_level
def test_a_forbidden_call_is_still_reported(ours, level):
    text = 'void no(void) __attribute__((%s("not so"))); void f(int x) { if (x) no(); }'
    with pytest.raises(ToolError, match=r"error: call to 'no.*not so"):
        ours.clang(level, "-c", ours.source(text % "error"), least=0)
    said = ours.clang(level, "-c", ours.source(text % "warning"), "-Wattribute-warning", least=0).stderr
    assert re.search(r"warning: call to 'no.*not so", said)


PLAIN = "int g(int); int plain(int x) { return g(x) + 1; }\n"


@pytest.mark.parametrize(
    ("function", "evidence"),
    [
        ("long double odd(long double x) { return x * x; }", "fmul"),
        ("typedef int V __attribute__((vector_size(32))); void odd(V *v) { *v += v[1]; }", "padd"),
        ("__attribute__((patchable_function_entry(3))) int odd(int x) { return x; }", "nop"),
        ("[[clang::xray_always_instrument]] int odd(int x) { return x; }", "xray_sled"),
        ("__attribute__((speculative_load_hardening)) int odd(int *p) { return *p; }", r"sarq\s+\$63"),
        ('__attribute__((zero_call_used_regs("all-gpr"))) int odd(int x) { return x; }', r"xorl\s+%r11d"),
        ('__attribute__((function_return("thunk-extern"))) int odd(int x) { return x; }', "return_thunk"),
        ("__attribute__((ms_abi)) int odd(int x) { return x; }", "%ecx, %eax"),
    ],
    ids=["x87", "wide", "patchable", "xray", "hardening", "zeroing", "thunk", "ms_abi"],
)
def test_one_function_is_left_to_llvm_with_a_remark(ours, function, evidence):
    flags = ["-fxray-instrument"] if "xray" in function else []
    source = ours.source(PLAIN + function)
    result = ours.clang("-O2", "-std=c2x", *flags, "-S", "-o", "-", source, least=0 if flags else 0.01)
    assert re.search(evidence, result.stdout)
    if generation.is_available():
        remarks = generation.remarks(result.stderr)
        assert any("odd" in remark for remark in remarks) and ours.share().left > 0
        assert flags or len(remarks) == 1


@pytest.mark.parametrize(
    ("flags", "evidence"),
    [
        ("-pg", "mcount"),
        ("-pg -mfentry", "__fentry__"),
        ("-fsanitize=kcfi", "ud2"),
        ("-mretpoline", "retpoline"),
        ("-mlvi-hardening", "lfence"),
        ("-mharden-sls=all", "int3"),
        ("-fsplit-stack", "__morestack"),
        ("-mcmodel=large -fno-pic", "movabs"),
        ("-fstack-protector-all -mstack-protector-guard=global", "__stack_chk_guard"),
        ("-fstack-protector-all -mstack-protector-guard-offset=72", "%fs:72"),
        ("-mstackrealign", r"andq\s+\$-16, %rsp"),
        ("-fstack-size-section", r"\.stack_sizes"),
        ("-fbasic-block-address-map", "llvm_bb_addr_map"),
        ("-fsanitize=safe-stack", "safestack"),
    ],
)
def test_a_flag_has_its_effect_whoever_generates_the_function(ours, flags, evidence):
    source = ours.source("int count; int f(int (*g)(char *)) { char bytes[40]; return g(bytes) + count; }")
    assert re.search(evidence, ours.assembly("-O2", *flags.split(), source, least=0))


@each_level
def test_a_retpoline_works_beside_our_code(ours, llvm, level):
    assert_ok(program := ours.build(level, *generation.NO_OPTIMIZER, CODEGEN / "retpoline.ll", least=0.5))
    assert re.search(r"call.*<__llvm_retpoline_r11>", run(llvm.tool("llvm-objdump"), "-d", program).stdout)
    assert_ok(ours.build(level, "-mretpoline", CODEGEN / "gotos.c", least=0))


@pytest.mark.parametrize(
    "settings",
    [{"LV_GENERATOR": ""}, {"LV_GENERATOR": "llvm"}, {"LV_GENERATOR": "llvm", "LV_TIER": "fast"}],
    ids=["unset", "llvm", "fast"],
)
def test_it_takes_nothing_unless_asked(ours, settings):
    assert "plain:" in ours.assembly("-O1", ours.source(PLAIN), least=0, **settings)
    assert ours.share().work == 0


@pytest.mark.parametrize(
    "target", ["aarch64-linux-gnu", "i686-linux-gnu", "x86_64-linux-gnux32", "x86_64-w64-mingw32"]
)
def test_another_target_gets_llvms_generator(ours, llvm, target):
    arguments = ("-O2", f"--target={target}", ours.source(PLAIN))
    assert ours.assembly(*arguments, least=0) == run(llvm.tool("clang"), *arguments, "-S", "-o", "-").stdout
    assert ours.share().work == 0


def test_a_misspelt_generator_is_refused(ours):
    with pytest.raises(ToolError, match=r"LLVMVulkan:.*LV_GENERATOR"):
        ours.assembly(ours.source(PLAIN), least=0, LV_GENERATOR="ours")


def test_the_release_tier_leaves_llvm_the_loops_that_compute(ours):
    loop = "(float *a, int n) { for (int i = 0; i < n; i++) a[i] = a[i] * a[i] + 1; }"
    text = f"""
        void step(int);
        void calls(int n) {{ for (int i = 0; i < n; i++) step(i); }}
        void computes{loop}
        __attribute__((cold)) void seldom{loop}
        __attribute__((hot)) int often(int x) {{ return x + 1; }}"""
    result = ours.clang("-O2", "-c", ours.source(text), least=0.01, LV_GENERATOR="", LV_TIER="release")
    assert (
        sorted(re.findall(r"left (\w+) to", result.stderr))
        == ["computes", "often"] * generation.is_available()
    )
