"""Several versions of LLVM under one installation."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from lvtools.process import run

pytestmark = pytest.mark.default_llvm


def cure_in(message):
    return shlex.split(message.split("`")[1])


def test_a_compiler_without_a_plugin_names_the_command_that_adds_one(lv, script, program):
    clang = script("other/clang", "echo 'clang version 21.1.8'")
    result = lv("--fast", "launch", clang, "-c", program, check=False)
    assert result.returncode == 1 and "uses LLVM 21.1.8" in result.stderr
    assert cure_in(result.stderr) == ["llvm-vulkan", "add-llvm", "llvm-config-21"]
    config = script("other/llvm-config", "echo 21.1.8")
    assert cure_in(lv("--fast", "launch", clang, program, check=False).stderr)[2] == str(config)
    assert "never been compiled" not in result.stderr
    script("other/clang", "echo 'clang version 24.0.0'")
    assert "never been compiled for LLVM 24" in lv("--fast", "launch", clang, program, check=False).stderr
    script("other/clang", "echo 'clang version 14.0.6'")
    assert "only LLVM 20 to" in lv("--fast", "launch", clang, program, check=False).stderr


def test_add_llvm_builds_nothing_in_vain(lv, llvm):
    assert "came with a plugin" in lv("add-llvm", llvm.tool("llvm-config")).stdout
    for config, status, cause in (("llvm-config-19", 1, "LLVM 20 to"), ("absent", 127, "cannot find absent")):
        result = lv("add-llvm", config, check=False)
        assert result.returncode == status and cause in result.stderr


def test_an_archives_plugin_for_another_llvm_is_found(own_copy, script, llvm, program, traced):
    """This clang only claims to be 21, so the command's own plugin can stand for the archive's."""
    real = llvm.tool("clang")
    script("other/clang-21", f'[ "$1" != --version ] || exec echo clang version 21.1.8\nexec {real} "$@"')
    packaged = Path("lib/llvm-vulkan/llvm21/LLVMVulkan.so").absolute()
    packaged.parent.mkdir(parents=True)
    (own_copy / "libllvm_vulkan.so").rename(packaged)
    run(own_copy / "llvm-vulkan", "--fast", "launch", "other/clang-21", program)
    assert traced() and run("./a.out").stdout == "32\n"
    report = run(own_copy / "llvm-vulkan", "doctor", "--json", env={"VK_DRIVER_FILES": os.devnull}).stdout
    assert json.loads(report)["packaged_plugins"] == {"21": str(packaged)}


def test_another_build_of_the_same_llvm_gets_a_plugin_of_its_own(lv, script, here, llvm, plugin, program):
    """Cargo is played by a script, whose plugin differs from ours by one byte."""
    Path("libllvm_vulkan.so").write_bytes(plugin.read_bytes() + b"\0")
    script("tools/cargo", f"echo '{json.dumps({'filenames': [str(here / 'libllvm_vulkan.so')]})}'")
    config = script(
        "other/llvm-config", f'[ "$1" = --version ] && echo {llvm.major}.9.9 || echo "{here}/other"'
    )
    other = script("other/clang", f'exec {llvm.tool("clang")} "$@"')
    lv("add-llvm", config, env={"PATH": f"{here / 'tools'}:{os.environ['PATH']}"})

    def size_of_plugin(clang):
        words = shlex.split(lv("launch", clang, "-###", "-c", program).stderr.splitlines()[-1])
        [path] = [word.partition("=")[2] for word in words if word.startswith("-fpass-plugin=")]
        return Path(path).stat().st_size

    assert size_of_plugin(other) - 1 == size_of_plugin(llvm.tool("clang")) == plugin.stat().st_size


def from_conda_forge(name, packages):
    """The executables of a toolchain, where scripts/test-matrix keeps them or NAME_PREFIX says."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = Path(os.environ.get(f"{name.upper()}_PREFIX") or cache / "llvm-vulkan-toolchains" / name)
    if not (prefix / "bin").exists():
        run("micromamba", "create", "-yq", "-p", prefix, "-c", "conda-forge", *packages)
    return prefix / "bin"


@pytest.fixture
def llvm21():
    names = ("llvmdev", "llvm-tools", "clang", "clangxx", "lld", "compiler-rt")
    return from_conda_forge("llvm21", [f"{name}=21.1.8" for name in names])


def check_rustc_of_each_llvm(write, traced):
    manifest = '[package]\nname = "small"\nversion = "1.0.0"\nedition = "2021"\n[workspace]\n'
    write({"Cargo.toml": manifest, "src/main.rs": 'fn main() { println!("{}", std::env::args().count()); }'})
    for rustc, major in ((from_conda_forge("rust194", ["rust=1.94.0"]) / "rustc", 21), ("rustc", 22)):
        assert f"LLVM version: {major}." in run(rustc, "-vV").stdout
        for profile in ("dev", "release"):
            line = ("llvm-vulkan", "--tier=auto", "cargo", "run", "--profile", profile)
            assert run(*line, env={"RUSTC": str(rustc)}).stdout == "1\n"
            assert any(one["changed"] for one in traced())


@pytest.mark.long
def test_llvm_21_and_22_side_by_side(here, command, program, write, llvm, llvm21, traced, monkeypatch):
    Path("bin").mkdir()
    shutil.copy(command, "bin")
    monkeypatch.setenv("PATH", f"{here / 'bin'}:{os.environ['PATH']}")
    run(*cure_in(run("llvm-vulkan", "--fast", "launch", llvm21 / "clang", program, check=False).stderr))
    for folder, major in ((llvm21, 21), (llvm.bin, 22)):
        for route in (["launch", folder / "clang"], ["cc"]):
            for flags in (["-O0"], ["-O2"], ["-O2", "-flto"]):
                run("llvm-vulkan", "--tier=auto", *route, *flags, program, env={"LV_LLVM_BIN": str(folder)})
                assert any(one["changed"] for one in traced()) and run("./a.out").stdout == "32\n"
                assert f"clang version {major}.".encode() in Path("a.out").read_bytes()
    check_rustc_of_each_llvm(write, traced)
    report = json.loads(run("llvm-vulkan", "doctor", "--json", env={"LV_LLVM_BIN": str(llvm21)}).stdout)
    assert report["ok"] and list(report["added_plugins"]) == ["21"]
    assert list(Path(report["added_plugins"]["21"]).parent.iterdir()) == [Path(report["added_plugins"]["21"])]
