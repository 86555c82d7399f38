"""Debug records survive ordinary edits, and many of them do not make applying a plan quadratic."""

import re

import pytest

from lvtools.process import run

DEBUG_INFO = """
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!5}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = distinct !DISubprogram(name: "f", file: !1, type: !6, unit: !0, spFlags: DISPFlagDefinition)
!3 = !DILocalVariable(name: "v", scope: !2)
!4 = !DILocation(line: 1, scope: !2)
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = !DISubroutineType(types: !{})
"""

LINKS = {
    "dead": "%v{k} = mul i64 %v0, {k}",
    "dead-chain": "%v{k} = add i64 %v{before}, 3",
    "blocks": "br label %b{k}\nb{k}:\n%v{k} = mul i64 %v0, {k}",
}


def module(shape, size):
    """A function in which each of `size` dead values has a record."""
    link = LINKS[shape] + "\n#dbg_value(i64 %v{k}, !3, !DIExpression(), !4)\n"
    body = "".join(link.format(k=k, before=k - 1) for k in range(1, size + 1))
    return f"define i64 @f(i64 %v0) !dbg !2 {{\n{body}ret i64 %v0\n}}\n{DEBUG_INFO}"


def test_a_short_dead_chain_is_salvaged(opt):
    code = opt("lv-optimize", source="-", stdin=module("dead-chain", 20)).stdout
    assert " add " not in code and code.count("#dbg_value(i64 %v0,") == 20


def test_a_long_dead_chain_is_salvaged_only_near_its_start(opt):
    code = opt("lv-optimize", source="-", stdin=module("dead-chain", 500)).stdout
    assert 0 < code.count("#dbg_value(i64 %v0,") <= 128


@pytest.mark.long
@pytest.mark.parametrize("shape", LINKS)
def test_work_grows_in_proportion(llvm, plugin, tmp_path, shape):
    def instructions(size):
        counter = ("valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={tmp_path}/out")
        command = (llvm.tool("opt"), f"-load-pass-plugin={plugin}", "-passes=lv-optimize", "-disable-output")
        log = run(*counter, *command, stdin=module(shape, size)).stderr
        return int(re.findall(r"refs: +([\d,]+)", log)[0].replace(",", ""))

    # The differences leave out the start of the process. Their ratio is 4 if linear, and 16 if quadratic.
    small, medium, large = map(instructions, (500, 2000, 8000))
    assert large - medium < 5 * (medium - small)
