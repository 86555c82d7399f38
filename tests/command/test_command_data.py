"""The data folder: what an upgrade clears away, and a folder from which no program may run."""

import os
import shutil
from pathlib import Path

import pytest

from lvtools.process import run

CRATE = {
    "Cargo.toml": '[package]\nname = "small"\nversion = "1.0.0"\nedition = "2021"\n[workspace]\n',
    "src/main.rs": 'fn main() { println!("{}", 32 * std::env::args().count()); }',
}


@pytest.fixture
def data():
    return Path(os.environ["XDG_DATA_HOME"]) / "llvm-vulkan"


def upgrade(*files):
    for path in files:
        with path.open("ab") as file:
            file.write(b"\0")


def test_an_upgrade_clears_away_all_but_the_version_before(own_copy, lv, llvm, program, data):
    def use(command):
        run(command, "--fast", "launch", llvm.tool("clang"), "-c", program)
        run(command, "--fast", "cargo", "--version")

    def folders():
        return {kind: set((data / kind).iterdir()) for kind in ("plugins", "memos", "cargo")}

    use("llvm-vulkan")
    of_another_installation = folders()
    unlisted = [data / "plugins" / name for name in ("new", "old")]
    for folder in unlisted:
        folder.mkdir()
    os.utime(unlisted[1], (0, 0))
    for _ in range(4):
        upgrade(own_copy / "llvm-vulkan", own_copy / "libllvm_vulkan.so")
        use(own_copy / "llvm-vulkan")
    assert [folder.exists() for folder in unlisted] == [True, False]
    unlisted[0].rmdir()
    for kind, present in folders().items():
        assert present > of_another_installation[kind] and len(present) == 3, kind


def test_each_installation_keeps_its_own_version_before(own_copy, script, monkeypatch):
    """A Cargo that began before the upgrade runs its wrapper by this path until it ends."""
    monkeypatch.setenv("PATH", str(script("tools/cargo", 'echo "$RUSTC_WRAPPER"').parent), prepend=os.pathsep)

    def wrapper_of(folder):
        return Path(run(folder / "llvm-vulkan", "--fast", "cargo", "build").stdout.strip())

    other = Path(shutil.copytree(own_copy, "other")).resolve()
    in_use = [wrapper_of(own_copy), wrapper_of(other)]
    for folder in (other, own_copy):
        upgrade(folder / "llvm-vulkan")
        assert wrapper_of(folder) not in in_use
    assert [wrapper.exists() for wrapper in in_use] == [True, True]


def test_a_printed_path_stays_while_the_command_is_installed(command, own_copy, llvm, program, data):
    def others_come_and_go():
        for _ in range(3):
            upgrade(own_copy / "libllvm_vulkan.so")
            run(own_copy / "llvm-vulkan", "--fast", "launch", llvm.tool("clang"), "-c", program)

    alone = Path(shutil.copy(command, ".")).resolve()
    printed = Path(run(alone, "plugin-path").stdout.strip())
    upgrade(alone)
    others_come_and_go()
    assert printed.is_relative_to(data) and printed.exists()
    alone.unlink()
    others_come_and_go()
    assert printed.exists(), "a build may still run the installation that was removed last"
    later = own_copy.with_name("later")
    shutil.copytree(own_copy, later)
    run(later / "llvm-vulkan", "--fast", "launch", llvm.tool("clang"), "-c", program)
    shutil.rmtree(later)
    others_come_and_go()
    assert not printed.exists()


def without_exec(folders, *line, **options):
    """Runs a command for which these folders are mounted noexec."""
    mounts = 'while [ "$1" != -- ]; do mount -t tmpfs -o noexec none "$1" || exit; shift; done; shift; "$@"'
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    return run(
        "unshare", "--map-root-user", "--mount", "sh", "-c", mounts, "sh", *folders, "--", *line, **options
    )


@pytest.mark.parametrize("refuge", ["cache", "temporary"])
def test_a_noexec_data_folder(command, here, llvm, program, data, traced, refuge):
    shutil.copy(command, ".")
    Path("temporary").mkdir()
    folders = [data.parent] + [here / "cache"] * (refuge == "temporary")
    places = {"XDG_CACHE_HOME": str(here / "cache"), "TMPDIR": str(here / "temporary")}
    for route in (["cc"], ["launch", llvm.tool("clang")]):
        without_exec(folders, "./llvm-vulkan", "--fast", *route, program, env=places)
        assert traced() and run("./a.out").stdout == "32\n"
    assert list(Path(refuge).rglob("LLVMVulkan.so"))


@pytest.mark.default_llvm
def test_cargo_with_a_data_folder_that_is_of_no_use(here, write, data, traced):
    write(CRATE)
    line = ("llvm-vulkan", "--fast", "cargo", "run")
    assert without_exec([data.parent], *line, env={"XDG_CACHE_HOME": str(here / "cache")}).stdout == "32\n"
    assert traced()
    no_folder = {"XDG_DATA_HOME": os.devnull, "RUSTC_WRAPPER": "llvm-vulkan-rustc", "LV_TIER": "release"}
    assert run("cargo", "run", env=no_folder).stdout == "32\n" and traced()


@pytest.mark.default_llvm
def test_cargo_with_a_colon_in_the_data_folders_path(lv, here, write, traced):
    write(CRATE)
    assert lv("--fast", "cargo", "run", env={"XDG_DATA_HOME": str(here / "a:b")}).stdout == "32\n"
    assert traced()
