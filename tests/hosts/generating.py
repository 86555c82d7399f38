"""What the tests of the code generator share."""

from hosting import PROGRAMS

from lvtools import generation, toolchain
from lvtools.process import run

CODEGEN = PROGRAMS / "codegen"
HARDENING = (
    "-fstack-protector-strong -fstack-clash-protection -fcf-protection -fno-omit-frame-pointer -fno-plt"
)
MODES = {
    "O0": "-O0",
    "O2": "-O2 -g",
    "static": "-O2 -fno-pic -no-pie",
    "native": "-O2 -march=native",
    "hardened": f"-O2 {HARDENING}",
}
# LLVM's vectorizers make operations that may leave a function to LLVM.
FLAGS = ("-Wno-everything", "-fno-vectorize", "-fno-slp-vectorize", "-fuse-ld=lld", generation.REMARKS)


class Generator:
    """Runs compilers in one folder, with our generator on and checked. Each run must have used it."""

    def __init__(self, folder):
        self.folder, self.trace = folder, folder / "trace.jsonl"

    def host(self, *command, least=1.0, **settings):
        """`least` is the share of the instructions that we must take."""
        env = generation.CHECKED | generation.tracing(self.trace) | settings
        result = run(*command, env={name: value for name, value in env.items() if value}, cwd=self.folder)
        self.share().require(least, result.stderr)
        return result

    def share(self):
        return generation.Share.read(self.trace)

    def clang(self, *arguments, **keywords):
        is_cxx = any(str(word).endswith(".cpp") for word in arguments)
        compiler = toolchain.llvm().tool("clang++" if is_cxx else "clang")
        return self.host(compiler, f"-fpass-plugin={toolchain.plugin()}", *FLAGS, *arguments, **keywords)

    def build(self, *arguments, **keywords):
        self.clang(*arguments, "-o", "program", **keywords)
        return self.folder / "program"

    def source(self, text, name="source.c"):
        (self.folder / name).write_text(text)
        return self.folder / name

    def assembly(self, *arguments, **keywords):
        return self.clang(*arguments, "-S", "-o", "-", **keywords).stdout


def assert_ok(program, *arguments, **keywords):
    assert run(program, *arguments, **keywords).stdout == "ok\n"
