"""What a module must pass. A check is a few lit RUN lines, so that it can stay behind as a test."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lvtools import helpers
from lvtools.toolchain import llvm

Check = tuple[str, ...]
"""Shell lines that must each succeed. %s is the module, and %t a prefix for scratch files."""

_FUSED = ("lv-optimize", "lv-pipeline")

_VARIANTS = (
    "lv-fold",
    "lv-combine",
    "lv-gvn",
    "lv-thread",
    "lv-cfg",
    "lv-dse",
    "lv-pipeline<conservative>",
    "lv-cse,lv-dce",
    "lv-optimize<hash-bits=0>",
    "lv-thread,lv-combine,lv-optimize<conservative>",
    "lv-dce,lv-cfg,lv-gvn,lv-fold",
    "lv-pipeline,lv-optimize,lv-optimize",
    # The second stock pass takes up whatever analyses ours claims to have preserved.
    "function(require<domtree>,require<loops>,lv-cse,lv-fold,lv-dce,verify<domtree>,lv-cfg,verify<domtree>)",
    "function(require<domtree>,lv-combine,verify<domtree>,lv-thread,verify<domtree>)",
    "lv-gvn<conservative;hash-bits=1>,lv-cfg<conservative>",
)


_LOOPS = "lv-unroll,lv-rotate,lv-hoist,lv-reduce"

_WHOLE = f"lv-fused(lv-promote,lv-optimize,lv-inline,lv-optimize,{_LOOPS},lv-pipeline)"
"""Every pass between one import and one export."""

_ON_THE_HOST = (
    "lv-promote",
    "lv-inline",
    "lv-unroll",
    "lv-rotate",
    "lv-hoist",
    "lv-reduce",
    "lv-copy",
    "lv-inline<release>(lv-promote,lv-optimize)",
    f"lv-promote,lv-inline,lv-cfg,{_LOOPS}",
    f"lv-fused({_LOOPS},{_LOOPS})",
    "lv-fused(lv-inline,lv-copy,lv-promote,lv-thread,lv-rotate,lv-dse,lv-hoist)",
    "lv-fused(lv-hoist,lv-optimize,lv-rotate,lv-inline<release>,lv-promote,lv-reduce)",
)
"""The passes that no backend has a part in, alone and in mixes."""


def _optimize(passes: str, output: str, settings: str = "LV_BACKEND=cpu", options: str = "") -> str:
    return f"env {settings} %opt -passes='{passes}' {options}%s -S -o %t.{output}"


def pipeline_check(passes: str, executable: bool, vulkan: str | None) -> Check:
    """The output is valid, refines the input, and is the same on Vulkan with the given settings."""
    lines = [_optimize(passes, "cpu")]
    if executable:
        lines.append("%referee %s %t.cpu")
    if vulkan is not None:
        lines += [_optimize(passes, "vulkan", f"LV_BACKEND=vulkan {vulkan}".strip()), "cmp %t.cpu %t.vulkan"]
    return tuple(lines)


def _same_result(passes: str, other: str, options: str = "", then: str = "verify") -> Check:
    # Reading the text back gives both the same order of uses and declarations.
    canonical = f"%opt -passes='{then}' -S -o %t.{{0}}.ll < %t.{{0}}"
    lines = (_optimize(passes, "one"), _optimize(other, "other", options=options))
    return (*lines, canonical.format("one"), canonical.format("other"), "cmp %t.one.ll %t.other.ll")


_EQUIVALENCES = (
    _same_result(
        "lv-pipeline<conservative>",
        ",".join(f"lv-{name}<conservative>" for name in ("fold", "cse", "cfg", "gvn", "dce")),
        # A block that stays only because its address is taken is folded by lv-fold, and not by lv-pipeline.
        then="unreachableblockelim,lv-dce<conservative>",
    ),
    *(_same_result(passes, passes, "-debugify-each -debugify-quiet ") for passes in (*_FUSED, _WHOLE)),
    *(_same_result(passes, f"function({passes})") for passes in _FUSED),
)


def standard_checks(batch: int, executable: bool, vulkan: bool) -> Iterator[Check]:
    """The fused passes for every batch, and the other ways to run the passes in turn."""
    for passes in _FUSED:
        yield pipeline_check(passes, executable, f"LV_FAST_PATHS={int(batch % 4 != 3)}" if vulkan else None)
    # Alone, it also makes the rewrites that lv-optimize's folding forestalls.
    yield pipeline_check("lv-combine", executable, None)
    yield pipeline_check(_WHOLE, executable, "" if vulkan and batch % 4 == 0 else None)
    yield pipeline_check(_ON_THE_HOST[batch % len(_ON_THE_HOST)], executable, None)
    variant = _VARIANTS[batch % len(_VARIANTS)]
    yield pipeline_check(variant, executable, "" if vulkan and "function" not in variant else None)
    yield _EQUIVALENCES[batch % len(_EQUIVALENCES)]


@dataclass(frozen=True)
class Runner:
    """Turns a check's lines into shell commands."""

    plugin: Path | None

    def command(self, line: str, module: str, scratch: str) -> str:
        """`module` and `scratch` are shell words already."""
        opt = [str(llvm().tool("opt")), *([f"-load-pass-plugin={self.plugin}"] if self.plugin else [])]
        words = {"%opt": shlex.join(opt), "%referee": shlex.quote(str(helpers.referee()))}
        words |= {"%s": module, "%t": scratch}
        return re.sub("|".join(words), lambda match: words[match[0]], line)
