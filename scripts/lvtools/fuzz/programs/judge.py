"""Judges a batch of programs: built through the command, each must print what it prints at -O0."""

import signal
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from lvtools.builds import RUN_SETTINGS, Build
from lvtools.fuzz.campaign import Verdict
from lvtools.fuzz.programs.languages import Language
from lvtools.process import ToolError, progress, run

_REFERENCE = Build()
_REFERENCE_MILLISECONDS = 100
"""A C program that needs more CPU time is left out: some of Csmith's never end."""

_CPU_SECONDS = 10
_COMPILER_SECONDS = 300
_SMALL_STACK = 1 << 20
_LARGE_STACK = 256 << 20


@dataclass(frozen=True)
class _Outcome:
    """How one program's build and run ended."""

    status: int
    output: str
    was_built: bool = True

    def kind(self) -> tuple[bool, int]:
        return self.was_built, self.status

    def __str__(self) -> str:
        ending = signal.strsignal(-self.status) if self.status < 0 else f"status {self.status}"
        lines = self.output.strip().splitlines()[:6]
        said = " | ".join(line[:200] for line in lines)
        return f"{'the run' if self.was_built else 'the build'} ends with {ending}: {said}"


def _stack(build: Build) -> int:
    """Small, so that a tail call left as a call overflows it. Sanitizers and -O0 do leave them."""
    return _LARGE_STACK if build.sanitize or build.level == 0 else _SMALL_STACK


def _pieces(lines: list[str], nesting: Callable[[str], int]) -> Iterator[range]:
    """Each line that can go by itself, and each block from its first line to its last. The longest first."""
    pieces = []
    for start in range(len(lines)):
        depth = 0
        for end, line in enumerate(lines[start:], start + 1):
            depth += nesting(line)
            if depth <= 0:
                pieces += [range(start, end)] * (depth == 0)
                break
    yield from sorted(pieces, key=len, reverse=True)


def shrink(
    text: str, nesting: Callable[[str], int], still_fails: Callable[[str], bool], seconds: float
) -> str:
    """Takes lines and blocks out of `text` for as long as that helps and `seconds` allow."""
    deadline, lines, size = time.monotonic() + seconds, text.splitlines(keepends=True), 0
    while size != len(lines):
        size = len(lines)
        for piece in _pieces(lines, nesting):
            trial = ["" if at in piece else line for at, line in enumerate(lines)]
            if lines[piece.start] and time.monotonic() < deadline and still_fails("".join(trial)):
                lines = trial
        lines = list(filter(None, lines))
    return "".join(lines)


@dataclass(frozen=True)
class ProgramJudge:
    """A language, and what the command line chose."""

    language: Language
    build: Build
    keep: Path
    reduce_seconds: float

    def __call__(self, turn: int, seeds: range, scratch: Path) -> Verdict:
        programs = {seed: self.language.program(seed, scratch) for seed in seeds}
        expected = self._outcomes(_REFERENCE, programs, scratch)
        if not (first := expected[seeds.start]).was_built:
            raise ToolError(
                f"the plain compiler refuses the {self.language.unit} of {seeds}:\n{first.output[:3000]}"
            )
        programs = {seed: text for seed, text in programs.items() if expected[seed].status == 0}
        judged, failures = len(programs), []
        # The fast tier takes the place of any level up to 2, and the others of 2 and 3.
        level = turn % 3 if self.build.level == 0 else 2 + turn // 2 % 2
        for debug in (False, True):
            # Optimized IR has shapes that clang never makes, such as two starts of one variable's life.
            optimized_before = turn % 2 == 0 and not debug
            build = replace(self.build, level=level, debug=debug, optimized_before=optimized_before)
            found = self._outcomes(build, programs, scratch) if programs else {}
            suspects = [seed for seed in programs if found[seed] != expected[seed]]
            alone = {seed: self._fault(build, {seed: programs[seed]}, scratch) for seed in suspects}
            for seed, fault in alone.items():
                if fault:
                    failures.append(self._report(build, {seed: programs.pop(seed)}, fault, scratch))
            if suspects and not any(alone.values()):
                if fault := self._fault(build, programs, scratch):
                    return Verdict(judged, [*failures, self._report(build, programs, fault, scratch)])
                progress(f"the plain compiler disagrees with itself on {self.language.name} {suspects}")
                programs = {seed: text for seed, text in programs.items() if seed not in suspects}
                judged -= len(suspects)
        return Verdict(judged, failures)

    def _outcomes(self, build: Build, programs: Mapping[int, str], scratch: Path) -> dict[int, _Outcome]:
        (scratch / f"batch.{self.language.suffix}").write_text(self.language.source(programs))
        commands = f"ulimit -c 0; ulimit -t {_COMPILER_SECONDS}; {self.language.commands(build)}"
        built = run("sh", "-c", commands, cwd=scratch, check=False)
        if built.returncode:
            return dict.fromkeys(programs, _Outcome(built.returncode, built.stderr, was_built=False))
        limits = ("prlimit", "--core=0", f"--cpu={_CPU_SECONDS}", f"--stack={_stack(build)}")
        env = RUN_SETTINGS | {"QEMU_STACK_SIZE": str(_stack(build))}
        timer = str(_REFERENCE_MILLISECONDS if build == _REFERENCE else 0)
        outcomes = {}
        for index, seed in enumerate(programs):
            result = run(
                *limits, *build.emulator(), scratch / "batch", str(index), timer, env=env, check=False
            )
            outcomes[seed] = _Outcome(result.returncode, result.stdout + result.stderr)
        return outcomes

    def _fault(self, build: Build, programs: Mapping[int, str], scratch: Path) -> _Outcome | None:
        """What goes wrong with `build` that goes right with the plain compiler, at -O0 and its own level."""
        expected = self._outcomes(_REFERENCE, programs, scratch)
        sound = [seed for seed in programs if expected[seed].status == 0]
        found = self._outcomes(build, programs, scratch) if sound else {}
        wrong = [seed for seed in sound if found[seed] != expected[seed]]
        may_excuse = wrong and self._excuses(build)
        plain = self._outcomes(build.plain(), programs, scratch) if may_excuse else expected
        return next((found[seed] for seed in wrong if plain[seed] == expected[seed]), None)

    def _excuses(self, build: Build) -> bool:
        """Whether a fault that the plain compiler has too is not ours. It never is with LLVM's optimizer."""
        return self.language.excuses_plain_faults or build.tier == "generator"

    def _report(self, build: Build, programs: Mapping[int, str], fault: _Outcome, scratch: Path) -> Path:
        (seed, text), *others = programs.items()
        path = self.keep / f"{self.language.name}-{seed}.{self.language.suffix}"
        progress(f"FAILED at -O{build.level}{' -g' * build.debug}: {fault}\nreducing into {path}")

        def still_fails(trial: str) -> bool:
            outcome = self._fault(build, {seed: trial}, scratch)
            return outcome is not None and outcome.kind() == fault.kind()

        if not others:
            programs = {seed: shrink(text, self.language.nesting, still_fails, self.reduce_seconds)}
        index = "INDEX" if others else "0"
        right = build.plain() if self._excuses(build) else _REFERENCE
        heading = (
            f"Before it was reduced, {fault}",
            f"As batch.{self.language.suffix}, build it in both ways, and compare what `./batch {index} 0`"
            f" does after `ulimit -s {_stack(build) >> 10}`:",
            *(self.language.commands(each) for each in (build, right)),
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        comments = "".join(f"{self.language.comment} {line}\n" for line in heading)
        path.write_text(comments + self.language.source(programs))
        return path
