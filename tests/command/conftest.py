"""Fixtures for the command's tests, each of which runs in an empty folder with spaces and accents."""

import json
import os
import shutil
import socket
import sysconfig
from pathlib import Path

import pytest

from lvtools.process import run

PROGRAM = """\
#include <stdio.h>
static int twice_square(int x) { return x * x + x * x; }
int main(int count, char **words) {
  (void)words;
  int scale = 3;
  if (scale * 2 != 6) puts("never");
  printf("%d\\n", twice_square(count + scale));
}
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch, command):
    """The current folder. The command is on PATH, and unpacks nothing into the user's home."""
    folder = tmp_path / "mon projet é"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "données utilisateur"))
    # Debian's CMake is too old for C++20 modules, so a newer one is among the Python tools.
    for programs in (sysconfig.get_path("scripts"), command.parent):
        monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    for name in ("CARGO_TARGET_DIR", "RUSTFLAGS", "RUSTC_WRAPPER", "RUSTC_BOOTSTRAP"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def lv():
    """Runs the command."""
    return lambda *arguments, **options: run("llvm-vulkan", *arguments, **options)


@pytest.fixture
def own_copy(here, command):
    """The folder of a copy of the command, whose plugin a test may change."""
    Path("bin").mkdir()
    for name in ("llvm-vulkan", "llvm-vulkan-cc", "llvm-vulkan-rustc", "libllvm_vulkan.so"):
        shutil.copy(command.with_name(name), "bin")
    return here / "bin"


@pytest.fixture
def write(here):
    """Writes files, given as {name: text or bytes}."""

    def write_all(files):
        for name, content in files.items():
            (here / name).parent.mkdir(parents=True, exist_ok=True)
            (here / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write_all


@pytest.fixture
def script(write):
    """Writes a shell script, and gives its path."""

    def write_one(name, text):
        write({name: f"#!/bin/sh\n{text}\n"})
        Path(name).chmod(0o755)
        return Path(name).resolve()

    return write_one


@pytest.fixture
def program(write):
    """main.c, which prints 32 and leaves our passes something to do."""
    write({"main.c": PROGRAM})
    return Path("main.c")


@pytest.fixture
def traced(tmp_path, monkeypatch):
    """Turns the trace on. Each call returns the pass runs since the last."""
    path = tmp_path / "trace.jsonl"
    monkeypatch.setenv("LV_TRACE", "json")
    monkeypatch.setenv("LV_TRACE_FILE", str(path))

    def take():
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return [json.loads(line) for line in lines]

    return take


@pytest.fixture
def cache(request, tmp_path, monkeypatch):
    """An empty ccache, or an sccache with a server of its own."""
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / "cache"))
    if request.param == "ccache":
        yield request.param
        return
    with socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setenv("SCCACHE_SERVER_PORT", str(free.getsockname()[1]))
    monkeypatch.setenv("SCCACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("SCCACHE_CONF", str(tmp_path / "no configuration"))
    run("sccache", "--start-server")
    yield request.param
    run("sccache", "--stop-server")
