"""Real programs built through the passes print what their stock builds print."""

import json

import pytest

from lvtools import programs
from lvtools.process import run


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        pytest.param("sqlite", ("-O1", "-g"), marks=pytest.mark.long),
        ("lua", ("-O2", "-g")),
        pytest.param("cxx", ("-O1",), marks=pytest.mark.long),
        *(pytest.param(name, ("-O3",), marks=pytest.mark.long) for name in programs.NAMES),
    ],
)
def test_inserted_in_clang_on_vulkan(plugin, tmp_path, name, flags):
    program, code = programs.program(name), tmp_path / "code.o"
    settings = {"LV_AUTO_INSERT": "1", "LV_BACKEND": "vulkan", "LV_VERIFY": "1", "LV_TRACE": "json"}
    command = (program.compiler, "-w", *flags, f"-fpass-plugin={plugin}", "-c", *program.source, "-o", code)
    trace = [json.loads(line) for line in run(*command, env=settings).stderr.splitlines()]
    assert all(line["dispatches"] > 0 for line in trace)
    assert sum(line["changed"] for line in trace) > 0
    assert run(program.link(code, tmp_path / "program")).stdout == program.stock_output()


@pytest.mark.parametrize("name", [pytest.param("sqlite", marks=pytest.mark.long), "lua", "cxx"])
@pytest.mark.parametrize("passes", ["lv-pipeline", "lv-optimize"])
def test_our_passes_alone(llvm, optimize, tmp_path, name, passes):
    """Only the inlining that linking needs follows, so no stock pass can mend or hide what ours did."""
    program, code = programs.program(name), tmp_path / "code.o"
    run(
        llvm.tool("llc"),
        "-O0",
        "-filetype=obj",
        "-relocation-model=pic",
        optimize(name, f"{passes},always-inline"),
        "-o",
        code,
    )
    assert run(program.link(code, tmp_path / "program")).stdout == program.stock_output()
