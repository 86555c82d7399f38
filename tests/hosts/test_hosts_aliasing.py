"""Programs that rely on what LLVM does with alias information, beyond what the LangRef promises."""

import pytest
from hosting import PROGRAMS, output_of

ALIASING = PROGRAMS / "aliasing"
each_tier = pytest.mark.parametrize("tier", ["fast", "release"])


@pytest.mark.flang
@each_tier
@pytest.mark.parametrize(
    ("program", "flags", "expected"), [("relay", [], "32\n"), ("ping_pong", ["-fopenmp"], "35 6 6\n")]
)
def test_fortran(llvm, plugin, tmp_path, tier, program, flags, expected):
    compiler = (llvm.tool("flang"), "-O2", f"-fpass-plugin={plugin}", *flags, ALIASING / f"{program}.f90")
    assert output_of(*compiler, folder=tmp_path, env={"LV_TIER": tier}) == expected


@each_tier
def test_evident_type_punning(clang, tmp_path, tier):
    printed = output_of(*clang, "-O2", ALIASING / "punning.c", folder=tmp_path, env={"LV_TIER": tier})
    assert printed == "ffffffff0000ffff ffffffff00000000 ffff0000\n"
