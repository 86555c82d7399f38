"""Output is byte for byte the same however it was computed."""

import filecmp

import pytest

from lvtools import corpus, shapes

SINGLE_PASSES = ("lv-fold", "lv-cse", "lv-cfg", "lv-gvn", "lv-dce")
SMALL, LARGE = ([f"{shape}-{size}" for shape in shapes.SHAPES] for size in corpus.SHAPE_SIZES)

OTHER_WAYS = {
    "one thread": {"LV_BACKEND": "cpu", "LV_THREADS": "1"},
    "Vulkan": {"LV_BACKEND": "vulkan", "LV_VALIDATION": "1"},
    "baseline shaders": {"LV_BACKEND": "vulkan", "LV_FAST_PATHS": "0"},
}


def cases():
    for name in (*corpus.REAL, *SMALL, *LARGE):
        for passes in ("lv-pipeline", *SINGLE_PASSES):
            for level in ("", "<conservative>"):
                quick = name == "lua" or (passes + level == "lv-pipeline" and name not in LARGE)
                yield pytest.param(name, passes + level, marks=() if quick else pytest.mark.long)
    for name in (*corpus.INLINED, *SMALL):
        quick = name in ("cxx-inlined", "rust-inlined")
        yield pytest.param(name, "lv-optimize", marks=() if quick else pytest.mark.long)


@pytest.mark.parametrize(("name", "passes"), list(cases()))
def test_every_way_gives_the_same_bytes(optimize, name, passes):
    expected = optimize(name, passes, LV_BACKEND="cpu", LV_THREADS="3")
    for way, settings in OTHER_WAYS.items():
        assert filecmp.cmp(expected, optimize(name, passes, "-disable-verify", **settings), shallow=False), (
            way
        )


@pytest.mark.parametrize("name", ["lua", "rust"])
def test_batch_borders_change_nothing(optimize, name):
    expected = optimize(name, "lv-pipeline").read_bytes()
    assert optimize(name, "function(lv-pipeline)").read_bytes() == expected
    assert (
        optimize(name, "lv-pipeline", LV_BACKEND="vulkan", LV_MEMORY_LIMIT_BYTES="8000000").read_bytes()
        == expected
    )


@pytest.mark.parametrize("name", [*corpus.REAL, "constants-2000", "arithmetic-2000"])
def test_the_conservative_pipeline_is_its_five_passes_in_order(optimize, name):
    fused, apart = (
        optimize(name, passes, "-preserve-bc-uselistorder=false", LV_CONSERVATIVE="1")
        for passes in ("lv-pipeline", ",".join(SINGLE_PASSES))
    )
    assert filecmp.cmp(fused, apart, shallow=False)
