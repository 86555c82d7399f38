"""Runs other programs, and turns their failures into one readable error."""

import os
import resource
import shlex
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

Argument = str | Path


class ToolError(Exception):
    """A failure whose message is meant for the user: scripts print it without a traceback."""


def run(
    *command: Argument,
    env: Mapping[str, str] | None = None,
    stdin: str | None = None,
    cwd: Path | None = None,
    timeout: float | None = None,
    check: bool = True,
) -> subprocess.CompletedProcess[str]:
    """Runs a command and captures its output as text. `env` is added to this process's environment."""
    words = [str(word) for word in command]
    try:
        result = subprocess.run(
            words,
            env={**os.environ, **(env or {})},
            input=stdin or "",
            cwd=cwd,
            timeout=timeout,
            capture_output=True,
            text=True,
            errors="replace",
        )
    except FileNotFoundError as error:
        raise ToolError(f"{error.filename} was not found: scripts/setup installs what is needed") from None
    if check and result.returncode:
        output = result.stderr or result.stdout
        raise ToolError(f"{shlex.join(words)} ended with status {result.returncode}:\n{output[-4000:]}")
    return result


def cpu_seconds() -> float:
    """The CPU time of all the commands that have ended so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_script(main: Callable[[], int | None]) -> None:
    """The entry point of every script: exits with `main`'s status, or with its error's message."""
    try:
        sys.exit(main())
    except ToolError as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def progress(message: str) -> None:
    """Says what a long job is doing, away from the results on standard output."""
    print(message, file=sys.stderr, flush=True)
