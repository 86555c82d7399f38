"""The fast tier's code generation: what works at -O1 works under --fast, and what a level implies stays."""

import re

import pytest
from hosting import PROGRAMS, output_of

from lvtools import generation
from lvtools.process import run

FAST = PROGRAMS / "fast"


@pytest.fixture
def fast(command, tmp_path, monkeypatch):
    """The start of a command line that compiles C with the fast tier."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return (command, "--fast", "cc", "-w")


def assembly(compiler, *arguments, text=None):
    source = () if text is None else ("-x", "c", "-")
    return run(*compiler, "-S", "-o", "-", *arguments, *source, stdin=text).stdout


def generated(fast, folder, *arguments, text=None):
    """How much of the module our generator took."""
    source = () if text is None else ("-x", "c", "-")
    tracing = generation.tracing(folder / "trace")
    run(*fast, "-c", "-o", "/dev/null", *arguments, *source, stdin=text, env=tracing)
    return generation.Share.read(folder / "trace")


@pytest.mark.parametrize("flags", [[], ["-g"], ["-flto"], ["-flto=thin"], ["-fsanitize=undefined"]], ids=str)
def test_live_objects_never_share_a_slot(fast, tmp_path, flags):
    assert output_of(*fast, *flags, FAST / "lifetimes.ll", folder=tmp_path) == "5\n"


def test_the_sanitizer_sees_lifetimes_before_they_go(fast, tmp_path):
    text = "int main(void) { int *volatile kept; { int gone = 1; kept = &gone; } return *kept; }"
    run(*fast, "-fsanitize=address", "-x", "c", "-", "-o", tmp_path / "late", stdin=text)
    report = run(tmp_path / "late", check=False, env={"ASAN_OPTIONS": "symbolize=0"}).stderr
    assert "stack-use-after-scope" in report


def test_our_generator_is_for_x86_64_alone(fast, tmp_path):
    generated(fast, tmp_path, "--target=x86_64-linux-gnu", FAST / "lifetimes.ll").require(1)
    for target in ("aarch64-linux-gnu", "i686-linux-gnu", "x86_64-linux-gnux32"):
        assert generated(fast, tmp_path, f"--target={target}", FAST / "lifetimes.ll").work == 0


def test_a_signed_parameter_is_widened_on_aarch64(fast):
    code = assembly(fast, "--target=arm64-apple-macos", text="long widen(short n) { return n; }")
    assert re.search(r"sxt[hw]\s+x0", code)


def test_deoptimization_compiles(fast):
    assert "__llvm_deoptimize" in assembly(fast, "--target=x86_64-linux-gnu", FAST / "deoptimize.ll")


@pytest.mark.parametrize("flags", [[], ["-O2", "-flto"]], ids=str)
def test_tail_calls_take_no_stack(fast, tmp_path, flags):
    assert output_of(*fast, "-O1", *flags, FAST / "tail_calls.c", folder=tmp_path) == "2\n"


def test_what_must_fold_does(fast):
    assert "impossible" not in assembly(fast, "--target=x86_64-linux-gnu", FAST / "must_fold.c")


def test_what_only_unrolling_folds_does_in_an_o2_build(fast):
    text = 'void f(void) { for (long i = 1; i < 3; i++) __asm__ volatile("# mark %0" : : "e"(i)); }'
    assert assembly(fast, "--target=x86_64-linux-gnu", "-O2", text=text).count("mark $") == 2


def test_a_call_that_cannot_fold_is_still_refused(fast):
    text = 'void no(void) __attribute__((error("not so"))); void f(int x) { if (x) no(); }'
    result = run(*fast, "-c", "-o", "/dev/null", "-x", "c", "-", stdin=text, check=False)
    assert result.returncode == 1 and "not so" in result.stderr


@pytest.mark.parametrize(
    ("flags", "is_fast_math"), [("-Ofast", True), ("-Ofast -fno-fast-math", False), ("-Ofast -O3", False)]
)
def test_ofast_keeps_fast_math(fast, flags, is_fast_math):
    code = assembly(fast, *flags.split(), "-emit-llvm", text="float f(float a, float b) { return a / b; }")
    assert ("fdiv fast" in code) == is_fast_math


@pytest.mark.parametrize("flags", ["", "-O0", "-O2", "-O0 -fomit-frame-pointer", "-O2 -O0"])
def test_frame_pointers_are_as_the_build_asked(llvm, fast, flags):
    ours, theirs = (
        re.findall(r'"frame-pointer"="\w+"', assembly(cc, *flags.split(), "-emit-llvm", text="void f() {}"))
        for cc in (fast, [llvm.tool("clang")])
    )
    assert ours == theirs


def test_a_huge_function_of_carries_is_ours(fast, tmp_path):
    """LLVM's generator takes quadratic time on it."""
    steps = "".join(f"sum = low + in[{n}]; high += sum < low; low = sum;" for n in range(2500))
    text = (
        f"unsigned long f(unsigned long *in) {{ unsigned long sum, low = 1, high = 0; {steps} return high; }}"
    )
    generated(fast, tmp_path, "--target=x86_64-linux-gnu", text=text).require(1)


@pytest.mark.parametrize(
    ("function", "unwanted"),
    [
        ("int f(int v) { return v / 10 + 1; }", "div"),
        ("unsigned long f(unsigned long v) { return v % 65521; }", "div"),
        ("unsigned f(unsigned v) { return v << 5 | v >> 27; }", "shr"),
        ("double pow(double, double); double f(double v) { return pow(v, 2); }", "pow"),
    ],
)
def test_slow_spellings_are_replaced(fast, function, unwanted):
    code = assembly(fast, "--target=x86_64-linux-gnu", "-fno-math-errno", text=function)
    assert "ret" in code and unwanted not in code


def test_what_does_not_change_leaves_a_tight_loop(fast):
    text = "void f(int *to, int n, int a, int b) { for (int i = 0; i < n; i++) to[i] += a * b; }"
    code = assembly(fast, "-emit-llvm", text=text)
    assert code.index(" mul ") < code.index(" phi ")


def test_a_stride_is_added_and_not_multiplied(fast):
    text = "void f(char *to, long n, long stride) { for (long i = 0; i < n; i++) to[i * stride] = 1; }"
    code = assembly(fast, "--target=x86_64-linux-gnu", text=text)
    assert "movb" in code and "imul" not in code
