"""The fuzzer of whole programs objects to a wrong compiler, and shrinks what it found."""

import pytest

from lvtools.fuzz.programs.judge import shrink
from lvtools.fuzz.programs.languages import nesting_by_braces, nesting_by_keywords
from lvtools.process import run

# Stands in for the command, and miscompiles: each program's main loop loses a round.
WRONG_COMMAND = """#!/bin/sh
sed -i 's/round < 12/round < 11/; s/round in 0..40/round in 0..39/; s/n = 1, 12$/n = 1, 11/' batch.*
shift
[ "$1" = cargo ] && exec "$@"
[ "$1" = flang ] && shift && exec '{flang}' "$@"
shift
exec '{clang}' "$@"
"""


@pytest.mark.parametrize(
    ("kind", "suffix"),
    [
        ("c-programs", ".c"),
        ("rust-programs", ".rs"),
        pytest.param("fortran-programs", ".f90", marks=pytest.mark.flang),
    ],
)
def test_a_miscompile_leaves_a_program_behind(root, llvm, tmp_path, kind, suffix):
    (wrong := tmp_path / "wrong").write_text(
        WRONG_COMMAND.format(clang=llvm.tool("clang"), flang=llvm.bin / "flang")
    )
    wrong.chmod(0o755)
    options = (f"--seed=-{10**30}", f"--{kind}=1", "--reduce-seconds=0", f"--keep={tmp_path}/found")
    result = run(root / "scripts/fuzz", *options, env={"LLVM_VULKAN_COMMAND": str(wrong)}, check=False)
    assert result.stdout.endswith("fuzz: 0 passed, 1 failed\n"), result.stderr
    (found,) = (tmp_path / "found").iterdir()
    assert found.suffix == suffix
    assert f"{wrong} --fast" in found.read_text()


def test_shrinking_takes_out_whole_lines_and_blocks():
    text = "a;\nif (x) {\n  b;\n  while (y) {\n    c;\n  }\n  fault;\n}\n#if Z\nd;\n#endif\n"
    assert (
        shrink(text, nesting_by_braces, lambda trial: "fault" in trial, seconds=60)
        == "if (x) {\n  fault;\n}\n"
    )


def test_shrinking_knows_fortrans_blocks():
    text = "if (x) then\n  if (y) a = 1\n  do k = 1, 2\n    b = 1\n  end do\n  fault\nend if\nc = 1\n"
    shrunk = shrink(text, nesting_by_keywords, lambda trial: "fault" in trial, seconds=60)
    assert shrunk == "if (x) then\n  fault\nend if\n"


def test_a_misspelt_sanitizer_is_named(root):
    result = run(root / "scripts/fuzz", "--c-programs=1", "--sanitize=adress", check=False)
    assert result.returncode == 1
    assert "'adress'" in result.stderr
