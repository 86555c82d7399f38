"""How a service starts, whom it serves, and how it ends."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from serving import SERVED, SMALL, assert_refused, assert_served, has_ended, start, traces, wait_until

from lvtools.namespace import COMMAND_SERVED, IN_PID_NAMESPACE
from lvtools.process import run


def test_compilers_that_ask_together_start_one_service_and_share_batches(services, opt_line, expected):
    compilers = [start(*opt_line, env=SERVED) for _ in range(64)]
    for compiler in compilers:
        assert_served(subprocess.CompletedProcess((), 0, *compiler.communicate()), expected)
    service = services.only()
    assert (service["requests"], service["failed"], service["waiting"]) == (64, 0, 0)
    assert service["shared_batches"] > 0
    assert service["batches"] < 64


def test_it_holds_nothing_of_its_starter(services, command, opt_line, expected, tmp_path):
    assert services.all() == []
    assert "No device service" in run(command, "service", "status").stdout
    jobserver, its_end = os.pipe()
    settings = {**SERVED, "PRIVATE": "word", "LD_DEBUG": "files"}
    compiler = start(*opt_line, env=settings, pass_fds=[its_end], cwd=tmp_path, start_new_session=True)
    os.close(its_end)
    output, log = compiler.communicate()
    assert output == expected
    assert "libvulkan" not in log
    assert os.read(jobserver, 1) == b""
    os.close(jobserver)

    service = services.only()
    process = Path(f"/proc/{service['pid']}")
    assert (process / "cwd").readlink() == Path("/")
    assert os.getsid(service["pid"]) == service["pid"]
    assert b"PRIVATE" not in (process / "environ").read_bytes()
    assert services.folder.stat().st_mode & 0o777 == 0o700
    assert service["device"] == traces(log)[0]["device"]
    assert min(service["memory_bytes"], service["buffer_bytes"]) > 0
    assert all(str(service[key]) in run(command, "service", "status").stdout for key in ("pid", "device"))

    assert "Stopped 1 " in run(command, "service", "stop").stdout
    wait_until(lambda: has_ended(service["pid"]))
    assert list(services.folder.iterdir()) == []
    assert "No device service" in run(command, "service", "stop").stdout


def test_settings_are_honoured_per_request_or_pick_a_service(services, opt_line, expected):
    def trace(**settings):
        result = run(*opt_line, env={**SERVED, **settings})
        assert_served(result, expected)
        return traces(result.stderr)[0]

    plain = trace()
    assert trace(LV_FAST_PATHS="0")["dispatches"] > plain["dispatches"]
    assert "device_ms" in trace(LV_TIMESTAMPS="1", LV_VERIFY="1", LV_THREADS="1").keys() - plain.keys()
    too_little = run(*opt_line, env={**SERVED, "LV_MEMORY_LIMIT_BYTES": "64"}, check=False)
    assert_refused(too_little, "LV_MEMORY_LIMIT_BYTES is 64")
    assert trace()["dispatches"] == plain["dispatches"]
    assert (services.only()["requests"], services.only()["failed"]) == (5, 1)

    trace(LV_DEVICE_NAME=plain["device"][:4])
    assert len(services.all()) == 2
    no_driver = {"VK_ICD_FILENAMES": "/dev/null", "VK_DRIVER_FILES": "/dev/null"}
    assert_refused(run(*opt_line, env={**SERVED, **no_driver}, check=False), "no Vulkan driver")
    assert len(services.all()) == 2


def test_a_plugin_alone_is_its_own_service(services, llvm, plugin, opt_line, expected, tmp_path):
    shutil.copy(plugin, tmp_path / "a copy.so")
    (tmp_path / "driver.json").symlink_to(next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*")))
    settings = {**SERVED, "PATH": "/nowhere", "VK_ICD_FILENAMES": "./driver.json"}
    for line in (opt_line, (llvm.tool("opt"), "-load-pass-plugin=./a copy.so", *opt_line[2:])):
        assert_served(run(*line, env=settings, cwd=tmp_path), expected)
    assert len(services.all()) == 2


@pytest.mark.parametrize("cause", ["idle", "unreachable"])
def test_it_ends_by_itself(services, opt_line, cause):
    run(*opt_line, env={**SERVED, "LV_TEST_DEVICE": "idle@5" if cause == "idle" else ""})
    process = services.only()["pid"]
    if cause == "unreachable":
        shutil.rmtree(services.folder)
    wait_until(lambda: has_ended(process))
    assert list(services.folder.glob("*")) == []


def test_the_command_uses_it_and_the_bare_plugin_does_not(services, command, opt_line, expected):
    vulkan = {"LV_BACKEND": "vulkan", "LV_TRACE": "json"}
    wrapped = (command, "opt", *opt_line[2:])
    for line, settings in [(opt_line, vulkan), (wrapped, {**vulkan, "LV_SERVICE": "0"})]:
        assert "service" not in traces(run(*line, env=settings).stderr)[0]
    run(*wrapped, env={"LV_SERVICE": "1"})
    assert services.all() == []
    assert_served(run(*wrapped, env=vulkan | COMMAND_SERVED), expected)


def test_the_builder_finds_its_program_through_the_command(services, command, tmp_path):
    shutil.copy(SMALL, tmp_path)
    line = (command, "build", tmp_path, "-o", tmp_path / "out" / "program", "--stop-at", "ir")
    result = run(*line, env={"LV_BACKEND": "vulkan", "LV_TRACE": "json", **COMMAND_SERVED})
    assert {trace.get("service") for trace in traces(result.stderr)} == {1}
    assert services.only()["requests"] > 0


@pytest.mark.parametrize("obstacle", ["file", "link", "open folder"])
def test_where_none_can_start(services, command, opt_line, expected, tmp_path, obstacle):
    if obstacle == "file":
        services.folder.touch()
    elif obstacle == "link":
        services.folder.symlink_to(tmp_path)
    else:
        services.folder.mkdir()
        services.folder.chmod(0o755)
    assert_refused(run(*opt_line, env=SERVED, check=False), str(services.folder), "LV_SERVICE=0")
    result = run(command, "opt", *opt_line[2:], env={"LV_BACKEND": "vulkan", "LV_TRACE": "json"})
    assert result.stdout == expected
    (trace,) = traces(result.stderr)
    assert (trace.get("service"), trace["vulkan_calls"]) == (None, 1)


@pytest.mark.parametrize("service", ["0", "1"])
def test_a_compile_without_our_passes_starts_nothing(services, llvm, plugin, service):
    settings = {**SERVED, "LV_SERVICE": service, "LD_DEBUG": "files"}
    clang = (llvm.tool("clang"), f"-fpass-plugin={plugin}", "-O2", "-xc", "-", "-o", "-")
    for option, more in [("-S", {}), ("-E", {"LV_AUTO_INSERT": "1"})]:
        assert (
            "libvulkan" not in run(*clang, option, stdin="int f() { return 1; }", env=settings | more).stderr
        )
    assert services.all() == []


def test_a_compiler_in_a_pid_namespace_opens_the_device_itself(services, command, opt_line, expected):
    sandbox = () if IN_PID_NAMESPACE else ("unshare", "--map-root-user", "--pid", "--fork", "--mount-proc")
    line = (*sandbox, command, "opt", *opt_line[2:])
    for service in ("", "auto"):
        result = run(*line, env={**SERVED, "LV_SERVICE": service})
        (trace,) = traces(result.stderr)
        assert (result.stdout, trace.get("service"), trace["vulkan_calls"]) == (expected, None, 1)
    assert not services.folder.exists()
    assert_served(run(*line, env=SERVED), expected)
