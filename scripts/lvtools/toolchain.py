"""Finds the repository, its build products and the LLVM that they were built for."""

import os
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lvtools.process import ToolError, run

ROOT = Path(__file__).resolve().parents[2]
WORKLOADS = ROOT / "tests" / "workloads"
DEFAULT_LLVM = 22


@dataclass(frozen=True)
class Llvm:
    """One installation of LLVM."""

    bin: Path
    major: int

    def tool(self, name: str) -> Path:
        """The path of `opt`, `clang`, `FileCheck` and the like. A missing tool is an error."""
        # conda-forge keeps the test utilities in libexec.
        for folder in (self.bin, self.bin.parent / "libexec" / "llvm"):
            if (folder / name).exists():
                return folder / name
        raise ToolError(f"{name} is not in {self.bin}: run scripts/setup, or set LLVM_BIN")


@cache
def llvm() -> Llvm:
    """The LLVM in LLVM_BIN, else that of LLVM_CONFIG, else that of llvm-config-22."""
    if folder := os.environ.get("LLVM_BIN"):
        config = str(Path(folder) / "llvm-config")
    else:
        config = os.environ.get("LLVM_CONFIG") or f"llvm-config-{DEFAULT_LLVM}"
    if not shutil.which(config):
        raise ToolError(f"{config} was not found: run scripts/setup, or set LLVM_BIN or LLVM_CONFIG")
    bin_dir, version = run(config, "--bindir", "--version").stdout.splitlines()
    return Llvm(Path(folder or bin_dir), int(version.split(".")[0]))


def artefact(name: str) -> Path:
    """A product of `cargo build --release`, which must exist."""
    path = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / name
    if not path.exists():
        raise ToolError(f"{path} is missing: run scripts/build")
    return path


def plugin() -> Path:
    """The plugin under test: LLVM_VULKAN_PLUGIN, or the release build."""
    chosen = os.environ.get("LLVM_VULKAN_PLUGIN")
    return Path(chosen).resolve() if chosen else artefact("libllvm_vulkan.so")


def command() -> Path:
    """The command under test: LLVM_VULKAN_COMMAND, or the release build. It finds its own plugin."""
    chosen = os.environ.get("LLVM_VULKAN_COMMAND")
    return Path(chosen).resolve() if chosen else artefact("llvm-vulkan")
