"""Import and export give back the same IR, also when every instruction and debug record is a copy."""

import re

import pytest

from lvtools import corpus, shapes
from lvtools.process import run
from lvtools.toolchain import WORKLOADS

FRONT_END = ("-w", "-O2", "-g", "-fno-discard-value-names", "-Xclang", "-disable-llvm-passes")

STAGES = {
    "from the front end": "verify",
    "with assignments tracked": "declare-to-assign,sroa",
    "optimized": "default<O2>",
}

WAYS = {"lv-fused(lv-promote,lv-pipeline)": {"LV_REWRITE_LIMIT": "0"}, "lv-copy": {}}


@pytest.fixture
def check(llvm, plugin):
    def text(module, passes, **settings):
        command = (llvm.tool("opt"), f"-load-pass-plugin={plugin}", f"-passes={passes}", "-S", module)
        # This comment lists a block's predecessors in the order of its uses.
        return re.sub(r" *; preds = .*", "", run(*command, env=settings).stdout).splitlines()

    def check(module):
        expected = text(module, "verify")
        for passes, settings in WAYS.items():
            lines = zip(expected, text(module, passes, LV_BACKEND="cpu", **settings), strict=True)
            assert next((pair for pair in lines if pair[0] != pair[1]), None) is None, passes

    return check


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("source", ["containers.cpp", "loops.c"])
def test_a_workload_with_debug_info_comes_back(llvm, check, tmp_path, source, stage):
    module = tmp_path / "module.bc"
    language = ("-std=c++20",) if source.endswith(".cpp") else ()
    run(llvm.tool("clang"), *FRONT_END, *language, "-emit-llvm", "-c", WORKLOADS / source, "-o", module)
    run(llvm.tool("opt"), f"-passes={STAGES[stage]}", module, "-o", module)
    check(module)


@pytest.mark.parametrize(
    "name",
    [
        "lua",
        "rust",
        *(pytest.param(name, marks=pytest.mark.long) for name in ("sqlite-g", *corpus.INLINED)),
        *(pytest.param(f"{shape}-2000", marks=pytest.mark.long) for shape in shapes.SHAPES),
    ],
)
def test_a_corpus_module_comes_back(check, name):
    check(corpus.module(name))


def test_the_modules_of_the_lit_tests_come_back(check, root):
    for module in sorted((root / "tests" / "lit").glob("*/*.ll")):
        if "REQUIRES" not in module.read_text():
            check(module)
