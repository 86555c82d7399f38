#!/usr/bin/env python3
"""Fetches the LLVM source that upstream-lock.json pins, checks it, and unpacks it into a new folder."""

import argparse
import hashlib
import http.client
import json
import lzma
import os
import re
import shutil
import signal
import sys
import tarfile
import tempfile
import urllib.request
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from lvtools.process import ToolError, progress, run_script
from lvtools.toolchain import ROOT

LOCK_FORMAT = 1
DIGITS = {"commit": 40, "sha256": 64}


@dataclass(frozen=True)
class Pin:
    """One archive, and what it must be."""

    url: str
    commit: str
    sha256: str


def read_pin(lock: Path, channel: str, given: dict[str, str | None]) -> Pin:
    """The channel's pin. `given` fills in what the lock leaves null, and never overrides it."""
    try:
        content = json.loads(lock.read_text())
        if content["format"] != LOCK_FORMAT:
            raise ToolError(f"{lock} has format {content['format']}, and this script reads {LOCK_FORMAT}")
        entry = content["channels"][channel]
        url, pinned = str(entry["url"]), {key: entry[key] for key in DIGITS}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ToolError(f"cannot read channel '{channel}' of {lock}: {error!r}") from None

    values = {}
    for key, digits in DIGITS.items():
        value = str(given[key] or pinned[key] or "").lower()
        if not value:
            raise ToolError(f"channel '{channel}' pins no {key}: pass --{key}. {entry.get('note', '')}")
        if not re.fullmatch(f"[0-9a-f]{{{digits}}}", value):
            raise ToolError(f"the {key} must be {digits} hexadecimal digits, not '{value}'")
        if pinned[key] and value != str(pinned[key]).lower():
            raise ToolError(f"--{key} differs from the pinned {pinned[key]}: edit {lock} to move the pin")
        values[key] = value
    return Pin(url.replace("{commit}", values["commit"]), **values)


def download(url: str, archive: Path) -> None:
    progress(f"fetching {url}")
    try:
        with urllib.request.urlopen(url, timeout=60) as response, archive.open("wb") as file:
            shutil.copyfileobj(response, file)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise ToolError(f"cannot fetch {url}: {error}") from None


def check_checksum(archive: Path, expected: str) -> None:
    with archive.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != expected:
        raise ToolError(f"checksum mismatch: the archive has {found}, expected {expected}")


def unpack(tar: tarfile.TarFile, into: Path) -> Path:
    """Writes the archive's files, folders and inward links under `into`, and returns its top folder.

    Debian 12's Python has no extraction filter, so we write each member ourselves. Links come last,
    so that no file is written through one.
    """
    links: list[tuple[Path, str]] = []
    for member in tar:
        name = PurePosixPath(member.name)
        if name.is_absolute() or ".." in name.parts:
            raise ToolError(f"unsafe archive: '{name}' leaves the destination")
        path = into / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if member.isdir():
            path.mkdir(exist_ok=True)
        elif member.issym():
            links.append((path, member.linkname))
        elif member.isfile() and (content := tar.extractfile(member)):
            with path.open("xb") as file:
                shutil.copyfileobj(content, file)
            path.chmod(0o755 if member.mode & 0o100 else 0o644)
        else:
            raise ToolError(f"unsafe archive: '{name}' is not a file, a folder or a symbolic link")

    tops = list(into.iterdir())
    if len(tops) != 1 or not tops[0].is_dir():
        raise ToolError("the archive does not hold exactly one top folder")
    for path, target in links:
        path.symlink_to(target)
    # Checked once all exist, since one link can change where another leads.
    for path, target in links:
        if target.startswith("/") or not Path(os.path.realpath(path)).is_relative_to(tops[0].resolve()):
            raise ToolError(f"unsafe archive: the link '{path.relative_to(into)}' leaves the destination")
    return tops[0]


def fetch(pin: Pin, destination: Path, archive: Path | None) -> None:
    """Works beside the destination and renames at the end, so that a failure leaves nothing."""
    if os.path.lexists(destination):
        raise ToolError(f"{destination} already exists: remove it, or choose another destination")
    if not destination.parent.is_dir():
        raise ToolError(f"the folder {destination.parent} does not exist")
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".fetch-llvm-") as scratch:
        if archive is None:
            archive = Path(scratch) / "archive"
            download(pin.url, archive)
        check_checksum(archive, pin.sha256)
        with tarfile.open(archive) as tar:
            # `git archive` records the commit in the global header.
            recorded = tar.pax_headers.get("comment")
            if recorded is None:
                progress("the archive records no commit, so only its checksum was compared")
            elif recorded != pin.commit:
                raise ToolError(f"commit mismatch: the archive is of {recorded}, expected {pin.commit}")
            tree = Path(scratch) / "tree"
            tree.mkdir()
            unpack(tar, tree).rename(destination)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channel", required=True, choices=["main", "release"])
    parser.add_argument("--destination", required=True, type=Path, metavar="DIR", help="must not exist")
    parser.add_argument("--commit", help="needed where the lock has null")
    parser.add_argument("--sha256", help="needed where the lock has null")
    parser.add_argument("--archive", type=Path, metavar="FILE", help="use this copy; download nothing")
    parser.add_argument("--lock", type=Path, metavar="FILE", default=ROOT / "upstream-lock.json")
    args = parser.parse_args()
    # Unwind on SIGTERM too, so that the scratch folder goes.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    pin = read_pin(args.lock, args.channel, {"commit": args.commit, "sha256": args.sha256})
    try:
        fetch(pin, args.destination, args.archive)
    except (OSError, EOFError, tarfile.TarError, lzma.LZMAError, zlib.error) as error:
        raise ToolError(f"cannot unpack into {args.destination}: {error}") from None
    print(args.destination)


if __name__ == "__main__":
    run_script(main)
