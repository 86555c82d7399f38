"""Debug info changes no code, and survives as well as it does LLVM's five passes."""

import filecmp

import pytest

from lvtools import corpus
from lvtools.process import run
from lvtools.race import FIVE


@pytest.mark.parametrize("passes", ["lv-pipeline", "lv-pipeline<conservative>"])
def test_clangs_debug_info_changes_no_code(optimize, passes):
    stripped_after = optimize("sqlite-g", f"{passes},strip", "-S")
    stripped_before = optimize("sqlite-g", f"strip,{passes},strip", "-S")
    assert filecmp.cmp(stripped_after, stripped_before, shallow=False)


@pytest.mark.parametrize("name", ["cxx", "rust"])
def test_a_variable_for_every_value_changes_no_code(optimize, name):
    with_variables = optimize(name, "debugify,lv-pipeline,strip", "-debugify-quiet", "-S").read_text()
    without = optimize(name, "debugify,strip,lv-pipeline,strip", "-debugify-quiet", "-S").read_text()
    assert with_variables == without


@pytest.mark.parametrize("name", [pytest.param("sqlite", marks=pytest.mark.long), "lua", "cxx", "rust"])
def test_loses_no_more_than_five(llvm, plugin, name):
    def losses(passes):
        command = (
            llvm.tool("opt"),
            f"-load-pass-plugin={plugin}",
            f"-passes=debugify,{passes},check-debugify",
        )
        report = run(*command, "-disable-output", corpus.module(name)).stderr
        assert "CheckModuleDebugify: PASS" in report
        locations = report.count("Missing line") + report.count("empty DebugLoc")
        return {"locations": locations, "variables": report.count("Missing variable")}

    ours, five = losses("lv-pipeline"), losses(FIVE.passes)
    assert all(ours[kind] <= five[kind] for kind in five), (ours, five)
