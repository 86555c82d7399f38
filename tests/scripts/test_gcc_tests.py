"""scripts/test-gcc, on a suite of our own in GCC's layout."""

import pytest

from lvtools.process import run

SUITE = {
    "gcc.c-torture/execute/sound.c": "int main(void) { return 0; }",
    "gcc.c-torture/execute/spoilt.c": "int main(void) {\n#ifdef SPOIL\nreturn SPOIL;\n#endif\n}",
    "gcc.c-torture/execute/unlinked.c": "void absent(void); int main(void) { int no = 0; if (no) absent(); }",
    "g++.dg/eh/two.C": """// { dg-do run }
// { dg-options "-DWANTED=4 -fonly-gcc-knows" }
// { dg-options "-DWANTED=5" { target other-*-* } }
// { dg-additional-sources "thrower.cc" }
void thrower();
int main() { try { thrower(); } catch (int caught) { return caught - WANTED; } return 1; }""",
    "g++.dg/eh/thrower.cc": "void thrower() { throw 4; }",
    "g++.dg/opt/unrun.C": "// { dg-do compile }\nint main() { return 1; }",
}

# Stands in for the command. Its release tier miscompiles one test.
COMMAND = """#!/bin/sh
if [ "$1" = --fast ]; then shift; else shift 2; spoil=-DSPOIL=3; fi
if [ "$1" = cc ]; then compiler='{bin}/clang'; else compiler='{bin}/clang++'; fi
shift
exec "$compiler" $spoil "$@"
"""


@pytest.fixture
def campaign(root, llvm, tmp_path):
    for name, text in SUITE.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (command := tmp_path / "command").write_text(COMMAND.format(bin=llvm.bin))
    command.chmod(0o755)
    env = {"LLVM_VULKAN_COMMAND": str(command), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    return lambda *words: run(root / "scripts/test-gcc", f"--suite={tmp_path}", *words, env=env, check=False)


def test_a_tier_must_pass_what_the_plain_compiler_does(campaign):
    result = campaign()
    assert result.stdout.splitlines() == [
        "plain: 3 of 4 pass at -O0 and -O2",
        "fast: 3 passed, 0 undefined, 0 failed",
        "release: gcc.c-torture/execute/spoilt.c failed: the run ends with status 3",
        "release: 2 passed, 0 undefined, 1 failed",
    ], result.stderr
    assert result.returncode == 1


def test_a_verdict_is_kept_until_the_source_changes(campaign, tmp_path):
    assert campaign("*/sound.c", "--tier=fast").returncode == 0
    (kept,) = tmp_path.glob("cache/**/*.passes")
    kept.rename(kept.with_suffix(".fails"))
    assert "no test counts" in campaign("*/sound.c", "--tier=fast").stderr
    (tmp_path / "gcc.c-torture/execute/sound.c").write_text("int main(void) {}")
    assert campaign("*/sound.c", "--tier=fast").returncode == 0


def test_a_pattern_must_match(campaign):
    result = campaign("*/suond.c")
    assert result.returncode == 1
    assert "no test matches '*/suond.c'" in result.stderr


@pytest.mark.long
@pytest.mark.default_llvm
def test_both_tiers_pass_gccs_own_suite(root):
    run(root / "scripts/test-gcc")


@pytest.mark.long
@pytest.mark.default_llvm
def test_our_generator_passes_gccs_own_suite(root):
    run(root / "scripts/test-gcc", "--tier=generator")
