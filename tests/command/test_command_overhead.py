"""What `launch` costs. Run with `-m long -rP` to see the figures."""

import shlex
import time
from pathlib import Path
from statistics import median

import pytest

from lvtools.process import cpu_seconds, run

pytestmark = pytest.mark.long

ROUNDS = 200


def extra_milliseconds(ours, plain, environment):
    """The median by which `ours` takes more CPU time than `plain`, when they take turns."""

    def cost(line):
        cpu, wall = cpu_seconds(), time.perf_counter()
        run(*line, env=environment)
        return (cpu_seconds() - cpu) * 1000, (time.perf_counter() - wall) * 1000

    pairs = [(cost(ours), cost(plain)) for _ in range(ROUNDS)]
    cpu, wall = (median(left[kind] - right[kind] for left, right in pairs) for kind in (0, 1))
    print(
        f"{cpu:+.1f} ms of CPU time on {median(right[0] for _, right in pairs):.1f}; {wall:+.1f} ms elapsed"
    )
    return cpu


@pytest.fixture
def plain(llvm, program):
    # ccache distrusts a file that is as new as the compile.
    time.sleep(2)
    return [llvm.tool("clang"), "-O1", "-c", program]


def test_launch_adds_little_to_the_compile_that_it_starts(lv, write, plain):
    write({"spy/ccache": '#!/bin/bash\nprintf "%q " "$@"\n'})
    Path("spy/ccache").chmod(0o755)
    started = shlex.split(lv("--fast", "launch", "spy/ccache", *plain, env={"LC_ALL": "C.UTF-8"}).stdout)
    environment = {"LV_TIER": "fast"}
    assert extra_milliseconds(["llvm-vulkan", "launch", *plain], started, environment) <= 3


@pytest.mark.parametrize("cache", ["ccache"], indirect=True)
def test_a_cache_hit_costs_little_more(plain, cache):
    assert extra_milliseconds(["llvm-vulkan", "--fast", "launch", cache, *plain], [cache, *plain], {}) <= 10
    assert f"direct_cache_hit\t{2 * ROUNDS - 2}\n" in run(cache, "--print-stats").stdout
