"""What a GPU would make of real code, as the device counts it in a GPU's kernels."""

import json
import re

import pytest

from lvtools import corpus, toolchain
from lvtools.process import run


@pytest.mark.parametrize("name", ["lua", "rust", pytest.param("sqlite", marks=pytest.mark.long)])
def test_the_schedule_is_wide_and_shallow(llvm, plugin, tmp_path, name):
    command = (llvm.tool("opt"), f"-load-pass-plugin={plugin}", "-passes=lv-pipeline", "-disable-output")
    run(*command, corpus.module(name), env={"LV_DUMP_DIR": str(tmp_path)})
    replay = (toolchain.artefact("lv-replay"), "--repeat=1", tmp_path)
    report = run(*replay, env={"LV_TEST_DEVICE": "lanes@64"}).stdout
    submissions, chain, width = (
        int(re.search(rf"(\d+){words}", report)[1])
        for words in (" submissions", " in the longest chain", " invocations with work")
    )
    assert submissions <= 4 and chain <= 600 and width >= 128, report


def call_chain(depth):
    """Each function is worth inlining into the next, and leaves something to fold there."""
    link = """define i32 @f{0}(i32 %x) {{
      %y = add i32 %x, {0}
      %z = call i32 @f{1}(i32 %y)
      ret i32 %z
    }}"""
    return "\n".join(["declare i32 @f0(i32)", *(link.format(k + 1, k) for k in range(depth))])


@pytest.mark.parametrize(("tier", "most_trips"), [("fast", 60), ("release", 150)])
def test_a_deep_call_graph_takes_few_trips(llvm, plugin, command, tier, most_trips):
    opt = (llvm.tool("opt"), f"-load-pass-plugin={plugin}", f"-passes=lv-tier<{tier}>", "-S")
    settings = {"LV_BACKEND": "vulkan", "LV_SERVICE": "0", "LV_TRACE": "1", "LV_TIMESTAMPS": "1"}
    result = run(*opt, stdin=call_chain(300), env=settings)
    assert result.stdout == run(*opt, stdin=call_chain(300), env={"LV_BACKEND": "cpu"}).stdout
    total = json.loads(run(command, "stats", "--json", "-", stdin=result.stderr).stdout)["total"]
    assert 0 < total["vulkan_calls"] <= most_trips and total["vulkan_calls"] < total["steps"] <= 10_000
    report = run(command, "stats", "-", stdin=result.stderr).stdout
    assert f"trips to the device: {total['vulkan_calls']}, with {total['steps']} steps" in report
    assert "outside the device: " in report


def test_a_recorded_compile_replays_from_its_own_folder(tmp_path):
    run(toolchain.ROOT / "scripts" / "replay-compile", "--record", tmp_path / "here", "loops")
    folder = (tmp_path / "here").rename(tmp_path / "there")
    table = run(folder / "replay-compile", env={"LV_DEVICE": "any"}).stdout
    for tier in ("fast", "release"):
        solves = list((folder / f"loops-{tier}").iterdir())
        assert f"| loops-{tier} | {len(solves)} | " in table
