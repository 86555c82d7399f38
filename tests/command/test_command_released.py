"""The command lines that releases have documented, word for word, since users' scripts hold them."""

from pathlib import Path

import pytest

from lvtools.process import run

pytestmark = pytest.mark.default_llvm

IR = """\
@format = private constant [4 x i8] c"%d\\0A\\00"
declare i32 @printf(ptr, ...)
define i32 @main(i32 %count) {
  %a = mul i32 %count, 16
  %b = mul i32 %count, 16
  %sum = add i32 %a, %b
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}
"""
PROJECT = {
    "Makefile": "program: main.o other.o\n\t$(CXX) $^ -o $@\n",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p C CXX)\n"
    "add_executable(program main.c other.cpp)\n",
    "Cargo.toml": '[package]\nname = "program"\nversion = "1.0.0"\nedition = "2021"\n[workspace]\n',
    "src/main.rs": 'fn main() { println!("{}", 32 * std::env::args().count()); }',
    "other.cpp": "int other(int x) { return x * x + x * x; }\n",
    "in.ll": IR,
    "ir/in.ll": IR,
}

# Each line, and what then makes the program print its result.
LINES = {
    "make CC='llvm-vulkan --fast cc' CXX='llvm-vulkan --fast c++'": "./program",
    "CC='llvm-vulkan-cc --fast' CXX='llvm-vulkan-c++ --fast' cmake -B build": (
        "rm trace && make -C build >log && build/program"
    ),
    "llvm-vulkan --fast cargo build": "target/debug/program",
    "llvm-vulkan build ir/ -o program -- -lm": "./program",
    "LV_REPLACE=gvn,adce llvm-vulkan opt -passes=sroa,gvn,adce -S in.ll": "lli-22 printed",
    "opt-22 -load-pass-plugin build/llvm/LLVMVulkan.so -passes=lv-pipeline in.ll -S": "lli-22 printed",
    "LV_AUTO_INSERT=1 LV_TRACE=1 clang-22 -O2 -fpass-plugin=build/llvm/LLVMVulkan.so -c a.c": (
        "clang-22 a.o && ./a.out"
    ),
    'LV_TIER=fast clang-22 -fpass-plugin="$(llvm-vulkan plugin-path)" -O1 a.c': "./a.out",
}


@pytest.fixture(autouse=True)
def project(write, program, plugin):
    write({**PROJECT, "a.c": program.read_text()})
    Path("build/llvm").mkdir(parents=True)
    Path("build/llvm/LLVMVulkan.so").symlink_to(plugin)


@pytest.mark.parametrize("line", LINES)
def test_a_line_builds_through_our_passes(line, here, monkeypatch):
    monkeypatch.setenv("LV_TRACE_FILE", str(here / "trace"))
    Path("printed").write_text(run("sh", "-c", line).stdout)
    assert run("sh", "-c", LINES[line]).stdout == "32\n"
    assert "lv-trace" in Path("trace").read_text()


def test_the_line_that_sums_up_a_build():
    line = "LV_TRACE_FILE=$PWD/trace make CC='llvm-vulkan --fast cc' && llvm-vulkan stats trace"
    assert "main.c" in run("sh", "-c", line).stdout.partition("-o program")[2]
