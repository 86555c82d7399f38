"""How a tier is chosen: `--tier`, `-DLV_TIER=` and `LV_TIER`, in each wrapper."""

from pathlib import Path

import pytest

from lvtools.process import run

SUM = "int sum(const int *p, int n) { int s = 0; for (int i = 0; i < n; i++) s += p[i] / 3; return s; }\n"


@pytest.fixture
def code(lv, write, traced):
    """Compiles a loop. Gives its assembly, and whether our passes ran."""
    write({"sum.c": SUM})

    def compile_with(line, **settings):
        return lv(*line.split(), "-S", "sum.c", "-o", "-", env=settings).stdout, bool(traced())

    return compile_with


def test_auto_follows_each_level(code, llvm):
    fast, release = code("--tier fast cc -O1"), code("--tier release cc -O2")
    assert fast[1] and release[1] and fast != release
    assert code("--tier auto cc -O3 -O1") == fast and code("--tier=AUTO cc -O2") == release
    assert code("--tier auto cc") == code("--fast cc")
    for tier, level in (("auto", "-Os"), ("off", "-O2"), ("off", "-O0")):
        plain = run(llvm.tool("clang"), level, "-S", "sum.c", "-o", "-").stdout
        assert code(f"--tier {tier} cc {level}") == (plain, False)


def test_release_raises_a_low_level(code):
    assert code("--tier release cc -O0 -fomit-frame-pointer") == code(
        "--tier release cc -O2 -fno-strict-aliasing"
    )


def test_the_definition_wins_over_the_flag_and_that_over_the_variable(code, write):
    write({"tier.rsp": "-D LV_TIER=Release\r\n"})
    release = code("cc -O2", LV_TIER="release")
    assert release != code("cc -O2", LV_TIER="fast")
    assert code("--fast --tier release cc -O2", LV_TIER="off") == release
    assert code("--tier off cc -O2 -DLV_TIER=fast @tier.rsp", LV_TIER="fast") == release
    one_word = run("llvm-vulkan-cc", "-O2", "-S", "--tier", "release", "sum.c", "-o", "-")
    assert one_word.stdout == release[0]


@pytest.mark.parametrize(
    ("line", "named"),
    [("--tier quick cc", "quick"), ("cc -DLV_TIER=quick", "-DLV_TIER='quick'"), ("--tier cc", "'cc'")],
)
def test_a_bad_tier_is_named_with_the_good_ones(lv, program, line, named):
    result = lv(*line.split(), "-c", program, check=False)
    assert result.returncode and named in result.stderr and "release, auto" in result.stderr


def test_opt_and_build_take_each_tier(lv, llvm, write, program, traced):
    write({"ir/sum.c": SUM})
    unoptimized = ("-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm")
    lv("--tier=off", "cc", *unoptimized, "../main.c", "sum.c", cwd="ir")

    def optimized(tier, *level):
        return lv("--tier", tier, "opt", *level, "-S", "ir/sum.ll").stdout, bool(traced())

    def built(tier, *flags):
        lv("--tier", tier, "build", "ir", "-o", "prog", "--keep=ir", *flags)
        assert run("./prog").stdout == "32\n"
        return Path("prog.build/sum.ll.opt.ll").read_text(), bool(traced())

    for result in (optimized, built):
        fast, release = result("fast"), result("release")
        assert fast[1] and release[1] and "x i32>" in release[0] and "x i32>" not in fast[0]
        assert result("auto", "-O1") == fast and result("auto", "-O2") == release
        assert not result("off", "-O2")[1]
        # From LLVM 23 on, opt itself refuses -Os.
        if result is built or llvm.major < 23:
            assert not result("auto", "-Os")[1]
    assert built("off", "--cflags=-DLV_TIER=fast") == fast


@pytest.mark.parametrize("tier", ["release", "auto"])
def test_a_link_without_a_level_runs_the_tier(lv, program, traced, tier):
    lv("--tier", tier, "cc", "-O2", "-flto", "-c", program)
    traced()
    assert lv("--tier", tier, "cc", "-flto", "main.o").stderr == ""
    assert traced() and run("./a.out").stdout == "32\n"


@pytest.mark.parametrize("flag", ["-flto", "-fuse-ld=lld"])
@pytest.mark.parametrize("header", [["all.h"], ["-x", "c-header", "all.txt"]])
def test_a_precompiled_header_needs_no_dash_c(lv, program, write, flag, header):
    write({header[-1]: "int puts(const char *);\n"})
    # conda-forge's clang is configured with flags for the linker, which make this line a link.
    lv("--fast", "cc", flag, *header, "-o", "all.pch", env={"CLANG_NO_DEFAULT_CONFIG": "1"})
    lv("--fast", "cc", flag, "-include-pch", "all.pch", program)
    assert run("./a.out").stdout == "32\n"
