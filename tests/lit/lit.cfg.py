# ruff: noqa: F821  (lit defines `config` and `lit_config`)
"""lit tests/lit [-Dbackends=cpu]

%opt        opt with the plugin loaded, verifying after each pass
%stock      opt without the plugin
%referee    the fuzzer's check that its second module refines its first
%judged     after `%opt ... -o %t`: the referee must have run every function, and found no difference
%unchanged  after `%opt ... -S %s`: the output must be the input, as opt prints it
"""

import os
import shlex
import sys
from pathlib import Path

here = Path(__file__).resolve().parent
sys.path[:0] = [str(here), str(here.parents[1] / "scripts")]

from each_backend import EachBackend  # noqa: E402

from lvtools import helpers, toolchain  # noqa: E402
from lvtools.process import ToolError  # noqa: E402

try:
    llvm = toolchain.llvm()
    stock = shlex.quote(str(llvm.tool("opt")))
    plugin, referee = shlex.quote(str(toolchain.plugin())), shlex.quote(str(helpers.referee()))
    search_path = [str(llvm.tool("FileCheck").parent), str(llvm.bin), os.environ["PATH"]]
except ToolError as error:
    lit_config.fatal(str(error))

config.name = "LLVMVulkan"
config.suffixes = [".ll"]
config.test_source_root = str(here)
config.test_exec_root = str(toolchain.ROOT / "build" / "lit")
config.test_format = EachBackend(lit_config.params.get("backends", "cpu,vulkan").split(","))
config.available_features.add(f"llvm-{llvm.major}")
config.environment = {name: value for name, value in os.environ.items() if not name.startswith("LV_")}
config.environment["PATH"] = os.pathsep.join(search_path)
config.substitutions += [
    ("%unchanged", "-o %t.after && %stock -S %s -o %t.before && diff -u %t.before %t.after"),
    ("%judged", "%referee %s %t | grep -x 'judged \\(.*\\) of \\1'"),
    ("%opt", f"{stock} -load-pass-plugin={plugin} -verify-each"),
    ("%stock", stock),
    ("%referee", referee),
]
