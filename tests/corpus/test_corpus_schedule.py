"""What a GPU would make of real code, as the device counts it in a GPU's kernels."""

import re

import pytest

from lvtools import corpus, toolchain
from lvtools.process import run


@pytest.mark.parametrize("name", ["lua", "rust", pytest.param("sqlite", marks=pytest.mark.long)])
def test_the_schedule_is_wide_and_shallow(llvm, plugin, tmp_path, name):
    command = (llvm.tool("opt"), f"-load-pass-plugin={plugin}", "-passes=lv-pipeline", "-disable-output")
    run(*command, corpus.module(name), env={"LV_DUMP_DIR": str(tmp_path)})
    replay = (toolchain.artefact("lv-replay"), "--repeat=1", tmp_path)
    report = run(*replay, env={"LV_TEST_DEVICE": "lanes@64"}).stdout
    submissions, chain, busy = (
        int(re.search(rf"(\d+){words}", report)[1])
        for words in (" submissions", " in the longest chain", "% of 64 lanes")
    )
    assert submissions <= 4 and chain <= 600 and busy >= 50, report
