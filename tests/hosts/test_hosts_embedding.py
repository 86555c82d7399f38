"""The C API, from the shared and the static library: a JIT, a long-lived process, and failing devices."""

import itertools
import shlex
import sys

import pytest
from hosting import C_PROGRAM, PROGRAMS, REDUNDANT

from lvtools.process import run

ANY_SIZE_ON_VULKAN = {"LV_BACKEND": "auto", "LV_AUTO_ENABLE": "1", "LV_MIN_ITEMS": "0"}


@pytest.fixture(scope="session")
def build(llvm, plugin, root, tmp_path_factory):
    """Builds a C program against LLVM and our library, once."""
    folder = tmp_path_factory.mktemp("embedders")
    config = shlex.split(run(llvm.tool("llvm-config"), "--cflags", "--ldflags", "--libs").stdout)
    config += [f"-Wl,-rpath,{llvm.bin.parent / 'lib'}", f"-I{root / 'crates/lv-plugin/include'}"]
    libraries = {"shared": [plugin], "static": [plugin.with_suffix(".a"), "-lstdc++", "-lm"]}
    libraries["exporting"] = libraries["shadowing"] = libraries["shared"]

    def program(source, linkage="shared", *flags):
        path = folder / f"{source.stem}-{linkage}"
        if not path.exists():
            run("cc", "-pthread", *flags, source, *libraries[linkage], *config, "-o", path)
        return path

    return program


@pytest.fixture(scope="session")
def embedder(build):
    def invoke(mode, pipeline="lv-pipeline", **settings):
        return run(build(PROGRAMS / "embedder.c"), mode, pipeline, REDUNDANT, env=settings, timeout=300)

    return invoke


@pytest.fixture(scope="session")
def unchanged(embedder):
    return embedder("once", "no-op-module").stdout


@pytest.mark.parametrize(("linkage", "backend"), [("shared", "cpu"), ("static", "cpu"), ("static", "vulkan")])
def test_jit(llvm, root, build, trace, c_output, tmp_path, linkage):
    run(
        llvm.tool("clang"),
        "-O1",
        "-Xclang",
        "-disable-llvm-passes",
        "-emit-llvm",
        "-c",
        *C_PROGRAM,
        cwd=tmp_path,
    )
    jit = build(root / "examples" / "jit.c", linkage)
    result = run(jit, "function(sroa),lv-pipeline", *tmp_path.glob("*.bc"), env=trace.settings())
    assert result.stdout == c_output
    trace.assert_changed_on_backend()


def test_register_passes_takes_a_hosts_pass_builder(llvm, build, opt):
    forwarder = build(PROGRAMS / "forwarder.c", "shared", "-shared", "-fPIC")
    result = run(llvm.tool("opt"), f"-load-pass-plugin={forwarder}", "-passes=lv-pipeline", "-S", REDUNDANT)
    assert result.stdout == opt("lv-pipeline").stdout != opt("no-op-module").stdout


@pytest.mark.parametrize(
    ("pipeline", "settings", "named"),
    [
        ("lv-pipeline,nonsense", {}, "nonsense"),
        ("lv-gvn<speed=9>,instcombine", {}, "'speed'"),
        ("instcombine", {"LV_THREADS": "many"}, "LV_THREADS"),
        ("lv-pipeline,instcombine", {"LV_BACKEND": "vulkan", "LV_DEVICE_NAME": "abacus"}, "abacus"),
    ],
)
def test_errors_are_returned(embedder, unchanged, pipeline, settings, named):
    result = embedder("once", pipeline, **settings)
    assert result.stderr.startswith("returned: LLVMVulkan: ")
    assert named in result.stderr
    assert result.stdout == unchanged


def test_a_thousand_modules_keep_memory_flat(embedder, trace):
    result = embedder("many", **trace.settings())
    *rounds, verdict = result.stdout.splitlines()
    assert (verdict, result.stderr) == ("flat", ""), rounds
    assert len(trace.runs()) == 1000 * len(rounds) + 1
    trace.assert_changed_on_backend()


def test_a_small_leak_is_not_taken_for_a_warm_up(embedder):
    assert embedder("leak").stdout.endswith("growing\n")


def test_a_forked_child_can_use_the_cpu(embedder):
    assert embedder("fork").stdout == "child agrees\nparent agrees\n"


def test_a_forked_child_is_refused_its_parents_device(embedder):
    result = embedder("fork", LV_BACKEND="vulkan")
    assert result.stdout == "child differs\nparent agrees\n"
    assert "fork" in result.stderr


@pytest.mark.parametrize(
    "calls",
    [
        pytest.param((4**power for power in itertools.count()), id="some"),
        pytest.param(itertools.count(1), id="all", marks=pytest.mark.long),
    ],
)
def test_a_fault_at_any_vulkan_call(embedder, unchanged, calls):
    expected, refusals = embedder("once").stdout, {"lost": 0, "memory": 0}
    for call in calls:
        for fault in refusals:
            injected = {"LV_TEST_DEVICE": f"{fault}@{call}"}
            strict = embedder("once", LV_BACKEND="vulkan", **injected)
            if not strict.stderr:
                # Running out of memory can be cured by freeing idle buffers; a lost device cannot.
                assert strict.stdout == expected
                if fault == "lost":
                    assert all(refusals.values()), refusals
                    return
                continue
            refusals[fault] += 1
            assert strict.stderr.count("returned: LLVMVulkan: ") == 1, strict.stderr
            assert strict.stdout == unchanged
            lenient = embedder("once", **ANY_SIZE_ON_VULKAN, **injected)
            assert lenient.stderr.count("warning: LLVMVulkan: ") == 1, lenient.stderr
            assert lenient.stdout == expected


def test_the_library_loads_without_llvm(plugin):
    script = f"import ctypes; ctypes.CDLL({str(plugin)!r}).lv_register_passes(ctypes.c_void_p(8))"
    assert "RTLD_GLOBAL" in run(sys.executable, "-c", script).stderr


def test_a_pipeline_fails_without_llvm(plugin):
    script = f"""from ctypes import *
run = CDLL({str(plugin)!r}).lv_run_pipeline
run.restype = c_ssize_t
print(run(c_void_p(8), b"lv-pipeline"))"""
    result = run(sys.executable, "-c", script)
    assert result.stdout == "-1\n"
    assert "RTLD_GLOBAL" in result.stderr


def test_an_llvm_that_was_loaded_privately_gets_an_error_of_its_own(llvm, plugin):
    script = f"""from ctypes import *
message = CDLL({str(next((llvm.bin.parent / "lib").glob("libLLVM*.so")))!r}, RTLD_LOCAL).LLVMGetErrorMessage
run = CDLL({str(plugin)!r}).lv_run_pipeline
message.restype, run.restype = c_char_p, c_void_p
print(message(c_void_p(run(c_void_p(8), b"lv-pipeline"))))"""
    assert "RTLD_GLOBAL" in run(sys.executable, "-c", script).stdout


def test_unloading_with_a_device_open(llvm, plugin, trace):
    library = next((llvm.bin.parent / "lib").glob("libLLVM*.so"))
    run(sys.executable, PROGRAMS / "unloader.py", library, plugin, REDUNDANT, env=trace.settings())
    assert len(trace.runs()) == 2
    trace.assert_changed_on_backend()


@pytest.mark.long
@pytest.mark.default_llvm
def test_a_statically_linked_llvm(llvm, plugin, root, embedder, tmp_path):
    query = ("--cflags", "--ldflags", "--link-static", "--libs", "passes", "irreader")
    flags = shlex.split(run(llvm.tool("llvm-config"), *query).stdout)
    flags += ["-l:libz.so.1", "-l:libzstd.so.1", "-lstdc++", "-lm", f"-I{root / 'crates/lv-plugin/include'}"]
    ours = (plugin.with_suffix(".a"), "-Wl,-u,lv_static_llvm")
    run("cc", "-pthread", PROGRAMS / "embedder.c", *ours, *flags, "-o", tmp_path / "static")
    assert run(tmp_path / "static", "once", "lv-tier", REDUNDANT).stdout == embedder("once", "lv-tier").stdout


def test_a_host_that_exports_its_own_llvm_is_refused_mesas(build, unchanged):
    # The one symbol by which such a host is known stands in for a whole static LLVM.
    flags = ("-Wl,--defsym=_ZN4llvm2cl6Option11addArgumentEv=main", "-rdynamic")
    host = build(PROGRAMS / "embedder.c", "exporting", *flags)
    result = run(host, "once", "lv-pipeline<backend=vulkan>", REDUNDANT)
    assert f"{host} links LLVM statically" in result.stderr
    assert result.stdout == unchanged


def test_mesa_does_not_bind_to_the_llvm_symbols_that_a_host_exports(build, embedder):
    # As `opt` does with LLVM's inline functions. Only the driver calls this one.
    host = build(PROGRAMS / "embedder.c", "shadowing", "-Wl,--defsym=LLVMBuildRetVoid=main", "-rdynamic")
    settings = {"LV_SERVICE": "0", "MESA_SHADER_CACHE_DISABLE": "true"}
    result = run(host, "once", "lv-dce<backend=vulkan>", REDUNDANT, env=settings, timeout=300)
    assert result.stdout == embedder("once", "lv-dce").stdout
