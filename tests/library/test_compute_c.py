"""The compute library from C, linked without LLVM."""

import re

import pytest

from lvtools.process import run
from lvtools.toolchain import ROOT, artefact

INCLUDE = ROOT / "crates/lv-plugin/include"

RESULTS = """\
values: 44 -4 undefined 1
hashes: HASH HASH 2362f9de
sums: 0 3 4 7 8
order: 4 1 3 0 2
dominators: none 0 0 0 unreachable
matrix: 1 3 5 9 0
live in: 2 1 3 3 3
live out: 3 3 3 0 3
"""


def build(source, folder):
    libraries = artefact("libllvm_vulkan_compute.so").parent
    program = folder / source.stem
    link = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lllvm_vulkan_compute"]
    run("cc", "-Wall", "-Wextra", "-Werror", "-I", INCLUDE, source, *link, "-o", program)
    return program


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return build(ROOT / "examples/compute.c", tmp_path_factory.mktemp("compute"))


def test_the_example_gives_its_results(example, backend):
    output = run(example, f"backend={backend};validation").stdout
    calls = 8 if backend == "vulkan" else 0
    pattern = RESULTS.replace("HASH HASH", r"([0-9a-f]{8}) \1") + f"calls on Vulkan: {calls}\n"
    assert re.fullmatch(pattern, output), output


def test_the_cpu_loads_neither_llvm_nor_vulkan(example):
    loaded = run(example, env={"LD_DEBUG": "files"}).stderr
    assert "libllvm_vulkan_compute.so" in loaded
    assert "libLLVM" not in loaded and "libvulkan" not in loaded


def test_no_driver_is_one_message(example):
    nothing = {"VK_ICD_FILENAMES": "/no/driver.json", "VK_DRIVER_FILES": "/no/driver.json"}
    result = run(example, "backend=vulkan", env=nothing, check=False)
    assert result.returncode == 1
    assert re.fullmatch("compute: no Vulkan driver .*\n", result.stderr)


def test_misuse_and_fork_are_errors(tmp_path):
    lines = run(build(ROOT / "tests/library/misuse.c", tmp_path), timeout=120).stdout.splitlines()
    creation = ["'quantum'", "compute is null", "ok"]
    arrays = ["compute is null", "values is null", "sums is null", "limit", "23 is not", "'speed'"]
    graphs = ["graph is null", "0 -> 1 leaves its component"]
    empty_and_in_place = ["ok", "ok", "ok", "0 5 11"]
    fork = ["forked", "ok", "ok", "using the CPU", "ok"]
    for line, part in zip(lines, creation + arrays + graphs + empty_and_in_place + fork, strict=True):
        assert line == part or (part != "ok" and part in line)


def test_the_plugin_exports_all_that_the_header_declares(plugin):
    declared = set(re.findall(r"\b(lv_\w+)\(", (INCLUDE / "llvm_vulkan.h").read_text()))
    exported = set(run("nm", "--dynamic", "--defined-only", "--format=just-symbols", plugin).stdout.split())
    assert "lv_compute_liveness" in declared and declared <= exported
