"""Full LTO, ThinLTO and distributed ThinLTO, with the plugin loaded at link time only."""

import pytest
from hosting import C_PROGRAM, PROGRAMS, assert_one_error, output_of

from lvtools.process import run


@pytest.fixture
def link(llvm):
    return (llvm.tool("clang"), f"--ld-path={llvm.tool('ld.lld')}", "-fuse-ld=lld", "-O2")


def bitcode(llvm, folder, kind):
    """The program's objects, left unoptimized so that the link has work to do."""
    objects = [source.with_suffix(".o").name for source in C_PROGRAM]
    run(
        llvm.tool("clang"),
        "-O1",
        "-emit-llvm",
        "-Xclang",
        "-disable-llvm-passes",
        "-c",
        *C_PROGRAM,
        cwd=folder,
    )
    for name in objects:
        summary = ["-thinlto-bc"] if kind == "thin" else []
        run(llvm.tool("opt"), "-passes=sroa", *summary, name.replace(".o", ".bc"), "-o", name, cwd=folder)
    return objects


@pytest.mark.parametrize("kind", ["full", "thin"])
@pytest.mark.parametrize(
    "mode",
    [{"LV_AUTO_INSERT": "lto"}, {"LV_TIER": "fast"}, {"LV_TIER": "release"}],
    ids=["insert", "fast", "release"],
)
def test_lld(llvm, plugin, link, trace, c_output, tmp_path, kind, mode):
    command = (*link, f"-Wl,--load-pass-plugin={plugin}", *bitcode(llvm, tmp_path, kind))
    assert output_of(*command, folder=tmp_path, env=trace.settings(**mode)) == c_output
    trace.assert_changed_on_backend()
    assert len({entry["module"] for entry in trace.runs()}) == {"full": 1, "thin": len(C_PROGRAM)}[kind]


@pytest.mark.parametrize("kind", ["full", "thin"])
@pytest.mark.parametrize("tier", ["fast", "release"])
def test_tier_at_compile_and_link_time_lowers_coroutines(
    llvm, plugin, link, stock_output, tmp_path, kind, tier
):
    program = ("--driver-mode=g++", "-std=c++20", PROGRAMS / "generator.cpp")
    loaded = (f"-flto={kind}", f"-fpass-plugin={plugin}", f"-Wl,--load-pass-plugin={plugin}")
    ours = output_of(*link, *program, *loaded, folder=tmp_path, env={"LV_TIER": tier})
    assert ours == stock_output(*link, *program)


def test_distributed_thinlto_agrees_with_in_process(llvm, plugin, link, trace, c_output, tmp_path):
    objects, settings = bitcode(llvm, tmp_path, "thin"), trace.settings(LV_AUTO_INSERT="lto")

    def take_runs():
        trace.assert_changed_on_backend()
        runs = sorted((entry["work"], entry["changed"]) for entry in trace.runs())
        trace.path.unlink()
        return runs

    in_process = (*link, f"-Wl,--load-pass-plugin={plugin}", *objects)
    assert output_of(*in_process, folder=tmp_path, env=settings) == c_output
    expected = take_runs()

    run(*link, "-Wl,--thinlto-index-only", *objects, cwd=tmp_path)
    for name in objects:
        # Before LLVM 23, clang ignores -fpass-plugin beside -fthinlto-index, so it only imports here.
        importing = (
            "-O0",
            "-x",
            "ir",
            name,
            f"-fthinlto-index={name}.thinlto.bc",
            "-Xclang",
            "-save-temps=obj",
        )
        run(llvm.tool("clang"), *importing, "-c", "-o", f"scratch-{name}", cwd=tmp_path)
        (imported,) = tmp_path.glob(f"scratch-{name}.*import.bc")
        optimizing = (f"-load-pass-plugin={plugin}", "-passes=thinlto<O2>", imported, "-o", "optimized.bc")
        run(llvm.tool("opt"), *optimizing, env=settings, cwd=tmp_path)
        generating = ("-O2", "-Xclang", "-disable-llvm-passes", "-c", "optimized.bc", "-o", f"native-{name}")
        run(llvm.tool("clang"), *generating, cwd=tmp_path)
    assert output_of(*link, *(f"native-{name}" for name in objects), folder=tmp_path) == c_output
    assert take_runs() == expected


@pytest.mark.parametrize("kind", ["full", "thin"])
def test_a_failed_link_says_so_once(llvm, plugin, link, tmp_path, kind):
    command = (*link, f"-Wl,--load-pass-plugin={plugin}", *bitcode(llvm, tmp_path, kind), "-o", "program")
    assert_one_error(run(*command, env={"LV_BACKEND": "cuda"}, cwd=tmp_path, check=False), "LV_BACKEND")
    assert not (tmp_path / "program").exists()
