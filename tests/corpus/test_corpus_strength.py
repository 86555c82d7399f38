"""The full level removes what LLVM's passes remove. Counts are exact, so they can be tested."""

import pytest

from lvtools import corpus
from lvtools.race import FIVE, NINE, SROA, Racer


@pytest.mark.parametrize(
    "name", [*corpus.REAL, *(pytest.param(name, marks=pytest.mark.long) for name in corpus.UNSEEN)]
)
def test_removes_nearly_what_five_removes(plugin, name):
    module = corpus.module(name)
    assert Racer("lv-pipeline", plugin).lap(module).removed >= 0.95 * FIVE.lap(module).removed


@pytest.mark.parametrize(
    "name",
    [
        "cxx",
        "rust",
        *(pytest.param(name, marks=pytest.mark.long) for name in ("sqlite", "lua", *corpus.UNSEEN)),
    ],
)
def test_lv_optimize_removes_most_of_what_nine_removes(plugin, name):
    module = corpus.module(f"{name}-inlined")
    ours, nine = (
        lap.removed - lap.hints_removed
        for lap in (Racer("lv-optimize", plugin).lap(module), NINE.lap(module))
    )
    assert ours >= 0.85 * nine


@pytest.mark.parametrize(
    "name", [*corpus.REAL, *(pytest.param(name, marks=pytest.mark.long) for name in corpus.UNSEEN)]
)
def test_lv_promote_leaves_hardly_more_allocas_than_sroa(plugin, name):
    module = corpus.module(f"{name}-raw")
    assert Racer("lv-promote", plugin).allocas(module) <= 1.05 * SROA.allocas(module)
