"""Which tier a module gets, and what the release tier honours."""

import re

import pytest
from hosting import C_PROGRAM, PROGRAMS, output_of

from lvtools import generation
from lvtools.process import run

RELEASE = {"LV_TIER": "release"}
SCALE = "void scale(float *values, int n) { %s for (int i = 0; i < n; i++) values[i] *= 3; }"


def tier_of(log):
    """The tier that the passes in a log of the pass manager belong to."""
    ran = set(re.findall(r"^Running pass: (\w+)", log, re.MULTILINE))
    if "LVFusedPass" not in ran:
        return "off"
    assert "JumpThreadingPass" not in ran
    return "release" if "DivRemPairsPass" in ran else "fast"


def ir(clang, text, *flags, env=RELEASE):
    return run(*clang, "-O2", *flags, "-S", "-emit-llvm", "-o", "-", "-x", "c", "-", stdin=text, env=env)


@pytest.mark.parametrize(
    ("setting", "passes", "expected"),
    [
        ("auto", "default<O0>", "fast"),
        ("auto", "default<O1>", "fast"),
        ("auto", "default<O2>", "release"),
        ("auto", "default<O3>", "release"),
        (" Release ", "default<O1>", "release"),
        ("off", "default<O2>", "off"),
        ("", "lv-tier", "fast"),
        ("", "lv-tier<release>", "release"),
    ],
)
def test_the_tier_of_a_pipeline(opt, setting, passes, expected):
    assert tier_of(opt(passes, "-debug-pass-manager", env={"LV_TIER": setting}).stderr) == expected


@pytest.mark.parametrize(
    ("setting", "level", "expected"),
    [("auto", "-O2", "release"), ("auto", "-Os", "off"), ("auto", "-Oz", "off"), ("fast", "-Oz", "fast")],
)
def test_the_tier_of_a_level_for_size(clang, setting, level, expected):
    """LLVM 23 has no pipeline for size. Only attributes tell, which cold functions have at any level."""
    text = SCALE % "" + "".join(f"__attribute__((cold)) void {name}(void) {{}}" for name in "fg")
    log = ir(clang, text, level, "-Xclang", "-fdebug-pass-manager", env={"LV_TIER": setting}).stderr
    assert tier_of(log) == expected


@pytest.mark.parametrize(("setting", "level"), [("off", "-O2"), ("auto", "-Oz")])
def test_off_is_the_plain_compiler(clang, setting, level):
    text = SCALE % ""
    ours = ir(clang, text, level, env={"LV_TIER": setting, "LV_AUTO_INSERT": "1"})
    assert ours.stdout == ir(clang, text, level, env={}).stdout


def test_the_stock_release_tier_runs_none_of_our_passes(opt, cpu_trace):
    log = opt("lv-tier<release;stock>", "-debug-pass-manager", env=cpu_trace.settings()).stderr
    assert all(f"Running pass: {name}" in log for name in ("InlinerPass", "GVNPass", "DivRemPairsPass"))
    assert "LVFusedPass" not in log and not cpu_trace.path.exists()


@pytest.mark.parametrize("kind", ["full", "thin"])
@pytest.mark.parametrize(
    ("levels", "at_link", "expected", "generated"),
    [
        (["-O1", "-O1"], "auto", {"full": "fast", "thin": "fast"}, {"full": 1, "thin": 2}),
        (["-O2", "-O2"], "fast", {"full": "release", "thin": "release"}, {"full": 1, "thin": 2}),
        (["-O1", "-O2"], "auto", {"full": "release", "thin": "release"}, {"full": 1, "thin": 2}),
        (["-Os", "-Os"], "auto", {"full": "off", "thin": "off"}, {"full": 0, "thin": 0}),
    ],
    ids=["fast", "release", "mixed", "size"],
)
def test_the_tier_travels_in_the_bitcode(
    llvm, plugin, clang, c_output, tmp_path, kind, levels, at_link, expected, generated
):
    for source, level in zip(C_PROGRAM, levels, strict=True):
        run(*clang, level, f"-flto={kind}", "-c", source, cwd=tmp_path, env={"LV_TIER": "auto"})
    link = (llvm.tool("clang"), f"--ld-path={llvm.tool('ld.lld')}", "-fuse-ld=lld", "driver.o", "mix.o")
    flags = f"-Wl,--load-pass-plugin={plugin},--lto-debug-pass-manager,--thinlto-jobs=1"
    trace = tmp_path / "trace"
    log = run(*link, flags, cwd=tmp_path, env={"LV_TIER": at_link} | generation.tracing(trace)).stderr
    assert tier_of(log) == expected[kind]
    assert len(generation.runs(trace)) == generated[kind] * generation.is_available()
    assert run(tmp_path / "a.out").stdout == c_output


@pytest.mark.parametrize(
    ("pragma", "flags", "width"),
    [
        ("", [], "4"),
        ("", ["-fno-vectorize", "-fno-slp-vectorize"], None),
        ('_Pragma("clang loop vectorize(disable) unroll(disable)")', [], None),
        ('_Pragma("clang loop vectorize_width(16)")', ["-fno-vectorize"], "16"),
    ],
)
def test_vectorizing_follows_flags_and_pragmas(clang, pragma, flags, width):
    code = ir(clang, SCALE % pragma, "--target=x86_64-linux-gnu", *flags).stdout
    found = re.search(r"fmul <(\d+) x float>", code)
    assert (found and found[1]) == width


def test_an_unroll_pragma_is_followed_or_reported(clang):
    loop = 'void g(int); void f(int n) { _Pragma("clang loop %s") for (int i = 0; i < %s; i++) g(i); }'
    assert ir(clang, loop % ("unroll(full)", "70")).stdout.count("call void @g") == 70
    assert ir(clang, loop % ("unroll_count(4)", "n")).stdout.count("call void @g") >= 4
    assert "loop not vectorized" in ir(clang, loop % ("vectorize(enable)", "n")).stderr


def test_a_library_call_can_be_folded_into_its_user(clang):
    text = "char *strstr(const char *, const char *); int f(char *a, char *b) { return strstr(a, b) == a; }"
    code = ir(clang, text).stdout
    assert "call i32 @strncmp" in code and "call ptr @strstr" not in code


def test_openmp_is_lowered(clang):
    text = 'void g(int); void f(void) { _Pragma("omp parallel for") for (int i = 0; i < 99; i++) g(i); }'
    assert "@__kmpc_fork_call" in ir(clang, text, "-fopenmp").stdout


def test_a_debugger_shows_inlined_frames_and_their_lines(clang, tmp_path):
    source = PROGRAMS / "backtrace.c"
    assert output_of(*clang, "-O2", "-g", source, folder=tmp_path, env=RELEASE) == "21\n"
    session = run(
        "gdb", "-batch", "-nx", "-ex", "break report", "-ex", "run", "-ex", "bt", tmp_path / "program"
    )
    frames = re.findall(r"^#\d+ +(?:0x\w+ in )?(\w+) \((.*)\) at .*:(\d+)$", session.stdout, re.MULTILINE)
    marked = [str(n) for n, line in enumerate(source.read_text().splitlines(), 1) if "// here" in line]
    assert [(name, line) for name, _, line in frames] == list(
        zip(["report", "inner", "outer", "main"], marked, strict=True)
    )
    assert frames[0][1].endswith("=21")
    assert "inner" not in run("nm", tmp_path / "program").stdout


@pytest.mark.parametrize("tier", ["fast", "release"])
def test_a_coroutines_variables_share_its_frame(llvm, plugin, tmp_path, tier):
    compiler = (llvm.tool("clang++"), "-std=c++20", "-O2", f"-fpass-plugin={plugin}")
    size = output_of(*compiler, PROGRAMS / "frame_of_a_coroutine.cpp", folder=tmp_path, env={"LV_TIER": tier})
    assert 2000 < int(size) < 2100


@pytest.mark.parametrize("tier", ["fast", "release"])
@pytest.mark.parametrize(
    ("target", "constraint"),
    [("x86_64", "e"), ("x86_64", "Z"), ("x86_64", "n"), ("aarch64", "I"), ("armv7", "j"), ("riscv64", "K")],
)
def test_the_target_says_which_operands_must_be_folded(clang, tier, target, constraint):
    text = f"""static const struct {{ int unused, used; }} table[] = {{{{1, 12}}, {{3, 24}}}};
    void f(void) {{
      for (int i = 0; i < 2; i++) __asm__ volatile("# mark %0" : : "{constraint}"(table[i].used));
    }}"""
    flags = (f"--target={target}-linux-gnu", "-O2", "-S", "-o", "-", "-x", "c", "-")
    code = run(*clang, *flags, stdin=text, env={"LV_TIER": tier}).stdout
    assert re.findall(r"mark [$#]?(\d+)", code) == ["12", "24"]
