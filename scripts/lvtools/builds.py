"""One way to build programs, as a user would type it: through the command, or with the plain compiler."""

import argparse
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from lvtools import generation, toolchain
from lvtools.process import ToolError, run

_PEER_LEVELS = {"fast": 1, "fast-stock": 1, "release": 2, "inserted": 2, "generator": 2}
"""For each tier, the level of the plain compiler that it stands in for."""

_TIER_SETTINGS = {
    "fast-stock": ["LV_TIER=fast-stock"],
    "generator": ["LV_GENERATOR=lv", "LV_AUTO_INSERT=0"],
}
"""For those that the command has no option for. `generator` has LLVM's optimizer, and no pass of ours."""

_AARCH64 = "aarch64-linux-gnu"


@dataclass(frozen=True)
class Build:
    """The choices that hold for a whole program. An empty `tier` is the plain compiler."""

    tier: str = ""
    level: int = 0
    debug: bool = False
    sanitize: str = ""
    lto: str = ""
    aarch64: bool = False
    optimized_before: bool = False
    """Whether C arrives as bitcode that the plain compiler has optimized, as from a prebuilt library."""
    verified: bool = False
    """Whether what we generate is checked, which takes time."""

    def plain(self) -> "Build":
        """The same without us, which tells our faults from the program's and from LLVM's."""
        level = self.level if self.tier == "generator" and self.level else _PEER_LEVELS[self.tier]
        return replace(self, tier="", level=level)

    def _command(self) -> list[str]:
        settings = [*_TIER_SETTINGS.get(self.tier, []), *(["LV_VERIFY=1"] if self.verified else [])]
        words = [*(["env", *settings] if settings else []), str(toolchain.command())]
        if self.tier in _TIER_SETTINGS:
            return words
        # Every release of the command knows --fast.
        return words + {"fast": ["--fast"], "inserted": []}.get(self.tier, ["--tier", self.tier])

    def compiler(self, language: str) -> list[str]:
        """The words for `cc`, `c++` or `flang`, good for compiling and for linking."""
        plain = toolchain.llvm().tool({"cc": "clang", "c++": "clang++"}.get(language, language))
        words = [*self._command(), language] if self.tier else [str(plain)]
        words += [f"-O{self.level}", *(["-g"] if self.debug else [])]
        if self.sanitize:
            words += [f"-fsanitize={self.sanitize}", "-fno-sanitize-recover=all"]
        if self.lto:
            words.append(f"-flto={self.lto}")
        if self.aarch64:
            words.append(f"--target={_AARCH64}")
        # The command picks lld for LTO by itself.
        if self.aarch64 or (self.lto and not self.tier):
            words += ["--start-no-unused-arguments", "-fuse-ld=lld", "--end-no-unused-arguments"]
        return words

    def cargo(self, subcommand: str, *arguments: str) -> list[str]:
        """The words for Cargo: a release build from level 2 on, and else a debug build."""
        profile = "release" if self.level > 1 else "dev"
        settings = {"opt-level": str(self.level), "debug": "2" if self.debug else "0"}
        if self.lto:
            settings["lto"] = '"fat"' if self.lto == "full" else '"thin"'
        options = [f"--config=profile.{profile}.{key}={value}" for key, value in settings.items()]
        options += ["--release"] if profile == "release" else []
        words = [*(self._command() if self.tier else []), "cargo", subcommand, *options]
        if self.aarch64:
            raise ToolError("only C and C++ are built for aarch64")
        if not self.sanitize:
            return [*words, *arguments]
        # The others need a standard library that was built with them.
        if "address" not in self.sanitize.split(","):
            raise ToolError(f"Rust has no '{self.sanitize}' sanitizer to run here: add 'address'")
        # With a target named, build scripts and macros go without the flag.
        host = run("rustc", "--print=host-tuple").stdout.strip()
        unlock = ["env", "RUSTC_BOOTSTRAP=1", "RUSTFLAGS=-Zsanitizer=address"]
        return [*unlock, *words, f"--target={host}", *arguments]

    def check(self) -> None:
        """Fails if not even an empty program can be built and run so, as with a misspelt sanitizer."""
        with tempfile.TemporaryDirectory() as folder:
            env = generation.tracing(trace := Path(folder) / "trace")
            run(*self.compiler("cc"), "-xc", "-", "-o", f"{folder}/empty", stdin="int main(void) {}", env=env)
            if self.tier == "generator" and not self.aarch64:
                generation.Share.read(trace).require(0.5)
            run(*self.emulator(), f"{folder}/empty", env=RUN_SETTINGS)

    def emulator(self) -> list[str]:
        """The words that go before a program to run it."""
        return ["qemu-aarch64", "-L", f"/usr/{_AARCH64}"] if self.aarch64 else []


RUN_SETTINGS = {"ASAN_OPTIONS": "detect_leaks=0"}
"""The environment for what was built. A leak is the program's own, whoever compiled it."""


def add_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    """The options that `chosen` reads."""
    group = parser.add_argument_group("building through the command")
    option = group.add_argument
    explained = "inserted: no tier; generator: only our code generator, on plain -O2's IR; default: fast"
    option("--tier", choices=_PEER_LEVELS, default="fast", help=explained)
    option("--sanitize", default="", metavar="LIST", help="as for -fsanitize; Rust takes only address")
    option("--lto", choices=("thin", "full"), default="")
    return group


def chosen(args: argparse.Namespace) -> Build:
    """The build that the options ask for, at the level that its tier's users give."""
    level = 0 if _PEER_LEVELS[args.tier] == 1 else 2
    return Build(args.tier, level, sanitize=args.sanitize, lto=args.lto, verified=True)
