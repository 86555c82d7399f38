"""Whatever goes wrong, the compiler fails in order: one message, no crash dump, no fallback, no output."""

import itertools
import os
import re
import shutil
from pathlib import Path

import pytest
from hosting import PROGRAMS, REDUNDANT, assert_one_error

from lvtools.process import run

NO_DRIVER = {"VK_ICD_FILENAMES": "/dev/null", "VK_DRIVER_FILES": "/dev/null"}


@pytest.fixture
def fails(clang, cpu_trace, tmp_path):
    def check(settings, *expected):
        settings = cpu_trace.settings(**{"LV_AUTO_INSERT": "1", "LV_BACKEND": "vulkan", **settings})
        result = run(
            *clang, "-O2", "-c", PROGRAMS / "mix.c", "-o", tmp_path / "mix.o", env=settings, check=False
        )
        assert_one_error(result, *expected)
        assert not list(tmp_path.glob("mix*"))
        assert not cpu_trace.path.exists() or cpu_trace.runs() == []

    return check


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (NO_DRIVER, ["driver"]),
        ({"LV_DEVICE_NAME": "abacus"}, ["LV_DEVICE_NAME", "abacus"]),
        ({"LV_DEVICE": "gpu", "LV_DEVICE_NAME": "llvmpipe"}, ["LV_DEVICE=gpu"]),
        ({"LV_MEMORY_LIMIT_BYTES": "64"}, ["LV_MEMORY_LIMIT_BYTES"]),
        ({"LV_TEST_DEVICE": "lost@9"}, ["lost"]),
        ({"LV_BACKEND": "cuda"}, ["LV_BACKEND", "cpu, vulkan or auto"]),
        ({"LV_AUTO_INSERT": "middle"}, ["LV_AUTO_INSERT", "start, early, last"]),
        ({"LV_TRACE_FILE": "/dev/null/trace"}, ["LV_TRACE_FILE", "/dev/null/trace"]),
        ({"LV_DUMP_DIR": "/dev/null/dumps"}, ["/dev/null/dumps"]),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else "",
)
def test_clang_fails_with_one_message(fails, settings, expected):
    fails(settings, *expected)


@pytest.mark.parametrize("option", ["-v", "-d"])
def test_a_limit_on_memory_never_crashes_vulkan(llvm, plugin, opt, option):
    command = (llvm.tool("opt"), f"-load-pass-plugin={plugin}", "-passes=lv-pipeline", "-S", REDUNDANT)
    expected, limited = opt("lv-pipeline").stdout, ("sh", "-c", 'ulimit "$0" "$1" && shift && exec "$@"')
    for mib in itertools.count(400, 100):
        result = run(*limited, option, str(mib << 10), *command, env={"LV_BACKEND": "vulkan"}, check=False)
        if result.returncode == 0:
            break
        assert_one_error(result, "out of memory", f"ulimit {option}")
    assert result.stdout == expected
    assert mib > 400


def test_a_damaged_shader(fails, plugin, tmp_path):
    built = max(plugin.parent.glob("build/lv-vulkan-*/out/spv"), key=lambda path: path.stat().st_mtime)
    for shader in shutil.copytree(built, tmp_path / "spv").rglob("*.spv"):
        shader.write_bytes(shader.read_bytes()[:100])
    fails({"LV_SHADER_DIR": str(tmp_path / "spv")}, str(tmp_path / "spv"))


def test_the_cpu_backend_loads_no_vulkan(opt):
    assert "libvulkan" not in opt("lv-pipeline", env={"LD_DEBUG": "files"}).stderr
    assert "libvulkan" in opt("lv-pipeline<backend=vulkan>", env={"LD_DEBUG": "files"}).stderr


@pytest.mark.parametrize(
    ("passes", "named"),
    [
        ("lv-gvn<speed=9>,lv-dce<speed=9>", "'speed'"),
        ("function(lv-cse<backend=cuda>)", "cpu, vulkan or auto"),
        ("lv(gvn,nonsense)", "nonsense"),
        ("lv-tier<slow>", "'slow'"),
        ("lv", "lv(early-cse"),
    ],
)
def test_a_bad_parameter_is_named(opt, passes, named):
    result = opt(passes, check=False)
    result.stderr = result.stderr.replace("unknown pass name 'nonsense'", "nonsense")
    assert_one_error(result, named)


@pytest.mark.parametrize(
    "host",
    [pytest.param("flang", marks=pytest.mark.flang), pytest.param("rustc", marks=pytest.mark.default_llvm)],
)
def test_other_hosts_fail_too(llvm, plugin, tmp_path, host):
    command = {
        "flang": (llvm.tool("flang"), "-O1", f"-fpass-plugin={plugin}", PROGRAMS / "stencil.f90"),
        "rustc": (
            "rustc",
            "--edition=2021",
            "-Copt-level=1",
            f"-Zllvm-plugins={plugin}",
            PROGRAMS / "words.rs",
        ),
    }[host]
    settings = {"RUSTC_BOOTSTRAP": "1", "LV_AUTO_INSERT": "1", "LV_BACKEND": "vulkan", **NO_DRIVER}
    assert_one_error(run(*command, "-o", tmp_path / "program", env=settings, check=False), "driver")
    assert not (tmp_path / "program").exists()


def test_exit_while_the_device_is_starting(clang, tmp_path):
    (tmp_path / "empty.c").write_text("")
    for _ in range(5):
        run(*clang, "-O1", "-c", "empty.c", cwd=tmp_path, env={"LV_AUTO_INSERT": "1", "LV_BACKEND": "vulkan"})


# scripts/test-matrix names the tools of the other LLVMs that it has.
OTHER_HOSTS = os.environ.get("OTHER_LLVM_HOSTS", "opt-14:opt-19").split(":")


@pytest.mark.parametrize("host", OTHER_HOSTS)
def test_a_host_of_another_version_is_told_so(llvm, plugin, tmp_path, host):
    theirs = re.search(r"version (\d+)", run(host, "--version").stdout)[1]
    if Path(host).name.startswith("opt"):
        flags = (f"-load-pass-plugin={plugin}", "-passes=lv-pipeline", REDUNDANT)
    else:
        flags = (f"-fpass-plugin={plugin}", "-O1", "-c", PROGRAMS / "mix.c")
    result = run(host, *flags, "-o", tmp_path / "output", check=False)
    assert_one_error(result, f"built for LLVM {llvm.major}.", f"host is LLVM {theirs}", "rebuild")
    assert not list(tmp_path.iterdir())


def test_a_host_built_with_other_abi_checks_is_told_so(llvm, plugin, tmp_path):
    # No such build is packaged, so a stand-in host defines the two symbols by which one is known.
    ours = "Enable" if run(llvm.tool("llvm-config"), "--assertion-mode").stdout.strip() == "ON" else "Disable"
    marker = {
        "Disable": "_ZN4llvm23EnableABIBreakingChecksE",
        "Enable": "_ZN4llvm24DisableABIBreakingChecksE",
    }[ours]
    flags = (f"-DMARKER={marker}", f"-DMAJOR={llvm.major}", "-rdynamic")
    run("cc", *flags, PROGRAMS / "checked_host.c", "-o", tmp_path / "host")
    assert_one_error(run(tmp_path / "host", plugin, check=False), "ABI-breaking checks", "rebuild")
