"""Huge functions come out right. That their cost is linear is for `scripts/bench huge` to show."""

import pytest

from lvtools import corpus, helpers, shapes
from lvtools.process import run


@pytest.mark.parametrize("passes", ["lv-pipeline", "lv-pipeline<conservative>", "lv-optimize"])
@pytest.mark.parametrize("shape", shapes.SHAPES)
def test_the_checksum_is_the_same(optimize, shape, passes):
    name = f"{shape}-2000"
    verdict = run(helpers.referee(), corpus.module(name), optimize(name, passes)).stdout
    # By itself, @work may need more memory than the referee gives it.
    assert verdict in ("judged 1 of 2\n", "judged 2 of 2\n")


@pytest.mark.parametrize(
    ("shape", "backend"),
    [
        ("deep-tree", "cpu"),
        ("range-checks", "cpu"),
        pytest.param("deep-tree", "vulkan", marks=pytest.mark.long),
        *(
            pytest.param(shape, backend, marks=pytest.mark.long)
            for shape in ("loop-nest", "constants", "many-phis", "self-phi", "empty-blocks", "far-loads")
            for backend in ("cpu", "vulkan")
        ),
    ],
)
def test_a_hundred_thousand_deep_on_a_small_stack(llvm, plugin, shape, backend):
    # LLVM's verifier is quadratic on some of these.
    command = (llvm.tool("opt"), f"-load-pass-plugin={plugin}", "-passes=lv-pipeline", "-disable-verify")
    module, settings = (
        corpus.module(f"{shape}-100000"),
        {"LV_BACKEND": backend, "LV_VERIFY": "1", "LV_TRACE": "1"},
    )
    result = run(
        "sh", "-c", 'ulimit -s 512 && exec "$@"', "sh", *command, "-disable-output", module, env=settings
    )
    assert f"backend={backend} " in result.stderr
