"""Programs that our code generator made run rightly, alone and beside the code of other compilers."""

import re

import pytest
from generating import CODEGEN, MODES, assert_ok
from hosting import C_PROGRAM, PROGRAMS

from lvtools import generation
from lvtools.builds import Build
from lvtools.process import run

each_mode = pytest.mark.parametrize("flags", [flags.split() for flags in MODES.values()], ids=list(MODES))
FAST_TIER = {"LV_TIER": "fast", "LV_GENERATOR": ""}


@each_mode
@pytest.mark.parametrize("name", ["jumps", "tail_calls", "varargs", "allocas", "gotos", "stepping"])
def test_c(ours, name, flags):
    # With AVX, LLVM's optimizer may keep a struct in a wide vector.
    assert_ok(ours.build(*flags, CODEGEN / f"{name}.c", least=0.9 if "-march=native" in flags else 1))


@pytest.mark.parametrize("name", ["jumps", "tail_calls", "varargs", "allocas", "gotos", "scopes"])
def test_the_fast_tier_uses_it_unasked(ours, name):
    assert_ok(ours.build("-O1", CODEGEN / f"{name}.c", **FAST_TIER))


@pytest.mark.parametrize("features", ["-msse4.1", "-mavx"])
def test_sse_intrinsics(ours, llvm, stock_output, features):
    line = ("-O1", "-w", features, CODEGEN / "sse.c")
    assert run(ours.build(*line, **FAST_TIER)).stdout == stock_output(llvm.tool("clang"), *line)


@pytest.mark.default_llvm
def test_the_fast_tier_probes_a_rust_hash_table_with_whole_vectors(ours, plugin):
    text = "pub fn has(set: &std::collections::HashSet<u32>) -> bool { set.contains(&3) }"
    rustc = ("rustc", "--crate-type=lib", "-Copt-level=1", "--emit=asm", f"-Zllvm-plugins={plugin}")
    ours.host(*rustc, ours.source(text, "set.rs"), RUSTC_BOOTSTRAP="1", **FAST_TIER)
    code = (ours.folder / "set.s").read_text()
    assert "pmovmskb" in code and "pextrw" not in code


AVX_IN_A_HELPER = """
use std::arch::x86_64::*;
unsafe fn step(a: &mut [__m256i; 2]) { a[0] = _mm256_xor_si256(_mm256_add_epi64(a[0], a[1]), a[0]) }
#[target_feature(enable = "avx2")]
pub unsafe fn twice(a: &mut [__m256i; 2]) { step(a); step(a) }
"""


@pytest.mark.default_llvm
def test_the_fast_tier_inlines_rusts_intrinsics_through_a_helper(ours, plugin):
    rustc = ("rustc", "--crate-type=lib", "-Copt-level=1", "--emit=asm", f"-Zllvm-plugins={plugin}")
    ours.host(*rustc, ours.source(AVX_IN_A_HELPER, "wide.rs"), least=0, RUSTC_BOOTSTRAP="1", **FAST_TIER)
    code = (ours.folder / "wide.s").read_text()
    assert "vpaddq" in code and "_mm256" not in code


def test_one_value_fills_a_vector_at_once(ours):
    source = ours.source("#include <emmintrin.h>\n__m128i f(char c) { return _mm_set1_epi8(c); }")
    assert "pinsrw" not in ours.assembly("-O1", source, **FAST_TIER)


def test_a_tier_leaves_llvm_what_would_go_lane_by_lane(ours):
    source = ours.source("typedef char V __attribute__((vector_size(16))); V f(V a, V b) { return a * b; }")
    assert "pextrw" not in ours.assembly("-O1", source, least=0, **FAST_TIER)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_inline_assembly(ours, level):
    said = ours.clang(level, CODEGEN / "assembly.c", "-o", "program", least=0.1).stderr
    assert_ok(ours.folder / "program")
    assert not [remark for remark in generation.remarks(said) if "simple_" in remark]


@pytest.mark.parametrize(
    ("peer", "own_half", "flags"),
    [("g++", half, mode) for half in ("-DLIBRARY", "-ULIBRARY") for mode in ("O0", "O2", "hardened")]
    + [("clang++", "-ULIBRARY", "static")],
)
def test_exceptions_and_backtraces_pass_through_mixed_frames(ours, llvm, tmp_path, peer, own_half, flags):
    source, other_half = CODEGEN / "unwinding.cpp", "-ULIBRARY" if own_half == "-DLIBRARY" else "-DLIBRARY"
    run(
        peer if peer == "g++" else llvm.tool(peer), "-O1", other_half, "-c", source, "-o", tmp_path / "peer.o"
    )
    assert_ok(ours.build(*MODES[flags].split(), own_half, source, "peer.o", "-rdynamic"))


def test_a_landing_pad_sees_a_loops_step(ours):
    source = CODEGEN / "stepping_past_a_throw.ll"
    assert_ok(ours.build("-O2", *generation.NO_OPTIMIZER, source, "-lstdc++"))


@pytest.mark.default_llvm
@pytest.mark.parametrize("flags", ["-Copt-level=0 -g", "-Copt-level=2"])
def test_rust_unwinds(ours, plugin, flags):
    rustc = ("rustc", "--edition=2021", *flags.split(), f"-Zllvm-plugins={plugin}")
    ours.host(*rustc, CODEGEN / "unwinding.rs", "-o", "program", least=0.9, RUSTC_BOOTSTRAP="1")
    assert_ok(ours.folder / "program")


@pytest.mark.flang
@pytest.mark.parametrize("settings", [{}, FAST_TIER], ids=["plain", "fast"])
def test_fortran(ours, llvm, plugin, stock_output, settings):
    flang = (llvm.tool("flang"), "-O1", PROGRAMS / "stencil.f90")
    ours.host(*flang, f"-fpass-plugin={plugin}", "-o", "program", least=0.9, **settings)
    assert run(ours.folder / "program").stdout == stock_output(*flang)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(
    ("library", "program"),
    [
        ("-fPIC -shared", "-fPIC"),
        ("-fPIC -shared -fno-plt", "-fPIE"),
        ("-fPIC -shared -ftls-model=initial-exec", "-fno-pic -no-pie"),
        ("-fPIC -c -ftls-model=local-dynamic", "-fPIC"),
        ("-fPIE -c -ftls-model=local-exec", "-fPIE -ftls-model=local-exec"),
        ("-fno-pic -c", "-fno-pic -static"),
    ],
)
def test_thread_locals(ours, tmp_path, level, library, program):
    source = CODEGEN / "thread_locals.c"
    ours.clang(level, *library.split(), "-DLIBRARY", source, "-o", tmp_path / "library")
    assert_ok(ours.build(level, *program.split(), source, tmp_path / "library", "-pthread"))


@each_mode
@pytest.mark.parametrize("library", ["-c", "-shared"])
def test_weak_symbols_and_comdats(ours, tmp_path, flags, library):
    source = CODEGEN / "symbols.cpp"
    ours.clang(flags[0], "-fPIC", library, "-DLIBRARY", source, "-o", tmp_path / "library")
    assert_ok(ours.build(*flags, source, tmp_path / "library"))


def test_safe_folding_spares_functions_whose_address_is_taken(ours):
    flags = ("-O2", "-ffunction-sections", CODEGEN / "symbols.cpp")
    ours.clang(*flags, "-DLIBRARY", "-c", "-o", "library.o")
    assert_ok(program := ours.build(*flags, "library.o", "-Wl,--icf=safe"))
    places = re.findall(r"^(\w+) t \w*called_(?:one|two)", run("nm", program).stdout, re.MULTILINE)
    assert len(places) == 2 and places[0] == places[1]


@pytest.mark.parametrize("kind", ["thin", "full"])
def test_link_time_optimization(ours, plugin, kind):
    flags = ("-O2", f"-flto={kind}", CODEGEN / "unwinding.cpp")
    ours.clang(*flags, "-DLIBRARY", "-c", "-o", "library.o", least=0)
    assert ours.share().work == 0
    assert_ok(ours.build(*flags, "library.o", "-rdynamic", f"-Wl,--load-pass-plugin={plugin}", least=0.9))


@pytest.mark.parametrize("name", ["gotos.c", "tail_calls.c", "allocas.c"])
@pytest.mark.parametrize("assembler", ["-fintegrated-as", "-fno-integrated-as"])
def test_its_assembly_text_can_be_assembled(ours, llvm, tmp_path, name, assembler):
    text = ours.source(ours.assembly("-O2", "-gdwarf-4", assembler, CODEGEN / name), "text.s")
    run(llvm.tool("clang"), assembler, text, "-o", tmp_path / "program")
    assert_ok(tmp_path / "program")


@pytest.mark.default_llvm
def test_llc(ours, llvm, plugin, tmp_path):
    run(llvm.tool("clang"), "-O1", "-emit-llvm", "-c", CODEGEN / "varargs.c", "-o", tmp_path / "module.bc")
    ours.host(llvm.tool("llc"), f"-load-pass-plugin={plugin}", "-relocation-model=pic", "module.bc")
    run(llvm.tool("clang"), "module.s", "-o", "program", cwd=tmp_path)
    assert_ok(tmp_path / "program")


@pytest.mark.parametrize("sanitizer", ["address", "undefined", "thread", "memory"])
def test_a_sanitizer_finds_no_fault_in_a_sound_program(ours, c_output, sanitizer):
    flags = ("-O1", f"-fsanitize={sanitizer}", "-fno-sanitize=function", "-fno-sanitize-recover=all")
    assert (
        run(ours.build(*flags, *C_PROGRAM, least=0.5), env={"ASAN_OPTIONS": "detect_leaks=0"}).stdout
        == c_output
    )


@pytest.mark.parametrize(
    ("sanitizer", "report"), [("address", "buffer-overflow"), ("bounds", "out of bounds")]
)
def test_a_sanitizer_finds_a_fault_at_its_line(ours, llvm, sanitizer, report):
    source = ours.source("int main(int n, char **words) {\n  volatile int a[4] = {0};\n  return a[n + 3];\n}")
    program = ours.build("-O1", "-g", f"-fsanitize={sanitizer}", source, least=0.5)
    said = run(program, check=False, env={"ASAN_SYMBOLIZER_PATH": str(llvm.tool("llvm-symbolizer"))}).stderr
    assert report in said and "source.c:3" in said


COUNTED = """int puts(const char *);
volatile int sink;
int main(void) {
  for (int k = 0; k < 1000; k++)
    if (k % 8 == sink)
      sink = 0;
  puts("ok");
}
"""


def test_coverage_counts_each_line(ours, llvm, tmp_path):
    assert_ok(ours.build("-O1", "--coverage", ours.source(COUNTED), least=0.5), cwd=tmp_path)
    listing = run(llvm.tool("llvm-cov"), "gcov", "-t", *tmp_path.glob("*.gcda"), cwd=tmp_path).stdout
    assert re.search(r" 125: +6:", listing)


def test_a_profile_is_taken_and_used(ours, llvm, tmp_path):
    source, profdata = ours.source(COUNTED), llvm.tool("llvm-profdata")
    assert_ok(ours.build("-O2", "-fprofile-instr-generate", source), cwd=tmp_path)
    run(profdata, "merge", "default.profraw", "-o", "merged", cwd=tmp_path)
    assert "[1000, 125]" in run(profdata, "show", "--all-functions", "--counts", tmp_path / "merged").stdout
    assert_ok(ours.build("-O2", "-fprofile-instr-use=merged", source))


def test_variables_that_never_live_together_share_a_slot(ours):
    assert_ok(ours.build("-O2", CODEGEN / "scopes.c"))


def test_variables_that_live_together_do_not(ours):
    program = ours.build("-O2", *generation.NO_OPTIMIZER, PROGRAMS / "fast/lifetimes.ll")
    assert run(program).stdout == "5\n"


@pytest.mark.default_llvm
def test_the_buffers_of_inlined_rust_helpers_share_a_slot(ours, tmp_path):
    manifest = 'package = { name = "scopes", edition = "2021" }\n[[bin]]\nname = "scopes"\n'
    ours.source(f'{manifest}path = "{CODEGEN}/scopes.rs"\n[workspace]\n', "Cargo.toml")
    cargo = Build("fast").cargo("build", "--offline", "--target-dir=target")
    ours.host(*cargo, least=0.9, LV_GENERATOR="", CARGO_INCREMENTAL="0", XDG_DATA_HOME=str(tmp_path / "data"))
    assert_ok(tmp_path / "target/debug/scopes")


def test_a_recursion_that_fits_the_stack_at_o0_fits_in_the_fast_tier(ours):
    program = ours.build("-O1", CODEGEN / "virtual_recursion.cpp", **FAST_TIER)
    assert_ok("prlimit", "--core=0", f"--stack={8 << 20}", program)


@pytest.mark.parametrize("settings", [{}, FAST_TIER], ids=["plain", "fast"])
def test_a_c_librarys_own_memcpy_does_not_call_itself(ours, settings):
    assert_ok(ours.build("-O2", "-ffreestanding", CODEGEN / "own_memcpy.c", **settings))
