"""The fuzzers of the code generator object to a wrong one, and to one that takes nothing."""

import shlex

import pytest

from lvtools import generation
from lvtools.process import run

# Stands in for clang, and runs `edit` on what it would compile with the plugin.
CLANG = """#!/bin/bash
words=()
for word in "$@"; do
  case $word in
    -fpass-plugin=*) is_ours=1 ;;
    batch.*) source=$word ;;
    *) words+=("$word") ;;
  esac
done
if [ "$is_ours" ]; then
  echo '{{"pass": "lv-generate", "work": {work}, "left": 10, "rules": {{"sum": 1}}}}' >>"$LV_TRACE_FILE"
  sed -E {edit} "$source" >"edited.${{source#*.}}"
  source=edited.${{source#*.}}
fi
exec '{clang}' $source "${{words[@]}}"
"""


@pytest.fixture
def campaign(root, llvm, tmp_path):
    def fuzz(*options, edit="", work=1000):
        (tools := tmp_path / "bin").mkdir()
        for name in ("llvm-config", "clang++"):
            (tools / name).symlink_to(llvm.tool(name))
        (tools / "clang").write_text(
            CLANG.format(clang=llvm.tool("clang"), edit=shlex.quote(edit), work=work)
        )
        (tools / "clang").chmod(0o755)
        words = (root / "scripts/fuzz", "--seed=3", f"--keep={tmp_path}/found", *options)
        return run(*words, env={"LLVM_BIN": str(tools)}, check=False)

    return fuzz


@pytest.mark.parametrize(
    ("edit", "heading"),
    [("s/= ashr /= lshr /", "; ours: input"), ("s/= ashr /= unknown /", "; the build ends")],
    ids=["miscompile", "crash"],
)
def test_a_wrong_function_is_kept_and_small(campaign, tmp_path, edit, heading):
    result = campaign("--native=6", edit=edit)
    assert result.stdout.endswith("1 failed\n"), result.stderr
    (found,) = (tmp_path / "found").iterdir()
    text = found.read_text()
    assert text.startswith(heading)
    assert "= ashr " in text and text.count("\n  ") < 100


def test_a_wrong_argument_is_named(campaign, tmp_path):
    result = campaign("--signatures=3", edit=r"s/^(  a0[^ ]* = \([a-z ]+\)\()/\11 + /")
    assert result.stdout.endswith("1 failed\n"), result.stderr
    (found,) = (tmp_path / "found").iterdir()
    assert found.read_text().startswith("// a0")


@pytest.mark.parametrize("source", ["--native=11", "--signatures=11"])
def test_a_generator_that_takes_little_does_not_pass(campaign, source):
    result = campaign(source, work=5)
    assert ("took only 5 instructions" in result.stderr) == generation.is_available()
    assert result.returncode == generation.is_available()


def test_a_pattern_that_never_fires_is_named(campaign):
    result = campaign("--native=2", "--patterns")
    never = [line.split()[1] for line in result.stdout.splitlines() if "never" in line]
    assert result.returncode == 1 and [name for name in generation.patterns() if name not in never] == ["sum"]
