"""`scripts/setup` as a user who is not root, on a system whose package tools are played by scripts."""

import os
import pty
import subprocess

import pytest

TOOLS = {
    "id": "echo 1000",
    "dpkg-query": "case $* in *libshaderc-dev) exit 1 ;; esac\necho installed",
    "sudo": 'echo "sudo was run: $*" >&2',
}


@pytest.fixture
def setup(root, tmp_path):
    for name, text in TOOLS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    environment = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    return lambda *words, **streams: subprocess.run(
        [root / "scripts/setup", "build", *words], env=environment, text=True, **streams
    )


def test_it_names_the_packages_before_it_uses_sudo(setup):
    before, _, after = setup(stdin=subprocess.DEVNULL, capture_output=True).stderr.partition("sudo was run")
    assert "sudo apt-get will install" in before and before.split()[-1] == "libshaderc-dev"
    assert "apt-get install" in after and after.split()[-1] == "libshaderc-dev"
    log = setup("--dry-run", capture_output=True).stderr
    assert "libshaderc-dev" in log and "sudo was run" not in log


@pytest.mark.parametrize(("answer", "status"), [(b"n\n", 1), (b"\n", 0)])
def test_it_asks_in_a_terminal(setup, answer, status):
    terminal, line = pty.openpty()
    with open(terminal, "r+b", buffering=0) as screen:
        screen.write(answer)
        assert setup(stdin=line, stderr=line).returncode == status
        os.write(line, b"the end")
        shown = b""
        while not shown.endswith(b"the end"):
            shown += screen.read(4096)
        os.close(line)
    assert b"go on?" in shown and (b"sudo was run" in shown) == (status == 0)
