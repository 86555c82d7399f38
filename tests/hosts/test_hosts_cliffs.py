"""The optimizations whose lack makes a program many times as slow, or keeps it from linking."""

import pytest
from hosting import PROGRAMS

from lvtools.process import run

FOLDING = PROGRAMS / "folding"

# A function, what its IR must have, and what it must not.
IN_BOTH_TIERS = {
    "constant table": (
        "int f(long i) { int table[40] = {5, 3, 8, 1, [30] = 2, 9, 4, 7, 6, 5, 4, 3, 2, 1};"
        " return table[i]; }",
        "@__const.f.table",
        "alloca",
    ),
    "fortified copy": (
        "#include <string.h>\nint f(char *p) { int word; memcpy(&word, p, 4); return word; }",
        "load i32",
        "call ",
    ),
    "library call on constants": (
        "double log(double); double f(double x) { return x * log(2.0); }",
        "fmul",
        "call ",
    ),
    "long logarithm of a constant": (
        "long double logl(long double); int f(void) { return logl(4294967296.0L) / logl(2.0L) + 0.5L; }",
        "ret i32 32",
        "call ",
    ),
}
IN_RELEASE = {
    "switch of constants": (
        "int f(int k) { switch (k) { case 0: return 7; case 1: return 2; case 2: return 40; "
        "case 3: return 9; } return 1; }",
        "@switch.table",
        "  switch ",
    ),
    "ranges of characters": (
        "int f(unsigned char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }",
        "icmp",
        " br ",
    ),
    "straight-line arithmetic": (
        "void f(float *restrict a, float *b) {"
        + "".join(f"a[{k}] = a[{k}] * b[{k}] + 1;" for k in range(4))
        + "}",
        "<4 x float>",
        "load float",
    ),
    "short loop beside a call": (
        "void g(int); void f(int *a) { for (int i = 0; i < 3; i++) if (a[i]) g(i); }",
        "@g(i32 noundef 2)",
        " phi ",
    ),
    "temporary of an unrolled loop": (
        "#include <stdlib.h>\nint f(int x) { int *t = malloc(12), s = 0;"
        " for (int i = 0; i < 3; i++) t[i] = x + i;"
        " for (int i = 0; i < 3; i++) s ^= t[i]; free(t); return s; }",
        "xor",
        "malloc",
    ),
}
CASES = [("fast", name) for name in IN_BOTH_TIERS] + [
    ("release", name) for name in IN_BOTH_TIERS | IN_RELEASE
]


@pytest.mark.parametrize(("tier", "name"), CASES)
def test_a_dear_miss_is_not_made(clang, tier, name):
    text, wanted, unwanted = (IN_BOTH_TIERS | IN_RELEASE)[name]
    flags = ("-O2", "-D_FORTIFY_SOURCE=2", "-S", "-emit-llvm", "-o", "-", "-x", "c", "-")
    module = run(*clang, *flags, stdin=text, env={"LV_TIER": tier}).stdout
    body = module.partition(" @f(")[2].partition("\n}")[0]
    assert wanted in body and unwanted not in body


@pytest.mark.parametrize(("tier", "flags"), [("fast", []), ("release", ["-DBEYOND_CONSTANTS"])])
def test_checks_by_a_missing_symbol_link(clang, tmp_path, tier, flags):
    run(*clang, "-O2", *flags, FOLDING / "checks.c", cwd=tmp_path, env={"LV_TIER": tier})
    assert run(tmp_path / "a.out").returncode == 0


@pytest.mark.default_llvm
def test_the_release_tier_knows_that_a_vectors_bytes_are_not_its_length(plugin):
    writes = "".join(f'out.extend_from_slice(b"{text}");' for text in ("[", "true", "]"))
    text = f"#[no_mangle] pub fn f(out: &mut &mut Vec<u8>) {{ {writes} }}"

    def loads(tier):
        flags = ("-O", "--crate-type=lib", "--emit=llvm-ir", f"-Zllvm-plugins={plugin}", "-o", "-", "-")
        module = run("rustc", *flags, stdin=text, env={"LV_TIER": tier, "RUSTC_BOOTSTRAP": "1"}).stdout
        return module.partition(" @f(")[2].partition("\n}")[0].count("load i64")

    assert 0 < loads("release") <= 9
