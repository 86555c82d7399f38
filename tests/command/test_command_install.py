"""Both ways to install, each used from outside the checkout."""

import json
import os
import shutil
import tarfile
import uuid
from pathlib import Path

import pytest

from lvtools.namespace import COMMAND_SERVED
from lvtools.process import run
from lvtools.toolchain import llvm


def check_installation(prefix, home, root):
    """Uses the installation as a new user would, and returns the plugin that it found."""
    environment = {"PATH": f"{prefix / 'bin'}:/usr/bin:/bin", "XDG_DATA_HOME": "", "HOME": str(home)}
    # The driver takes many seconds to fill an empty cache of shaders.
    environment["XDG_CACHE_HOME"] = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    report = json.loads(run("llvm-vulkan", "doctor", "--json", env=environment).stdout)
    plugin = Path(run("llvm-vulkan", "plugin-path", env=environment).stdout.removesuffix("\n"))
    assert report["ok"] and plugin.name == "LLVMVulkan.so" and not plugin.is_relative_to(root)

    def trace_of(*compiler, **settings):
        trace = run(*compiler, "-O1", "main.c", env={**environment, "LV_TRACE": "1", **settings}).stderr
        assert run("./a.out").stdout == "32\n"
        return trace

    for tier in ("fast", "release"):
        assert "lv-trace" in trace_of("llvm-vulkan", "--tier", tier, "launch", llvm().tool("clang"))
    assert "lv-trace" in trace_of("llvm-vulkan-c++", "-xc++")
    try:
        assert "service=1" in trace_of("llvm-vulkan-cc", "--fast", LV_BACKEND="vulkan", **COMMAND_SERVED)
        status = json.loads(run("llvm-vulkan", "service", "status", "--json", env=environment).stdout)
        assert any(str(plugin) in Path(f"/proc/{one['pid']}/maps").read_text() for one in status["services"])
    finally:
        run("llvm-vulkan", "service", "stop", env=environment)
    Path("ir").mkdir()
    run("llvm-vulkan-cc", "-O1", "-c", "-emit-llvm", "main.c", "-o", "ir/main.bc", env=environment)
    run("llvm-vulkan", "build", "ir", "-o", "built", env=environment)
    assert run("./built").stdout == "32\n"
    comparison = ("compare", "--json", "--rounds=2", "--build", '"$CC" -O2 main.c', "--run", "./a.out")
    assert json.loads(run("llvm-vulkan", *comparison, env=environment).stdout)["outputs_agree"]
    assert "rustc-wrapper" in run("llvm-vulkan-rustc", env=environment, check=False).stderr
    return plugin


def test_the_archive(root, here, program, command):
    target = {"CARGO_TARGET_DIR": str(command.parents[1])}
    archive = Path(run(root / "scripts/package", "--no-build", "dist", env=target).stdout.strip())
    assert list(Path("dist").iterdir()) == [archive.relative_to(here)]
    with tarfile.open(archive) as packed:
        assert any(name.endswith("/bin/llvm-vulkan-c++") for name in packed.getnames())
    Path("unpacked").mkdir()
    run("tar", "-xf", archive, "-C", "unpacked", "--strip-components=1")
    prefix = here / "unpacked"
    assert check_installation(prefix, here / "home", root) == prefix / "lib/LLVMVulkan.so"
    assert (prefix / "include/llvm_vulkan.h").exists()
    assert (prefix / "share/doc/llvm-vulkan/CHANGELOG.md").exists()


def test_the_executables_alone(root, here, program, command):
    """They are all that `cargo install` copies."""
    Path("cargo/bin").mkdir(parents=True)
    for name in ("llvm-vulkan", "llvm-vulkan-cc", "llvm-vulkan-rustc", "llvm-vulkan-build"):
        shutil.copy(command.with_name(name), "cargo/bin")
    plugin = check_installation(here / "cargo", here / "home", root)
    assert plugin.is_relative_to(here / "home/.local/share")
    whole = plugin.read_bytes()
    data = {"XDG_DATA_HOME": str(here / "home/.local/share")}
    for damaged in (whole[:100], bytes(len(whole)), b""):
        plugin.write_bytes(damaged)
        run(here / "cargo/bin/llvm-vulkan", "plugin-path", env=data)
        assert plugin.read_bytes() == whole


@pytest.mark.long
@pytest.mark.default_llvm
def test_cargo_install_from_git(root, here, program, command, tmp_path):
    # Cargo names its own clone after the repository, so a unique name lets us remove that too.
    repository, target = tmp_path / f"llvm-vulkan-test-{uuid.uuid4().hex}", tmp_path / "target"
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=root).stdout.split("\0"):
        if (root / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, repository / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for step in (["init"], ["add", "."], ["commit", "-m", "Snapshot"]):
        run("git", *identity, *step, cwd=repository)
    # A copy of our own build saves compiling the dependencies again. The workspace's crates are rebuilt.
    shutil.copytree(command.parent, target / "release", symlinks=True)
    (target / "release/deps/libllvm_vulkan.so").unlink()

    url, prefix = repository.as_uri(), here / "installed"
    run("cargo", "install", "--locked", "--git", url, "llvm-vulkan", "--root", prefix, "--target-dir", target)
    cargo_home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    for checkout in (repository, target, *cargo_home.glob(f"git/*/{repository.name}-*")):
        shutil.rmtree(checkout)
    check_installation(prefix, here / "home", root)
