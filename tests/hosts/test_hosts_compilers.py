"""clang, clang++, flang and rustc build programs through the plugin that print what stock builds print."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hosting import C_PROGRAM, PROGRAMS, output_of

from lvtools import corpus
from lvtools.process import run

MODES = [{"LV_AUTO_INSERT": "1"}, {"LV_REPLACE": "1"}, {"LV_TIER": "fast"}, {"LV_TIER": "release"}]
each_mode = pytest.mark.parametrize("mode", MODES, ids=lambda mode: "=".join(*mode.items()))
each_mode_and_vulkan = pytest.mark.parametrize(
    ("mode", "backend"),
    [*((mode, "cpu") for mode in MODES), (MODES[0], "vulkan")],
    ids=lambda value: "=".join(*value.items()) if isinstance(value, dict) else value,
)
RUSTC = ("rustc", "--edition=2021", PROGRAMS / "words.rs")


@pytest.mark.parametrize(
    ("level", "backend"), [(f"-O{level}", "cpu") for level in "123sz"] + [("-O2", "vulkan")]
)
def test_clang(clang, trace, c_output, tmp_path, level):
    settings = trace.settings(LV_AUTO_INSERT="1")
    assert output_of(*clang, level, "-g", *C_PROGRAM, folder=tmp_path, env=settings) == c_output
    trace.assert_changed_on_backend()


@each_mode_and_vulkan
def test_clangxx_with_coroutines(llvm, plugin, trace, stock_output, tmp_path, mode):
    compiler = (llvm.tool("clang++"), "-std=c++20", "-O2", PROGRAMS / "generator.cpp")
    ours = output_of(*compiler, f"-fpass-plugin={plugin}", folder=tmp_path, env=trace.settings(**mode))
    assert ours == stock_output(*compiler)
    trace.assert_changed_on_backend()


@pytest.mark.flang
@each_mode_and_vulkan
def test_flang(llvm, plugin, trace, stock_output, tmp_path, mode):
    compiler = (llvm.tool("flang"), "-O2", PROGRAMS / "stencil.f90")
    ours = output_of(*compiler, f"-fpass-plugin={plugin}", folder=tmp_path, env=trace.settings(**mode))
    assert ours == stock_output(*compiler)
    trace.assert_changed_on_backend()


@pytest.mark.default_llvm
@pytest.mark.parametrize(
    ("flags", "mode"),
    [
        pytest.param(["-Copt-level=1", "-Ccodegen-units=16"], MODES[0], id="many-units"),
        pytest.param(["-Cpasses=lv-pipeline"], {}, id="passes"),
        pytest.param(["-Copt-level=1", "-g"], MODES[2], id="tier"),
        pytest.param(["-O", "-Ccodegen-units=4"], MODES[3], id="release"),
        pytest.param(["-O", "-Clto=fat"], MODES[3], id="release-fat-lto", marks=pytest.mark.long),
        pytest.param(["-O", "-Clto=thin"], {"LV_AUTO_INSERT": "lto"}, id="thin-lto", marks=pytest.mark.long),
        pytest.param(["-O", "-Clto=fat"], {"LV_AUTO_INSERT": "lto"}, id="fat-lto", marks=pytest.mark.long),
    ],
)
def test_rustc(plugin, trace, stock_output, tmp_path, flags, mode):
    settings = trace.settings(RUSTC_BOOTSTRAP="1", **mode)
    ours = output_of(*RUSTC, *flags, f"-Zllvm-plugins={plugin}", folder=tmp_path, env=settings)
    assert ours == stock_output(*RUSTC)
    trace.assert_changed_on_backend()


@pytest.mark.long
@pytest.mark.default_llvm
@pytest.mark.parametrize(
    ("mode", "backend"), [(MODES[0], "cpu"), (MODES[0], "vulkan"), (MODES[2], "cpu"), (MODES[3], "cpu")]
)
def test_regex_syntax_passes_its_own_tests(plugin, trace, tmp_path, mode):
    source = shutil.copytree(corpus.source("regex-syntax"), tmp_path / "regex-syntax")
    features = ["std", "unicode"]
    features += [f"unicode-{name}" for name in ("age", "bool", "case", "gencat", "perl", "script", "segment")]
    flags = ["--edition=2021", "--test", "--cap-lints=allow", "-Copt-level=1", f"-Zllvm-plugins={plugin}"]
    flags += [f'--cfg=feature="{feature}"' for feature in features]
    settings = trace.settings(RUSTC_BOOTSTRAP="1", **mode)
    printed = output_of("rustc", *flags, source / "src" / "lib.rs", folder=tmp_path, env=settings)
    assert printed.count(" ... ok") > 100
    assert "; 0 failed;" in printed
    trace.assert_changed_on_backend()


@each_mode
@pytest.mark.parametrize(
    ("sanitizer", "report"),
    [("address", "buffer-overflow"), ("signed-integer-overflow", "overflow"), ("local-bounds", "")],
)
def test_sanitizers_still_catch_faults(clang, cpu_trace, tmp_path, mode, sanitizer, report):
    flags = ("-O1", f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all")
    run(*clang, *flags, PROGRAMS / "faulty.c", "-o", tmp_path / "faulty", env=cpu_trace.settings(**mode))
    result = run(tmp_path / "faulty", check=False, env={"ASAN_OPTIONS": "symbolize=0"})
    assert result.returncode != 0
    assert report in result.stderr if report else result.returncode < 0
    assert cpu_trace.total("work") > 0


@each_mode
@pytest.mark.parametrize("flavor", ["-fprofile", "-fprofile-instr"])
def test_profile_guided_optimization(llvm, clang, c_output, tmp_path, mode, flavor):
    raw, profile = tmp_path / "raw", tmp_path / "profile"
    run(*clang, "-O2", f"{flavor}-generate", *C_PROGRAM, "-o", tmp_path / "counting", env=mode)
    assert run(tmp_path / "counting", env={"LLVM_PROFILE_FILE": str(raw)}).stdout == c_output
    run(llvm.tool("llvm-profdata"), "merge", raw, "-o", profile)
    assert "classify" in run(llvm.tool("llvm-profdata"), "show", "--all-functions", profile).stdout
    use = ("-O2", "-Werror", f"{flavor}-use={profile}")
    assert output_of(*clang, *use, *C_PROGRAM, folder=tmp_path, env=mode) == c_output


@each_mode
def test_coverage(clang, c_output, tmp_path, mode):
    assert output_of(*clang, "-O1", "--coverage", *C_PROGRAM, folder=tmp_path, env=mode) == c_output
    assert len(list(tmp_path.glob("*.gcda"))) == len(C_PROGRAM)


@pytest.mark.parametrize("target", ["aarch64-linux-gnu", "wasm32-unknown-unknown", "i686-pc-windows-msvc"])
def test_cross_targets(clang, cpu_trace, tmp_path, target):
    flags = (f"--target={target}", "-O2", "-fverify-intermediate-code", "-c", PROGRAMS / "mix.c")
    run(*clang, *flags, "-o", tmp_path / "mix.o", env=cpu_trace.settings(LV_AUTO_INSERT="1"))
    cpu_trace.assert_changed_on_backend()


def test_loading_alone_changes_nothing(llvm, clang, trace, tmp_path):
    flags = ("-O2", "-g", "-c", PROGRAMS / "driver.c", "-o")
    run(llvm.tool("clang"), *flags, tmp_path / "stock.o")
    run(*clang, *flags, tmp_path / "loaded.o", env=trace.settings())
    assert (tmp_path / "loaded.o").read_bytes() == (tmp_path / "stock.o").read_bytes()
    assert not trace.path.exists()


def test_sixteen_compilers_at_once(clang, trace, tmp_path):
    def compile_one(name, settings):
        run(*clang, "-O2", "-c", PROGRAMS / "mix.c", "-o", tmp_path / f"{name}.o", env=settings)
        return (tmp_path / f"{name}.o").read_bytes()

    expected = compile_one("alone", {"LV_AUTO_INSERT": "1"})
    with ThreadPoolExecutor(16) as pool:
        objects = list(pool.map(compile_one, range(16), [trace.settings(LV_AUTO_INSERT="1")] * 16))
    assert objects == [expected] * 16
    assert len(trace.runs()) == 16 * 3
    trace.assert_changed_on_backend()


@pytest.mark.default_llvm
def test_a_proof_that_nothing_panics_links_in_the_release_tier(plugin, tmp_path):
    rustc = (
        "rustc",
        "--edition=2021",
        "-O",
        f"-Zllvm-plugins={plugin}",
        PROGRAMS / "folding/cannot_panic.rs",
    )
    assert output_of(*rustc, folder=tmp_path, env={"RUSTC_BOOTSTRAP": "1", "LV_TIER": "release"}) == "258\n"
