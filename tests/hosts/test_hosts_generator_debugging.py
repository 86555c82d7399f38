"""Our generator's debug information is right or absent, and its code depends only on the program."""

import json
import re

import pytest
from generating import CODEGEN
from hosting import PROGRAMS

from lvtools import corpus, generation
from lvtools.debugger import gdb
from lvtools.process import run

STOPS = 7


def variables(program):
    """By the number of the stop and the name: what gdb shows in the caller of stop()."""
    each = ("echo stopped\\n", "up-silently", "info args", "info locals", "continue")
    stops = gdb(program, "break stop", "run", *each * STOPS).split("stopped\n")[1:]
    assert len(stops) == STOPS
    shown = {
        (number, name): value
        for number, text in enumerate(stops)
        for name, value in re.findall(r"^(\w+) = (.*)", text, re.MULTILINE)
    }
    # At the first stop, only these have been given a value.
    early = ("first", "second", "real", "early", "changing", "cells")
    return {(number, name): value for (number, name), value in shown.items() if number or name in early}


@pytest.fixture(scope="module")
def true_values(llvm, tmp_path_factory):
    program = tmp_path_factory.mktemp("plain") / "program"
    run(llvm.tool("clang"), "-g", CODEGEN / "variables.c", "-o", program)
    return variables(program)


@pytest.mark.parametrize(
    ("flags", "tier", "least"),
    [
        ("-O0", "", 1),
        ("-O2", "", 0.5),
        ("-O1", "fast", 0.5),
        pytest.param("-O2 -fextend-variable-liveness", "", 0.8, marks=pytest.mark.default_llvm),
    ],
    ids=["O0", "O2", "fast", "extended"],
)
def test_gdb_shows_the_right_value_or_none(ours, true_values, flags, tier, least):
    found = variables(ours.build("-g", *flags.split(), CODEGEN / "variables.c", LV_TIER=tier))
    shown = {key: found[key] for key in true_values if "<" not in found.get(key, "<absent>")}
    assert shown == {key: true_values[key] for key in shown}
    assert len(shown) >= least * len(true_values)


def test_a_backtrace_has_lines_and_inlined_frames(ours):
    source = PROGRAMS / "backtrace.c"
    session = gdb(ours.build("-O2", "-g", source), "break report", "run", "bt")
    frames = re.findall(r"^#\d+ +(?:0x\w+ in )?(\w+) \(.*\) at .*:(\d+)$", session, re.MULTILINE)
    marked = [str(n) for n, line in enumerate(source.read_text().splitlines(), 1) if "// here" in line]
    assert frames == list(zip(["report", "inner", "outer", "main"], marked, strict=True))
    assert re.search(r"report \(value=(value@entry=)?21\)", session)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("name", ["variables.c", "allocas.c", "gotos.c", "jumps.c", "unwinding.cpp"])
def test_debug_information_is_valid_and_changes_no_code(ours, llvm, name, level):
    def code(*flags):
        ours.clang(level, *flags, "-c", CODEGEN / name, "-o", "code.o")
        return run(llvm.tool("llvm-objdump"), "-d", ours.folder / "code.o").stdout

    assert code() == code("-g")
    run(llvm.tool("llvm-dwarfdump"), "--verify", ours.folder / "code.o")


def test_objects_are_equal_at_any_thread_count_and_on_both_backends(ours):
    def code(**settings):
        arguments = ("-O1", *generation.NO_OPTIMIZER, "-c", corpus.module("lua"), "-o", "lua.o")
        ours.clang(*arguments, least=0.9, LV_VERIFY="", **settings)
        return (ours.folder / "lua.o").read_bytes()

    expected = code(LV_BACKEND="cpu", LV_THREADS="1")
    assert code(LV_BACKEND="cpu", LV_THREADS="5") == expected
    assert code(LV_BACKEND="vulkan", LV_THREADS="2") == expected
    if generation.is_available():
        (line,) = map(json.loads, ours.trace.read_text().splitlines())
        assert line["dispatches"] > 0
