"""scripts/fetch_llvm.py, on archives made here."""

import hashlib
import io
import json
import os
import re
import tarfile

import pytest

from lvtools.process import run
from lvtools.toolchain import ROOT

COMMIT = "c0ffee" + "0" * 34


def entry(name, kind=tarfile.REGTYPE, target="", mode=0o644):
    member = tarfile.TarInfo(name)
    member.type, member.linkname, member.mode = kind, target, mode
    return member


def link(name, target):
    return entry(name, tarfile.SYMTYPE, target)


SOURCE = (entry("top/llvm/README"), entry("top/run", mode=0o4755), link("top/llvm/again", "../run"))


class Upstream:
    """An archive, a lock that pins it, and an empty folder to fetch into."""

    def __init__(self, folder):
        self.archive, self.lock, self.parent = folder / "llvm.tar", folder / "lock.json", folder / "out"
        self.destination = self.parent / "llvm"
        self.parent.mkdir()

    def publish(self, members=SOURCE, compression="gz", **changes):
        with tarfile.open(self.archive, f"w:{compression}", pax_headers={"comment": COMMIT}) as tar:
            for member in members:
                member.size = 4 if member.isfile() else 0
                tar.addfile(member, io.BytesIO(b"text"))
        self.pin(**changes)

    def pin(self, **changes):
        self.sha256 = hashlib.sha256(self.archive.read_bytes()).hexdigest()
        pin = {"url": self.archive.as_uri(), "commit": COMMIT, "sha256": self.sha256, **changes}
        self.lock.write_text(json.dumps({"format": 1, "channels": {"release": pin}}))

    def fetch(self, *arguments):
        where = ("--lock", self.lock, "--channel", "release", "--destination", self.destination)
        return run(ROOT / "scripts/fetch_llvm.py", *where, *arguments, check=False)

    def refuses(self, message, *arguments):
        result = self.fetch(*arguments)
        assert result.returncode == 1
        assert message in result.stderr
        assert "Traceback" not in result.stderr
        assert list(self.parent.iterdir()) == []


@pytest.fixture
def upstream(tmp_path):
    return Upstream(tmp_path)


@pytest.mark.parametrize("compression", ["gz", "xz"])
def test_unpacks_the_top_folder_as_the_destination(upstream, compression):
    upstream.publish(compression=compression)
    assert upstream.fetch().returncode == 0
    assert list(upstream.parent.iterdir()) == [upstream.destination]
    assert (upstream.destination / "llvm/README").read_text() == "text"
    assert os.readlink(upstream.destination / "llvm/again") == "../run"
    assert (upstream.destination / "run").stat().st_mode & 0o7777 == 0o755


def test_takes_a_local_copy(upstream):
    upstream.publish(url=(upstream.parent / "absent").as_uri())
    upstream.refuses("cannot fetch")
    assert upstream.fetch("--archive", upstream.archive).returncode == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sha256": "0" * 64}, "checksum mismatch"),
        ({"commit": "1" * 40}, "commit mismatch"),
        ({"commit": "c0ffee"}, "40 hexadecimal digits"),
    ],
)
def test_rejects_a_wrong_pin(upstream, changes, message):
    upstream.publish(**changes)
    upstream.refuses(message)


def test_asks_for_what_the_lock_leaves_null(upstream):
    upstream.publish(sha256=None, note="Not published.")
    upstream.refuses("pass --sha256. Not published.")
    assert upstream.fetch("--sha256", upstream.sha256).returncode == 0


def test_an_argument_cannot_override_a_pin(upstream):
    upstream.publish(sha256="0" * 64)
    upstream.refuses("differs from the pinned", "--sha256", upstream.sha256)


def test_leaves_an_existing_destination_alone(upstream):
    upstream.publish()
    upstream.destination.mkdir()
    result = upstream.fetch()
    assert result.returncode == 1
    assert "already exists" in result.stderr
    assert list(upstream.destination.iterdir()) == []


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ([entry("top/../../../escaped")], "leaves the destination"),
        ([link("top/out", "../..")], "leaves the destination"),
        ([link("top/a", "b/.."), link("top/b", ".")], "leaves the destination"),
        ([link("top/out", "../../.."), entry("top/out/escaped")], "cannot unpack"),
        ([entry("top/hard", tarfile.LNKTYPE, "top/run")], "is not a file"),
        ([entry("top/pipe", tarfile.FIFOTYPE)], "is not a file"),
        ([entry("other/file")], "exactly one top folder"),
    ],
)
def test_rejects_an_unsafe_archive(upstream, members, message):
    upstream.publish([*SOURCE, *members])
    upstream.refuses(message)


def test_rejects_an_absolute_path(upstream):
    upstream.publish([entry(str(upstream.parent / "escaped"))])
    upstream.refuses("leaves the destination")


def test_rejects_a_truncated_archive(upstream):
    upstream.publish()
    upstream.archive.write_bytes(upstream.archive.read_bytes()[:100])
    upstream.pin()
    upstream.refuses("cannot unpack")


@pytest.mark.parametrize(("content", "message"), [("{", "cannot read"), ('{"format": 2}', "has format 2")])
def test_rejects_a_damaged_or_newer_lock(upstream, content, message):
    upstream.lock.write_text(content)
    upstream.refuses(message)


@pytest.mark.parametrize("channel", ["main", "release"])
def test_the_projects_lock_gives_each_pin_or_a_reason(channel):
    pin = json.loads((ROOT / "upstream-lock.json").read_text())["channels"][channel]
    assert pin["url"].startswith("https://")
    assert re.fullmatch(r"\d{4}-\d\d-\d\d", pin["date"])
    for key, digits in (("commit", 40), ("sha256", 64)):
        assert re.fullmatch(f"[0-9a-f]{{{digits}}}", pin[key]) if pin[key] else pin["note"]
