"""Make and CMake projects with one line changed, and ccache in front."""

from pathlib import Path

import pytest

from lvtools.process import run

MAKEFILE = """\
CFLAGS = -g -O0 -Wall -Werror
check: main
\ttest "$$(./main)" = 32
main: main.o
"""

CMAKE_PROJECT = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.20)
project(shapes C CXX)
add_library(area STATIC area.c)
add_executable(shapes shapes.cpp)
target_link_libraries(shapes area)
enable_testing()
add_test(NAME shapes COMMAND shapes)
""",
    "area.c": "int area(int side) { return side * side + side * side; }\n",
    "shapes.cpp": """\
extern "C" int area(int);
int main(int count, char **) {
  try { throw area(count + 3); } catch (int found) { return found != 32; }
}
""",
}


@pytest.mark.parametrize("compiler", ["llvm-vulkan --fast cc", "llvm-vulkan-cc --fast"])
def test_make(program, write, traced, compiler):
    write({"Makefile": MAKEFILE})
    assert run("make", f"CC={compiler}", "check").stderr == ""
    assert any(one["changed"] for one in traced())


@pytest.mark.parametrize(
    ("environment", "options"),
    [
        ({"LV_TIER": "fast"}, ["-DCMAKE_BUILD_TYPE=Debug"]),
        ({}, ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"]),
    ],
    ids=["fast", "lto-archive"],
)
def test_cmake_and_ninja(write, traced, environment, options):
    write(CMAKE_PROJECT)
    run("cmake", "-GNinja", "-Bbuild", *options, env={"CC": "llvm-vulkan-cc", "CXX": "llvm-vulkan-c++"})
    traced()
    run("cmake", "--build", "build", env=environment)
    modules = {one["module"] for one in traced()}
    assert {"area.c", "shapes.cpp"} <= {Path(module).name for module in modules}
    assert any("libarea.a" in module for module in modules) == (not environment)
    assert "100% tests passed" in run("ctest", "--test-dir", "build").stdout


@pytest.mark.parametrize("configuration", [{}, {"CCACHE_SLOPPINESS": "time_macros", "CCACHE_NOCPP2": "1"}])
def test_ccache_misses_when_the_plugin_or_a_setting_changes(program, here, own_copy, traced, configuration):
    def compiles(**settings):
        Path("main.o").unlink(missing_ok=True)
        environment = {"CCACHE_DIR": str(here / "cache"), **configuration, **settings}
        result = run("ccache", own_copy / "llvm-vulkan-cc", "-O1", "-MD", "-c", program, env=environment)
        assert result.stderr == "" and Path("main.o").exists()
        return bool(traced())

    assert [compiles(), compiles()] == [True, False]
    assert [compiles(LV_CONSERVATIVE="1"), compiles(LV_CONSERVATIVE="yes"), compiles()] == [
        True,
        False,
        False,
    ]
    assert compiles(LV_TIER="fast")
    with Path("bin/libllvm_vulkan.so").open("ab") as plugin:
        plugin.write(b"\0")
    assert [compiles(), compiles()] == [True, False]
