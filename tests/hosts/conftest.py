import pytest
from generating import Generator
from hosting import C_PROGRAM, REDUNDANT, Trace, output_of

from lvtools.process import run


@pytest.fixture
def trace(tmp_path, backend):
    return Trace(tmp_path / "trace.jsonl", backend)


@pytest.fixture
def cpu_trace(tmp_path):
    return Trace(tmp_path / "trace.jsonl")


@pytest.fixture
def ours(tmp_path):
    return Generator(tmp_path)


@pytest.fixture(scope="session")
def clang(llvm, plugin):
    """The start of a command line that runs clang with the plugin."""
    return (llvm.tool("clang"), f"-fpass-plugin={plugin}")


@pytest.fixture(scope="session")
def opt(llvm, plugin):
    """Runs opt with the plugin, printing text."""

    def invoke(passes, *options, source=REDUNDANT, **keywords):
        command = (llvm.tool("opt"), f"-load-pass-plugin={plugin}", f"-passes={passes}", "-S")
        return run(*command, *options, source, **keywords)

    return invoke


@pytest.fixture(scope="session")
def stock_output(tmp_path_factory):
    """What a program prints when it is built without the plugin."""
    known = {}

    def output(*compiler):
        if compiler not in known:
            known[compiler] = output_of(*compiler, folder=tmp_path_factory.mktemp("stock"))
        return known[compiler]

    return output


@pytest.fixture(scope="session")
def c_output(llvm, stock_output):
    return stock_output(llvm.tool("clang"), "-O2", *C_PROGRAM)
