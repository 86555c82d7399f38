"""`launch` beside the build's own compiler: CMake, Meson, Make, clangd and the compiler caches."""

import json
import shutil
from pathlib import Path

import pytest

from lvtools import generation
from lvtools.process import run

SHAPES = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.28)
project(shapes CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_executable(shapes shapes.cpp)
target_sources(shapes PRIVATE FILE_SET CXX_MODULES FILES area.cppm)
add_library(side STATIC side.cpp)
target_link_libraries(shapes side)
""",
    "area.cppm": "export module area;\nexport int area(int side) { return side * side + side * side; }\n",
    "side.cpp": "int side(int count) { return count + 3; }\n",
    "shapes.cpp": "import area;\nint side(int);\nint main(int n, char **) { return area(side(n)) != 32; }\n",
}
ONE_FILE_LEFT_OUT = """\
cmake_minimum_required(VERSION 3.28)
project(p C)
add_executable(p main.c other.c)
set_source_files_properties(other.c PROPERTIES COMPILE_DEFINITIONS LV_TIER=off)
"""


def modules(runs):
    return {Path(one["module"]).name for one in runs}


def editor_accepts(llvm, source):
    report = run(llvm.tool("clangd"), f"--check={source}", "--compile-commands-dir=build").stderr
    return "Compile command from CDB" in report and "0 errors" in report


@pytest.mark.default_llvm
def test_cmake_takes_the_launcher_in_an_existing_folder(write, llvm, traced):
    write(SHAPES)
    options = (f"-DCMAKE_CXX_COMPILER={llvm.tool('clang++')}", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON")
    run("cmake", "-GNinja", "-Bbuild", "-DCMAKE_BUILD_TYPE=Release", *options)
    run("ninja", "-Cbuild")
    plain = Path("build/compile_commands.json").read_text()
    assert not traced()
    launchers = [
        f"-DCMAKE_CXX_{step}_LAUNCHER=llvm-vulkan;--tier=auto;launch" for step in ("COMPILER", "LINKER")
    ]
    run("cmake", "-Bbuild", *launchers)
    run("ninja", "-Cbuild")
    seen = modules(traced())
    assert {"side.cpp", "shapes.cpp", "area.cppm"} <= seen and any("libside.a" in name for name in seen)
    run("build/shapes")
    assert Path("build/compile_commands.json").read_text() == plain and editor_accepts(llvm, "side.cpp")


@pytest.mark.default_llvm
def test_cmake_records_the_definition_where_other_tools_read_it(write, llvm, traced):
    write(SHAPES)
    scanner = f"-DCMAKE_CXX_COMPILER_CLANG_SCAN_DEPS={llvm.tool('clang-scan-deps')}"
    run("cmake", "-GNinja", "-Bbuild", scanner, env={"CXX": "llvm-vulkan-c++", "CXXFLAGS": "-DLV_TIER=fast"})
    traced()
    run("ninja", "-Cbuild")
    assert {"side.cpp", "shapes.cpp"} <= modules(one for one in traced() if one["work"])
    run("build/shapes")
    assert editor_accepts(llvm, "side.cpp")


@pytest.mark.default_llvm
def test_meson(write, program, llvm, traced):
    write({"meson.build": "project('p', 'c')\nexecutable('main', 'main.c')\n"})
    compiler = {"CC": f"llvm-vulkan launch {llvm.tool('clang')}"}
    run("meson", "setup", "build", "-Dc_args=-DLV_TIER=auto", env=compiler)
    traced()
    run("meson", "compile", "-Cbuild")
    assert any(one["changed"] for one in traced()) and run("build/main").stdout == "32\n"
    assert editor_accepts(llvm, program)
    run("meson", "configure", "build", "-Dc_args=-DLV_TIER=off")
    assert "Compiling C object" in run("meson", "compile", "-Cbuild").stdout and not traced()


def test_make_with_one_file_left_out(write, program, llvm, traced):
    makefile = "CFLAGS = -O2 -Wall -Werror\nmain: main.o other.o\nother.o: CFLAGS += -DLV_TIER=off\n"
    write({"Makefile": makefile, "other.c": "int other(int x) { return x + x; }\n"})
    assert run("make", f"CC=llvm-vulkan --tier auto launch {llvm.tool('clang')}").stderr == ""
    assert modules(traced()) == {"main.c"} and run("./main").stdout == "32\n"


def test_launch_gives_what_cc_gives_even_before_itself(lv, program, llvm, traced):
    expected = lv("--fast", "cc", "-S", program, "-o", "-").stdout, len(traced())
    for compiler in (llvm.tool("clang"), "llvm-vulkan-cc"):
        assert (lv("--fast", "launch", compiler, "-S", program, "-o", "-").stdout, len(traced())) == expected
    assert lv("launch", "--tier", "fast", llvm.tool("clang"), "-S", program, "-o", "-").stdout == expected[0]


@pytest.mark.flang
def test_launch_knows_flang(lv, write, llvm, traced):
    write({"sum.f90": "program p\nk = 3\nprint *, k * 15\nend\n"})
    lv("--tier=auto", "launch", llvm.tool("flang"), "-O2", "sum.f90")
    assert traced() and run("./a.out").stdout.split() == ["45"]


@pytest.mark.parametrize(
    ("words", "status", "parts"),
    [
        (["gcc"], 1, ["gcc is neither clang nor flang", "configure the build with clang", "--tier off"]),
        (["ccache", "gcc"], 1, ["gcc is neither"]),
        (["absent-cc"], 127, ["cannot find the compiler absent-cc"]),
        ([], 2, ["Usage: llvm-vulkan launch"]),
    ],
)
def test_what_cannot_load_a_plugin_is_refused(lv, program, words, status, parts):
    result = lv("--fast", "launch", *words, "-c", program, check=False)
    assert result.returncode == status and all(part in result.stderr for part in parts)
    assert not Path("main.o").exists()


def test_off_takes_any_compiler(lv, program):
    lv("--tier=off", "launch", "gcc", program)
    assert run("./a.out").stdout == "32\n"


def test_launch_needs_no_home_folder_without_a_cache(lv, program, llvm, traced):
    nowhere = {"XDG_DATA_HOME": str(program.resolve())}
    lv("--fast", "launch", llvm.tool("clang"), "-c", program, env=nowhere)
    assert traced()
    result = lv("--fast", "launch", "ccache", llvm.tool("clang"), "-c", program, env=nowhere, check=False)
    assert result.returncode == 1 and "XDG_DATA_HOME" in result.stderr


@pytest.mark.parametrize("route", ["behind us", "before us"])
@pytest.mark.parametrize("cache", ["ccache", "sccache"], indirect=True)
def test_a_cache_misses_only_when_the_output_may_change(program, own_copy, llvm, traced, cache, route):
    behind = [own_copy / "llvm-vulkan", "launch", cache, llvm.tool("clang")]
    compiler = behind if route == "behind us" else [cache, own_copy / "llvm-vulkan-cc"]
    objects = {}

    def compiles(tier, **settings):
        Path("main.o").unlink(missing_ok=True)
        result = run(
            *compiler, "-O2", "-Werror", "-c", program, "-o", "main.o", env={"LV_TIER": tier, **settings}
        )
        made = Path("main.o").read_bytes()
        assert result.stderr == "" and objects.setdefault(tier, made) == made
        return bool(traced())

    assert [compiles(tier) for tier in ("fast", "fast", "release", "auto", "fast")] == [1, 0, 1, 1, 0]
    assert not compiles("off") and objects["fast"] != objects["off"]
    assert not compiles("fast", LV_THREADS="1", LV_BACKEND="auto", LV_TRACE="1")
    assert compiles("fast", LV_CSE_BUCKET_LIMIT="63")
    with (own_copy / "libllvm_vulkan.so").open("ab") as plugin:
        plugin.write(b"\0")
    assert [compiles("fast"), compiles("fast")] == [True, False]
    if route == "behind us" and cache == "ccache":
        counts = dict(line.split() for line in run("ccache", "--print-stats").stdout.splitlines())
        assert (counts["direct_cache_hit"], counts["preprocessed_cache_hit"]) == ("4", "0")
    elif route == "behind us":
        report = json.loads(run("sccache", "--show-stats", "--stats-format=json").stdout)
        assert report["stats"]["cache_hits"]["counts"] == {"C/C++": 4}


@pytest.mark.parametrize("route", ["behind us", "before us"])
@pytest.mark.parametrize("cache", ["ccache", "sccache"], indirect=True)
def test_a_cache_never_serves_the_other_generators_object(program, llvm, traced, cache, route):
    behind = ["llvm-vulkan", "launch", cache, llvm.tool("clang")]
    compiler = behind if route == "behind us" else [cache, "llvm-vulkan-cc"]

    def compiled(generator):
        run(*compiler, "-O2", "-c", program, "-o", "main.o", env={"LV_GENERATOR": generator})
        return {one["pass"] for one in traced()}, Path("main.o").read_bytes()

    (_, theirs), (passes, ours) = compiled("llvm"), compiled("lv")
    assert passes and ("lv-generate" in passes) == generation.is_available()
    assert [compiled("llvm"), compiled("lv")] == [(set(), theirs), (set(), ours)]


@pytest.mark.parametrize("cache", ["ccache", "sccache"], indirect=True)
def test_cmake_with_a_cache_behind_the_launcher(write, program, llvm, traced, cache):
    write({"CMakeLists.txt": ONE_FILE_LEFT_OUT, "other.c": "int other(int x) { return x + x; }\n"})

    def compiles(tier):
        launcher = f"-DCMAKE_C_COMPILER_LAUNCHER=llvm-vulkan;--tier={tier};launch;{cache}"
        run("cmake", "-GNinja", "-Bbuild", launcher, env={"CC": str(llvm.tool("clang"))})
        assert "Building C object" in run("ninja", "-Cbuild").stdout and run("build/p").stdout == "32\n"
        return modules(traced())

    assert [compiles(tier) for tier in ("fast", "release", "fast")] == [{"main.c"}, {"main.c"}, set()]


def test_the_linkers_cache_misses_only_when_the_output_may_change(program, own_copy, llvm, traced):
    run(llvm.tool("clang"), "-O2", "-flto=thin", "-c", program)

    def optimizes(tier, **settings):
        link = (llvm.tool("clang"), "-flto=thin", "-Wl,--thinlto-cache-dir=cache", "main.o")
        assert run(own_copy / "llvm-vulkan", "--tier", tier, "launch", *link, env=settings).stderr == ""
        assert run("./a.out").stdout == "32\n"
        return bool(traced())

    assert [optimizes(tier) for tier in ("fast", "release", "fast")] == [True, True, False]
    assert [optimizes("fast", LV_THREADS="1"), optimizes("fast", LV_CONSERVATIVE="1")] == [False, True]
    assert optimizes("fast", LV_GENERATOR="llvm")
    with (own_copy / "libllvm_vulkan.so").open("ab") as plugin:
        plugin.write(b"\0")
    assert optimizes("fast")


@pytest.mark.parametrize("cache", ["ccache"], indirect=True)
def test_a_cache_that_poses_as_the_compiler(lv, program, here, llvm, traced, cache):
    Path("clang").symlink_to(shutil.which(cache))
    path = {"PATH": f"{llvm.bin}:{Path(shutil.which('llvm-vulkan')).parent}"}

    def compiles(tier):
        lv("--tier", tier, "launch", here / "clang", "-O2", "-c", program, env=path)
        return bool(traced())

    assert [compiles(tier) for tier in ("release", "release", "auto")] == [True, False, True]


@pytest.mark.parametrize("cache", ["ccache"], indirect=True)
def test_ccache_in_front_is_refused_where_it_would_mix_the_tiers(program, llvm, traced, cache):
    run(llvm.tool("clang"), "-E", program, "-o", "main.i")
    depend_mode = {"CCACHE_DEPEND": "1"}
    blind = [(["main.i"], {}), (["-xcpp-output", "main.i"], {}), (["-MD", program], depend_mode)]
    for words, settings in blind:
        for tier in ("fast", "off"):
            environment = {"LV_TIER": tier, **settings}
            result = run(cache, "llvm-vulkan-cc", "-c", *words, env=environment, check=False)
            assert result.returncode and "llvm-vulkan launch ccache" in result.stderr
        for tier in ("fast", "release"):
            run(
                "llvm-vulkan", "--tier", tier, "launch", cache, llvm.tool("clang"), "-c", *words, env=settings
            )
            assert traced()
    for tier, settings in (("fast", depend_mode), ("release", {"CCACHE_NOCPP2": "1"})):
        run(cache, "llvm-vulkan-cc", "-c", program, env={"LV_TIER": tier, **settings})
        assert traced()


@pytest.mark.parametrize("cache", ["ccache", "sccache"], indirect=True)
def test_a_cache_that_the_project_puts_before_the_launcher(write, program, llvm, traced, cache):
    rule = f"set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE {cache})\n"
    write({"CMakeLists.txt": ONE_FILE_LEFT_OUT + rule, "other.c": "int other(int x) { return x + x; }\n"})

    def compiles(tier, **settings):
        launcher = f"-DCMAKE_C_COMPILER_LAUNCHER=llvm-vulkan;--tier={tier};launch"
        run("cmake", "-GNinja", "-Bbuild", launcher, env={"CC": str(llvm.tool("clang"))})
        traced()
        assert "Building C object" in run("ninja", "-Cbuild", env=settings).stdout
        assert run("build/p").stdout == "32\n"
        return bool(traced())

    assert [compiles(tier) for tier in ("fast", "release", "fast")] == [True, True, False]
    if cache == "ccache":
        assert compiles("release", CCACHE_DISABLE="1")
