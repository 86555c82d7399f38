"""Fixtures for all end-to-end tests. A missing tool or artefact fails a test; nothing skips."""

import os

import pytest

from lvtools import toolchain
from lvtools.process import run


@pytest.fixture(scope="session", autouse=True)
def clean_settings():
    """Keeps the developer's own LV_* variables and jobserver away from the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("LV_") or name in ("MAKEFLAGS", "CARGO_MAKEFLAGS"):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session", autouse=True)
def own_services(tmp_path_factory):
    """Keeps the tests' device services apart from the developer's, and ends them."""
    base = tmp_path_factory.mktemp("run")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_RUNTIME_DIR", str(base))
        yield
        if any(base.iterdir()):
            run(toolchain.artefact("llvm-vulkan"), "service", "stop")


@pytest.fixture(scope="session")
def root():
    """The repository's top folder."""
    return toolchain.ROOT


@pytest.fixture(scope="session")
def llvm():
    """The LLVM under test: `llvm.tool("opt")`, `llvm.bin`, `llvm.major`."""
    return toolchain.llvm()


@pytest.fixture(scope="session")
def plugin():
    """The path of the plugin."""
    return toolchain.plugin()


@pytest.fixture(scope="session")
def command():
    """The path of the `llvm-vulkan` command."""
    return toolchain.artefact("llvm-vulkan")


@pytest.fixture(params=["cpu", "vulkan"])
def backend(request):
    """Runs a test once for each value of LV_BACKEND. The test passes the value on itself."""
    return request.param
