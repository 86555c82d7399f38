"""`compare`. What it recommends for given times is tested beside its code, where no clock is involved."""

import json
from pathlib import Path

import pytest

from lvtools.process import run

# Its object tells which pipeline made it: only the tiers raise -O0, and only the release tier vectorizes.
TELLS_TIERS = """\
int sum(int *p, int n) { int s = 0; for (int i = 0; i < n; i++) s += p[i]; return s; }
int main(void) { return 0; }
"""


@pytest.fixture(autouse=True)
def clang_on_path(llvm, monkeypatch, here):
    monkeypatch.setenv("PATH", f"{llvm.bin}", prepend=":")
    for name in ("CC", "CXX"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def compare(lv):
    return lambda *options, **how: lv("compare", "--rounds=2", *options, **how)


def test_a_make_project_as_it_is(compare, program, write):
    write({"Makefile": "CFLAGS = -O2\nmain: main.o\n", "notes.txt": ""})
    result = compare("--clean", "rm main main.o", "--build", "make", "--run", "./main")
    table = [line.split() for line in result.stdout.splitlines()[1:4]]
    assert [(row[0], row[-1]) for row in table] == [
        ("plain", "1.00\N{MULTIPLICATION SIGN}"),
        ("fast", "same"),
        ("release", "same"),
    ]
    assert "The outputs agree." in result.stdout and "ecommended" in result.stdout and "±" in result.stdout
    # On a busy machine a run may look slower, and more rounds follow.
    rounds = 6 if "more rounds" in result.stderr else 2
    assert f"Medians of {rounds} rounds" in result.stdout and result.stderr.count("built in") == 3 * rounds
    assert "] plain: built" in result.stderr.splitlines()[-1]
    assert result.stdout.split()[:5] == ["build", "CPU", "run", "CPU", "output"]
    assert {path.name for path in Path().iterdir()} == {"Makefile", "main", "main.c", "main.o", "notes.txt"}


@pytest.mark.parametrize(
    "compiler",
    ["clang", "ccache clang", "llvm-vulkan --fast cc", "llvm-vulkan launch clang -DLV_TIER=release"],
)
def test_each_row_is_its_own_tier_however_the_build_names_clang(compare, lv, write, here, compiler):
    write({"sum.c": TELLS_TIERS})
    build = f'{compiler} -c sum.c -o sum.o && cp sum.o "$LV_TIER.o"'
    report = json.loads(compare("--json", "--build", build, env={"CCACHE_DIR": str(here / "cache")}).stdout)
    assert [row["tier"] for row in report["rows"]] == ["off", "fast", "release"]
    assert report["outputs_agree"] is None and report["rounds"] == 2
    assert all(row["build_seconds"]["min"] > 0 < row["build_cpu_seconds"]["min"] for row in report["rows"])
    for tier in ("off", "fast", "release"):
        lv("--tier", tier, "cc", "-c", "sum.c")
        assert Path(f"{tier}.o").read_bytes() == Path("sum.o").read_bytes()


def test_a_makefile_that_chooses_gcc_is_told_the_cure(compare, program, write):
    write({"Makefile": "CC = gcc\nmain: main.o\n"})
    refusal = compare("--build=make -B", check=False)
    assert refusal.returncode == 1 and """'make CC="$CC"'""" in refusal.stderr
    assert "release" in compare('--build=make -B CC="$CC"').stdout


def test_a_compiler_that_the_build_recorded_is_plain_afterwards(compare, program, traced):
    compare("--build", 'command -v "$CC" >recorded && "$CC" main.c')
    run(Path("recorded").read_text().strip(), "-O1", program)
    assert not traced() and run("./a.out").stdout == "32\n"


@pytest.mark.default_llvm
def test_a_cargo_project(compare, write):
    manifest = '[package]\nname = "small"\nversion = "1.0.0"\nedition = "2021"\n[workspace]\n'
    write({"Cargo.toml": manifest, "src/main.rs": 'fn main() { println!("{}", cfg!(debug_assertions)); }'})
    result = compare("--json", "--clean=cargo clean", "--build=cargo build", "--run=target/debug/small")
    assert json.loads(result.stdout)["outputs_agree"] is True


def test_another_output_and_a_broken_build_are_shown_and_never_recommended(compare, program):
    build = '[ "$LV_TIER" != release ] || { echo "it broke" >&2; exit 3; }; clang main.c'
    result = compare("--build", build, "--run", 'echo "$LV_TIER"', check=False)
    rows = {line.split()[0]: line.split()[-1] for line in result.stdout.splitlines()[2:4]}
    assert result.returncode == 1 and rows == {"fast": "DIFFERS", "release": "FAILED"}
    assert "No tier is recommended" in result.stdout and "it broke" in result.stderr


def test_an_output_that_varies_by_itself_blames_no_tier(compare, program):
    assert "cannot be compared" in compare("--build=clang -c main.c", "--run=echo $$").stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (
            ["--build=make main"],
            "compiled nothing through llvm-vulkan.\n  If it was up to date, give --clean",
        ),
        (["--build=clang absent.c"], "with the plain compiler: the --build command failed"),
        (["--build=clang main.c", "--run=false"], "the --run command failed"),
        (["--build=clang main.c", "--clean=false"], "the --clean command failed"),
    ],
)
def test_a_comparison_that_would_mean_nothing_stops(compare, program, options, cause):
    result = compare(*options, check=False)
    assert (result.returncode, result.stdout) == (1, "") and cause in result.stderr
