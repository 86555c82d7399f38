"""At every line, gdb shows a variable of the fast tier as it does at -O0, or not at all."""

import pytest
from hosting import PROGRAMS

from lvtools import debugger, generation
from lvtools.builds import Build
from lvtools.process import run

STEPPED = PROGRAMS / "stepped"


def build(source, tier, folder, *flags):
    folder.mkdir()
    way = Build(tier, debug=True)
    if source.suffix == ".rs":
        package = 'package = { name = "program", edition = "2021" }'
        (folder / "Cargo.toml").write_text(f'{package}\nbin = [{{ name = "program", path = "{source}" }}]\n')
        run(*way.cargo("build", "--offline", "--target-dir=target"), cwd=folder)
        return folder / "target/debug/program"
    flags += () if tier else (debugger.MARK_UNASSIGNED,)
    run(*way.compiler("cc" if source.suffix == ".c" else "c++"), *flags, source, "-o", folder / "program")
    return folder / "program"


def compare(name, folder, tier, *flags):
    plain = build(STEPPED / name, "", folder / "plain")
    expected = debugger.reference(plain, debugger.lines(plain))
    return debugger.compare(plain, expected, build(STEPPED / name, tier, folder / "other", *flags))


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("ledger.c", 0.85),
        ("shapes.cpp", 0.8),
        pytest.param("stock.rs", 0.7, marks=pytest.mark.default_llvm),
    ],
)
def test_variables_are_right_and_most_are_shown(tmp_path, name, least):
    result = compare(name, tmp_path, "fast")
    assert result.wrong == []
    assert result.lines >= 15 and result.values >= 40
    # LLVM's generator keeps no argument for the debugger's sake.
    assert debugger.share(result.sightings) >= (least if generation.is_available() else 0.7)


def test_the_comparison_finds_a_wrong_value_and_no_other(tmp_path):
    result = compare("ledger.c", tmp_path, "", "-DSALT=201")
    assert debugger.share(result.sightings) == 1
    assert {(each.expected, each.found) for each in result.wrong if each.name == "salt"} == {("201", "202")}
    assert {each.name.partition(":")[0] for each in result.wrong} == {"salt", "sum", "mixed", "previous"}
