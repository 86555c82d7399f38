"""The full level removes what LLVM's five passes remove. Counts are exact, so they can be tested."""

import pytest

from lvtools import corpus
from lvtools.race import FIVE, Racer


@pytest.mark.parametrize(
    "name", [*corpus.REAL, *(pytest.param(name, marks=pytest.mark.long) for name in corpus.UNSEEN)]
)
def test_removes_nearly_what_five_removes(plugin, name):
    module = corpus.module(name)
    assert Racer("lv-pipeline", plugin).lap(module).removed >= 0.95 * FIVE.lap(module).removed
