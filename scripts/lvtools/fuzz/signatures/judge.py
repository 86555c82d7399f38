"""Judges a batch of signatures: all must arrive whole, from our code to gcc's or clang's and back."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lvtools import generation
from lvtools.fuzz.campaign import Verdict
from lvtools.fuzz.signatures import generator
from lvtools.process import progress, run
from lvtools.toolchain import llvm

_LEAST_TAKEN = 0.8
_RIGHT = "is right"


@dataclass(frozen=True)
class SignatureJudge:
    """With no `plugin`, LLVM's generator stands in for ours. One signature is small, so none is reduced."""

    plugin: Path | None
    keep: Path

    def __call__(self, turn: int, seeds: range, scratch: Path) -> Verdict:
        signatures, judged = {seed: generator.signature(seed) for seed in seeds}, len(seeds)
        outcomes, diagnostics = _outcomes(_commands(turn, self.plugin), signatures, scratch)
        suspects = [seed for seed in seeds if outcomes[seed] != _RIGHT]
        if self.plugin and not suspects and len(seeds) > 10:
            generation.Share.read(scratch / "trace").require(_LEAST_TAKEN, diagnostics)
        excused = 0
        for seed in suspects:
            alone = {seed: signatures[seed]}
            if (outcome := _outcomes(_commands(turn, self.plugin), alone, scratch)[0][seed]) == _RIGHT:
                continue
            if _outcomes(_commands(turn, None), alone, scratch)[0][seed] == _RIGHT:
                return Verdict(judged - excused, [self._report(turn, alone, outcome)])
            progress(f"plain clang fails on signature {seed} too: {outcome[:200]}")
            excused += 1
        if suspects and not excused:
            return Verdict(judged, [self._report(turn, signatures, outcomes[suspects[0]])])
        return Verdict(judged - excused, [])

    def _report(self, turn: int, signatures: Mapping[int, str], outcome: str) -> Path:
        path = self.keep / f"signatures-{min(signatures)}.c"
        progress(f"FAILED: {outcome[:1500]}")
        heading = [*outcome.splitlines()[:20], "As batch.c:", f"{_commands(turn, self.plugin)} && ./batch"]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"// {line}\n" for line in heading) + generator.source(signatures))
        return path


def _commands(turn: int, plugin: Path | None) -> str:
    """clang's callees rely on narrow arguments being widened only from -O1 on."""
    clang = str(llvm().tool("clang"))
    peer = [clang, "-O1"] if turn % 2 else ["gcc", "-O0"]
    ours = [clang, "-O0" if turn % 5 == 4 else "-O1", ("-fPIC", "-fno-pic", "-march=native")[turn % 3]]
    if plugin:
        settings = [f"{name}={value}" for name, value in generation.CHECKED.items()]
        ours = ["env", *settings, *ours, f"-fpass-plugin={plugin}", generation.REMARKS]
    steps = (
        [*ours, "-w", "-fno-crash-diagnostics", "-DPEER=0", "-c", "batch.c", "-o", "ours.o"],
        [*peer, "-w", "-Wno-psabi", "-DPEER=1", "-no-pie", "batch.c", "ours.o", "-o", "batch"],
    )
    return " && ".join(map(shlex.join, steps))


def _outcomes(commands: str, signatures: Mapping[int, str], scratch: Path) -> tuple[dict[int, str], str]:
    """What becomes of each signature, and what the compilers said."""
    (scratch / "batch.c").write_text(generator.source(signatures))
    script, env = f"ulimit -c 0; ulimit -t 120; {commands} && ./batch", generation.tracing(scratch / "trace")
    result = run("sh", "-c", script, cwd=scratch, env=env, check=False)
    said = {int(seed): rest for seed, _, rest in (line.partition(" ") for line in result.stdout.splitlines())}
    otherwise = f"the build ends with status {result.returncode}:\n{generation.gist(result.stderr)}"
    return {seed: said.get(seed, otherwise) for seed in signatures}, result.stderr
