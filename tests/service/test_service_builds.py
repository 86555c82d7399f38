"""Whole builds through the service, and what `calibrate` and `auto` make of it."""

import shlex
import time

import pytest
from serving import SERVED, SMALL, start, traces, wait_until

from lvtools import corpus, programs, toolchain
from lvtools.namespace import COMMAND_SERVED, IN_PID_NAMESPACE
from lvtools.process import run

MAKEFILE = """\
all: $(patsubst {source}/%.c,%.o,$(wildcard {source}/{files}.c))
%.o: {source}/%.c ; {compiler} -w -c $< -o $@
"""


@pytest.mark.parametrize("files", ["l[a-f]*", pytest.param("*", marks=pytest.mark.long)], ids=["part", "all"])
def test_lua_builds_to_the_same_bytes_whatever_happens(services, llvm, command, tmp_path, files):
    compiler = shlex.join([str(command), "--fast", "cc"])
    (tmp_path / "Makefile").write_text(
        MAKEFILE.format(source=corpus.source("lua"), files=files, compiler=compiler)
    )

    def make(name, **settings):
        (tmp_path / name).mkdir()
        return start("make", "-s", "-k", "-j16", "-f", "../Makefile", env=settings, cwd=tmp_path / name)

    def objects(name):
        return {path.name: path.read_bytes() for path in (tmp_path / name).glob("*.o")}

    assert make("cpu").communicate() == ("", "")
    _, log = make("served", LV_BACKEND="vulkan", LV_TRACE="json", **COMMAND_SERVED).communicate()
    assert objects("served") == objects("cpu") != {}
    assert {trace.get("service") for trace in traces(log) if trace["work"]} == {1}
    assert services.only()["shared_batches"] > 0

    # A new service makes its pipelines while its first requests wait.
    services.kill()
    build = make("killed", LV_BACKEND="vulkan", LV_SERVICE="1")
    wait_until(lambda: any(service["waiting"] for service in services.all()) or build.poll() is not None)
    assert services.kill() == 1
    assert build.communicate() == ("", "")
    assert objects("killed") == objects("cpu")
    if files != "*":
        return

    main = (f"-I{corpus.source('lua')}", toolchain.WORKLOADS / "lua-main.c")
    run(llvm.tool("clang"), *main, *(tmp_path / "killed").glob("*.o"), "-lm", "-o", tmp_path / "lua")
    assert run(tmp_path / "lua").stdout == programs.program("lua").stock_output()

    build = make("harried", LV_BACKEND="vulkan", LV_SERVICE="1")
    while build.poll() is None:
        time.sleep(1)
        services.kill()
    errors = [line for line in build.communicate()[1].splitlines() if "LLVMVulkan:" in line]
    assert objects("harried").items() <= objects("cpu").items()
    assert len(errors) == len(objects("cpu")) - len(objects("harried"))
    assert all("device service" in line for line in errors)


@pytest.mark.parametrize("name", ["lua", pytest.param("rust", marks=pytest.mark.default_llvm)])
def test_every_round_of_lv_optimize_crosses_to_the_service(opt_line, name):
    line = (*opt_line[:2], "-passes=lv-optimize", "-S", corpus.module(name))
    served = run(*line, env=SERVED)
    assert traces(served.stderr)[0]["vulkan_calls"] > 1
    same = served.stdout == run(*line).stdout
    assert same


def store_calibration(folder, text):
    checksum = 0x811C9DC5
    for byte in text.encode():
        checksum = (checksum ^ byte) * 0x01000193 % 2**32
    (folder / "llvm-vulkan").mkdir(exist_ok=True)
    (folder / "llvm-vulkan" / "calibration").write_text(f"{text}checksum {checksum:08x}\n")


def test_calibrate_and_auto_count_the_service(services, command, opt_line, tmp_path, monkeypatch):
    (tmp_path / "mesa_shader_cache").symlink_to(corpus.folder().parent / "mesa_shader_cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    printed = run(command, "calibrate", "--up-to", "1024", env=COMMAND_SERVED).stdout
    assert "ms with the service" in printed
    assert "; with the service, " in printed
    assert services.all() == []

    def calls(service, **more):
        settings = {**SERVED, "LV_BACKEND": "auto", "LV_AUTO_ENABLE": "1", "LV_SERVICE": service, **more}
        (trace,) = traces(run(*opt_line, env=settings).stderr)
        return trace["cpu_calls"], trace.get("service")

    store_calibration(tmp_path, "llvm-vulkan calibration 1\nsoftware never llvmpipe\n")
    assert calls("1") == (1, None)
    store_calibration(tmp_path, "llvm-vulkan calibration 2\nsoftware never 1 llvmpipe\n")
    assert [calls("0"), calls("1")] == [(1, None), (0, 1)]
    assert calls("auto") == ((1, None) if IN_PID_NAMESPACE else (0, 1))
    assert calls("auto", XDG_RUNTIME_DIR="/dev/null/run") == (1, None)


@pytest.mark.long
@pytest.mark.default_llvm
def test_a_host_that_exports_a_static_llvm(llvm, plugin, root, tmp_path):
    query = ("--cflags", "--ldflags", "--link-static", "--libs", "passes", "irreader")
    flags = shlex.split(run(llvm.tool("llvm-config"), *query).stdout)
    flags += ["-l:libz.so.1", "-l:libzstd.so.1", "-lstdc++", "-lm", f"-I{root / 'crates/lv-plugin/include'}"]
    ours = (plugin.with_suffix(".a"), "-Wl,-u,lv_static_llvm", "-rdynamic")
    run("cc", "-pthread", SMALL.with_name("embedder.c"), *ours, *flags, "-o", tmp_path / "host")
    line = (tmp_path / "host", "once", "lv-pipeline", SMALL)
    assert "links LLVM statically" in run(*line, env={"LV_BACKEND": "vulkan"}).stderr
    served = run(*line, env={**SERVED, "PATH": str(plugin.parent)})
    assert served.stdout == run(*line).stdout
    assert traces(served.stderr)[0]["service"] == 1


@pytest.mark.long
def test_a_gpus_kernels_pass_lit_the_corpus_and_the_fuzzers(root):
    run(root / "scripts" / "test-gpu-variants")


@pytest.mark.long
def test_each_kernel_is_small_on_an_amd_card(root):
    rows = [line.split() for line in run(root / "scripts" / "registers").stdout.splitlines()]
    kernels = {row[0]: [int(figure) for figure in row[1:]] for row in rows[1:]}
    assert 0 < kernels["library/iota"][0] < kernels["solver/numbering_integer.wide"][0]
    registers, scalar_spills, vector_spills, code_bytes = kernels["worst"]
    assert registers <= 128 and scalar_spills == vector_spills == 0 and code_bytes <= 32 << 10
