"""`llvm-vulkan cargo` on a project with a dependency, a build script and a procedural macro."""

import os
import shutil
from pathlib import Path

import pytest

from lvtools.process import run

pytestmark = pytest.mark.default_llvm


def manifest(name, rest=""):
    return f'[package]\nname = "{name}"\nversion = "1.0.0"\nedition = "2021"\n{rest}'


NOT_BOOTSTRAPPED = 'assert!(option_env!("RUSTC_BOOTSTRAP").is_none());'

PROJECT = {
    "Cargo.toml": manifest(
        "app",
        '[dependencies]\nsums = { path = "../sums" }\nmacros = { path = "../macros" }\n'
        '[build-dependencies]\nbuilder = { path = "../builder" }\n[workspace]\n',
    ),
    ".cargo/config.toml": '[build]\nrustflags = ["--cfg", "from_config", "-Awarnings"]\n',
    "build.rs": f"""
fn main() {{
    {NOT_BOOTSTRAPPED}
    assert!(std::env::var_os("RUSTC_BOOTSTRAP").is_none());
    assert!(!builder::finds_nightly());
}}
""",
    "src/main.rs": """
fn main() {
    let count = std::env::args().count() as u8;
    println!("{} {} {}", sums::total(count), macros::seven!(), cfg!(from_config));
}
#[test]
fn adds() { assert_eq!(sums::total(4), 12); }
#[test]
#[should_panic(expected = "overflow")]
fn overflow_checks_stay_on() { sums::total(200); }
#[test]
fn assertions_stay_on() { assert!(cfg!(debug_assertions)); }
""",
    "../sums/Cargo.toml": manifest("sums"),
    "../sums/src/lib.rs": "#[inline(never)] pub fn total(n: u8) -> u8 { (0..n).map(|i| i + i).sum() }",
    "../macros/Cargo.toml": manifest("macros", "[lib]\nproc-macro = true\n"),
    "../macros/src/lib.rs": f"""
#[proc_macro]
pub fn seven(_: proc_macro::TokenStream) -> proc_macro::TokenStream {{
    {NOT_BOOTSTRAPPED}
    "7".parse().unwrap()
}}
""",
    "../builder/Cargo.toml": manifest("builder"),
    "../builder/src/lib.rs": f"""
/// Probes the compiler through the wrapper, as the build scripts of well-known crates do.
pub fn finds_nightly() -> bool {{
    {NOT_BOOTSTRAPPED}
    let variable = |name| std::env::var(name).unwrap();
    let probe = variable("OUT_DIR") + "/probe.rs";
    std::fs::write(&probe, "#![feature(never_type)]").unwrap();
    let mut words = std::env::var("RUSTC_WRAPPER").into_iter().chain([variable("RUSTC")]);
    let mut rustc = std::process::Command::new(words.next().unwrap());
    rustc.args(words).args(["--crate-name=probe", "--crate-type=lib", "--emit=link", "-Cdebuginfo=2"]);
    rustc.arg(&probe).arg("--out-dir").arg(variable("OUT_DIR")).output().unwrap().status.success()
}}
""",
}

SMALL = {"Cargo.toml": manifest("small", "[workspace]\n"), "src/main.rs": 'fn main() { println!("small"); }'}


def crates(runs):
    return {one["module"] for one in runs}


def test_a_project_builds_and_passes_its_tests(lv, write, traced):
    write(PROJECT)
    result = lv("--fast", "cargo", "run", "-v", env={"CARGO_INCREMENTAL": "0"})
    assert result.stdout == "0 7 true\n"
    runs = traced()
    assert any(one["changed"] for one in runs)
    assert {module.split(".")[0] for module in crates(runs)} >= {"app", "sums"}
    assert not any(name in module for module in crates(runs) for name in ("build", "macros"))
    assert "3 passed" in lv("--fast", "cargo", "test", env={"CARGO_INCREMENTAL": "0"}).stdout


def test_release_builds_keep_rustflags(lv, write, traced, backend):
    write(PROJECT)
    environment = {"RUSTFLAGS": "-Awarnings", "LV_BACKEND": backend}
    assert lv("cargo", "run", "--release", env=environment).stdout == "0 7 false\n"
    runs = traced()
    assert any(one[f"{backend}_calls"] for one in runs)
    assert not any(name in module for module in crates(runs) for name in ("build", "macros"))


def test_a_changed_plugin_or_setting_rebuilds(write, here, command, traced):
    write(SMALL)
    Path("bin").mkdir()
    for name in ("llvm-vulkan", "libllvm_vulkan.so"):
        shutil.copy(command.with_name(name), "bin")

    def rebuilds(*fast, **settings):
        assert run(here / "bin/llvm-vulkan", *fast, "cargo", "run", env=settings).stdout == "small\n"
        return bool(traced())

    run("cargo", "build")
    assert [rebuilds(), rebuilds()] == [True, False]
    assert [rebuilds("--fast"), rebuilds("--fast"), rebuilds(LV_CONSERVATIVE="1")] == [True, False, True]
    with Path("bin/libllvm_vulkan.so").open("ab") as plugin:
        plugin.write(b"\0")
    assert [rebuilds(), rebuilds()] == [True, False]
    assert "Compiling" not in run("cargo", "build").stderr, "the stock build's outputs are still there"


def test_builds_stay_incremental(lv, write, traced):
    modules = "".join(f'mod m{n} {{ #[inline(never)] pub fn f() {{ println!("{n}") }} }}\n' for n in range(4))
    source = modules + "fn main() { m0::f(); m1::f(); m2::f(); m3::f() }"
    write({**SMALL, "src/main.rs": source})
    lv("--fast", "cargo", "build", env={"CARGO_INCREMENTAL": "1"})
    everything = crates(traced())
    write({"src/main.rs": source.replace('"3"', '"9"')})
    assert lv("--fast", "cargo", "run", env={"CARGO_INCREMENTAL": "1"}).stdout.split() == ["0", "1", "2", "9"]
    assert 0 < len(crates(traced())) < len(everything)


def test_the_users_wrapper_runs_and_stable_stays_stable(lv, write, here):
    write({**SMALL, "logger": '#!/bin/sh\necho "$@" >>"$(dirname "$0")/log"\nexec "$@"\n'})
    Path("logger").chmod(0o755)
    lv("cargo", "build", env={"RUSTC_WRAPPER": str(here / "logger")})
    assert "-Zllvm-plugins=" in Path("log").read_text()
    write({"src/main.rs": "#![feature(never_type)]\nfn main() {}"})
    result = lv("cargo", "build", check=False)
    assert result.returncode == 101 and "never_type" in result.stderr


@pytest.mark.parametrize("subcommand", ["build", "check"])
def test_a_rustc_of_another_llvm_is_refused_when_it_matters(lv, write, here, llvm, subcommand):
    script = (
        '#!/bin/sh\n[ "$1" = -vV ] || exec rustc "$@"\nrustc -vV | sed "s/^LLVM.*/LLVM version: 17.0.6/"\n'
    )
    write({**SMALL, "old-rustc": script})
    Path("old-rustc").chmod(0o755)
    result = lv("cargo", subcommand, env={"RUSTC": str(here / "old-rustc")}, check=False)
    refused = "uses LLVM 17.0.6" in result.stderr and f"toolchain with LLVM {llvm.major}" in result.stderr
    assert (result.returncode != 0, refused) == (subcommand == "build",) * 2


def test_a_missing_cargo_is_named(command):
    result = run(command, "cargo", "build", env={"PATH": os.devnull}, check=False)
    assert result.returncode == 127 and "cannot find cargo" in result.stderr
