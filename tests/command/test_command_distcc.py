"""`launch distcc`, against a worker on loopback that has an installation of its own and no environment."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from lvtools.process import run

pytestmark = pytest.mark.default_llvm

# Each tier and plain clang make another object of it.
SUM = """\
#include <stddef.h>
int sum(const int *p, size_t n) { int s = 0; for (size_t i = 0; i < n; i++) s += p[i] / DIVISOR; return s; }
#ifdef __OPTIMIZE__
int is_optimized = 1;
#endif
"""


class Worker:
    def __init__(self, folder, port):
        self.log, self.port = folder / "log", port

    def jobs(self):
        """It logs this before it runs a job, and its other lines perhaps after it has answered."""
        return self.log.read_text().count("forking to execute")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def start_worker(folder, allowed):
    (folder / "allowed").write_text(f"{allowed}\n")
    (folder / "log").touch()
    (folder / "log").chmod(0o666)
    worker = Worker(folder, free_port())
    line = [shutil.which("distccd"), "--daemon", "--no-detach", "--jobs=2", "--log-level=debug"]
    line += ["--listen=127.0.0.1", "--allow=127.0.0.1", f"--port={worker.port}", f"--log-file={worker.log}"]
    # The one variable stands for the list of compilers in /usr/lib/distcc.
    process = subprocess.Popen(line, env={"DISTCC_CMDLIST": str(folder / "allowed")}, start_new_session=True)
    while "listening on" not in worker.log.read_text():
        assert process.poll() is None, worker.log.read_text()
        time.sleep(0.01)
    return worker, process


@pytest.fixture
def worker(request, command, llvm, write, tmp_path, monkeypatch):
    """Started by root, distccd becomes another user, so its files cannot be in the test's own folder."""
    write({"sum.c": SUM})
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        for part in ("", "bin", "lib"):
            (folder / part).mkdir(exist_ok=True)
            (folder / part).chmod(0o755)
        for program in ("llvm-vulkan", "llvm-vulkan-cc"):
            shutil.copy(command.with_name(program), folder / "bin")
        shutil.copy(command.with_name("libllvm_vulkan.so"), folder / "lib/LLVMVulkan.so")
        has_archive = getattr(request, "param", True)
        worker, process = start_worker(
            folder, folder / "bin/llvm-vulkan-cc" if has_archive else llvm.tool("clang")
        )
        monkeypatch.setenv("DISTCC_HOSTS", f"127.0.0.1:{worker.port}")
        monkeypatch.setenv("DISTCC_FALLBACK", "0")
        for variable in ("DISTCC_DIR", "CCACHE_DIR"):
            (tmp_path / variable).mkdir()
            monkeypatch.setenv(variable, str(tmp_path / variable))
        yield worker
        process.terminate()
        process.wait()


def object_of(*words, **settings):
    Path("sum.o").unlink(missing_ok=True)
    result = run("llvm-vulkan", *words, "-DDIVISOR=3", "-Wall", "-Werror", "-c", "sum.c", env=settings)
    assert result.stderr == ""
    return Path("sum.o").read_bytes()


def test_a_workers_objects_equal_the_local_ones(worker, llvm):
    clang, objects = llvm.tool("clang"), set()
    cases = [
        ([], [clang, "-O2"], {}),
        ([], [clang], {}),
        (["--fast"], [clang, "-O2"], {}),
        ([], [clang], {"LV_GENERATOR": "llvm"}),
        ([], [clang, "-DLV_TIER=release"], {}),
        ([], [clang, "-O2"], {"LV_TIER": "fast", "LV_ONLY": "another name"}),
        ([], [llvm.tool("clang++"), "-O2", "-Wno-deprecated"], {}),
        ([], [clang, "-O2", "--target=aarch64-linux-gnu"], {}),
    ]
    for ours, theirs, settings in cases:
        local = object_of(*ours, "launch", *theirs, **settings)
        assert object_of(*ours, "launch", "distcc", *theirs, **settings) == local
        objects.add(local)
    objects.add(object_of("--tier=off", "launch", clang, "-O2"))
    assert len(objects) == len(cases) + 1 and worker.jobs() == len(cases)


@pytest.mark.parametrize("way", ["word", "variable", "configuration"])
def test_behind_ccache(worker, llvm, way):
    clang = llvm.tool("clang")
    if way == "configuration":
        Path(os.environ["CCACHE_DIR"], "ccache.conf").write_text("prefix_command = distcc\n")
    launchers = ["ccache", "distcc"] if way == "word" else ["ccache"]
    settings = {"CCACHE_PREFIX": "distcc"} if way == "variable" else {}
    for tier, jobs in (("fast", 1), ("release", 2), ("fast", 2)):
        local = object_of("--tier", tier, "launch", clang, "-O2")
        assert object_of("--tier", tier, "launch", *launchers, clang, "-O2", **settings) == local
        assert worker.jobs() == jobs


def test_distcc_that_poses_as_the_compiler(worker, llvm, here):
    Path("posing").mkdir()
    Path("posing/clang").symlink_to(shutil.which("distcc"))
    path = f"{here / 'posing'}:{llvm.bin}:{os.environ['PATH']}"
    assert object_of("launch", "clang", "-O2", PATH=path) == object_of("launch", llvm.tool("clang"), "-O2")
    assert worker.jobs() == 1


def test_a_whole_build_with_the_workers_trace(worker, llvm, program, write):
    write({"Makefile": "main: main.o\n"})
    log = run("make", f"CC=llvm-vulkan launch distcc {llvm.tool('clang')}", env={"LV_TRACE": "1"}).stderr
    assert "lv-trace" in log and worker.jobs() == 1 and run("./main").stdout == "32\n"


@pytest.mark.parametrize("worker", [False], indirect=True)
def test_a_worker_without_the_archive_is_reported(worker, llvm):
    line = ("launch", "distcc", llvm.tool("clang"), "-O2")
    result = run("llvm-vulkan", *line, "-DDIVISOR=3", "-c", "sum.c", env={"DISTCC_FALLBACK": "1"})
    assert "running locally" in result.stderr and worker.jobs() == 0
    assert Path("sum.o").read_bytes() == object_of("launch", llvm.tool("clang"), "-O2")


def test_a_worker_refuses_what_it_cannot_do_alike(lv, llvm, script, program):
    spy = script("spy/distcc", 'printf "%s\\n" "$@"')
    receiver, job, *rest = lv("launch", spy, llvm.tool("clang"), "-c", program).stdout.splitlines()
    assert run(receiver, job, *rest).stderr == "" and Path("main.o").exists()
    for words, cause in (
        ([job.replace("=", "=0")], "another version of llvm-vulkan"),
        ([job.replace(f",{llvm.major}", ",99")], "lacks clang 99"),
        ([job, "--llvm-vulkan-set=LV_TRACE_FILE=trace"], "cannot set LV_TRACE_FILE"),
    ):
        result = run(receiver, *words, *rest, check=False)
        assert result.returncode == 1 and cause in result.stderr


def test_a_launcher_that_drops_the_environment_is_found_out(lv, llvm, script, program):
    clang = script("clang", f'exec env -i {llvm.tool("clang")} "$@"')
    result = lv("launch", clang, "-c", program, check=False)
    assert result.returncode == 1 and "the tier did not reach this compiler" in result.stderr
    assert not Path("main.o").exists()


def test_distcc_in_front_is_told_the_cure(worker):
    line = ("distcc", "llvm-vulkan-cc", "-DDIVISOR=3", "-c", "sum.c")
    assert run(*line, "--tier=off").stderr == ""
    assert "launch distcc" in run(*line, "-DLV_TIER=off").stderr
