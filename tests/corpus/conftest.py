import pytest

from lvtools import corpus
from lvtools.process import run


def pytest_itemcollected(item):
    """An older LLVM cannot read the modules that rustc writes."""
    name = item.callspec.params.get("name", "") if hasattr(item, "callspec") else ""
    if name.partition("-")[0] in ("rust", "xml", "lto"):
        item.add_marker(pytest.mark.default_llvm)


@pytest.fixture
def optimize(llvm, plugin, tmp_path):
    """Runs passes on a corpus module, has opt verify the result, and gives the result's path."""
    results = (tmp_path / f"{number}.out" for number in range(1000))

    def optimize(name, passes, *options, **settings):
        output = next(results)
        command = (llvm.tool("opt"), f"-load-pass-plugin={plugin}", f"-passes={passes}", *options)
        assert run(*command, corpus.module(name), "-o", output, env=settings).stderr == ""
        return output

    yield optimize
    for output in tmp_path.glob("*.out"):
        output.unlink()
