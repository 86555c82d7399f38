import json
import os
import signal

import pytest
from serving import SMALL, has_ended, wait_until

from lvtools.process import run


class Services:
    """The device services of one test, which has a folder of sockets to itself."""

    def __init__(self, command, base):
        self.command, self.folder = command, base / "llvm-vulkan"

    def all(self):
        return json.loads(run(self.command, "service", "status", "--json").stdout)["services"]

    def only(self):
        (service,) = self.all()
        return service

    def kill(self):
        """Kills those that run, and tells how many."""
        processes = [service["pid"] for service in self.all()]
        for process in processes:
            os.kill(process, signal.SIGKILL)
            wait_until(lambda process=process: has_ended(process))
        return len(processes)


@pytest.fixture(autouse=True)
def services(command, tmp_path, monkeypatch):
    # A path this long does not fit a socket's address.
    base = tmp_path / ("run" * 30)
    base.mkdir()
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(base))
    yield Services(command, base)
    run(command, "service", "stop", check=False)


@pytest.fixture(scope="session")
def opt_line(llvm, plugin):
    return (llvm.tool("opt"), f"-load-pass-plugin={plugin}", "-passes=lv-pipeline", "-S", SMALL)


@pytest.fixture(scope="session")
def expected(opt_line):
    """What the CPU backend makes of the small module."""
    return run(*opt_line).stdout
