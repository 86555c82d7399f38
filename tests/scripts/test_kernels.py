"""The kernel suite has the shape that its figures claim, and the benchmark's arithmetic holds."""

from collections import Counter
from pathlib import Path

import pytest

from lvtools.bench import kernel_suite
from lvtools.bench.kernels import EXTRA_RUNS, measure, tables
from lvtools.process import ToolError


def kernel(name, number=1):
    return kernel_suite.Kernel(name, number, "C", "idiom", Path("idioms.c"))


def test_each_round_has_fifty_new_kernels_and_thirty_from_libraries():
    rounds = [kernel_suite.kernels_of(number) for number in kernel_suite.rounds()]
    assert rounds
    for kernels in rounds:
        assert len(kernels) == 50
        assert sum(each.library != kernel_suite.IDIOM for each in kernels) >= 30
    assert len({each.name for kernels in rounds for each in kernels}) == 50 * len(rounds)


def test_a_slow_kernel_runs_again_and_its_least_time_counts():
    seconds = {"even": [1], "noisy": [3, 3, 0.5, 3], "slow": [16]}
    laps = Counter()

    def lap(kernel, build):
        laps[kernel.name, build] += 1
        series = seconds[kernel.name] if build == "release" else [1]
        return f"{kernel.name} {series[min(laps[kernel.name, build], len(series)) - 1]} abc"

    times = measure([kernel("even"), kernel("noisy"), kernel("slow", 2)], ["O2"], "release", 2, lap)
    assert (laps["even", "O2"], laps["noisy", "O2"]) == (2, 2 + EXTRA_RUNS)
    each, summary = tables(times, "O2", "release")
    assert [(row["kernel"], row["ratio"]) for row in each.rows] == [("slow", 16), ("even", 1), ("noisy", 0.5)]
    assert [list(row.values()) for row in summary.rows] == [
        ["1", 2, pytest.approx(0.5**0.5), 1, "even", 0],
        ["2", 1, pytest.approx(16), 16, "slow", 1],
        ["all", 3, pytest.approx(2), 16, "slow", 1],
    ]


def test_another_checksum_is_an_error_that_names_the_kernel():
    with pytest.raises(ToolError, match="crc of round 1 has the checksum fast in the fast build"):
        measure([kernel("crc")], ["O1"], "fast", 1, lambda _, build: f"crc 1.0 {build}")
