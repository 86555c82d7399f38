"""The parts of the command line that several benchmarks share."""

import argparse
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lvtools.process import ToolError


def parser_of(command: str, description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        f"bench {command}".strip(),
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number, 1 or more, not '{text}'")
    return int(text)


def output_file(text: str) -> Path:
    """Checked at the start, so that a long run does not fail at its end."""
    if not (path := Path(text)).parent.is_dir():
        raise argparse.ArgumentTypeError(f"the folder {path.parent} does not exist")
    return path


def check_names(kind: str, given: Iterable[str], known: Collection[str]) -> None:
    if unknown := set(given) - set(known):
        raise ToolError(f"no {kind} '{min(unknown)}'; there are: {', '.join(known)}")


@contextmanager
def work_folder(keep: Path | None, inside: str = "") -> Iterator[Path]:
    """A folder under that of --keep, or else a temporary one."""
    with tempfile.TemporaryDirectory(prefix="bench-") as scratch:
        folder = (keep or Path(scratch)).resolve() / inside
        folder.mkdir(parents=True, exist_ok=True)
        yield folder
