"""`llvm-vulkan cargo` and `llvm-vulkan-rustc`, with dependencies, build scripts and macros."""

import json
import os
import re
from pathlib import Path

import pytest

from lvtools import generation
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
MIXED = {
    "Cargo.toml": manifest("mixed", '[build-dependencies]\ncc = "1"\n[workspace]\n'),
    "build.rs": """
fn main() {
    assert_eq!(std::env::var("A-NAME").unwrap(), "kept");
    cc::Build::new().file("area.c").compile("area")
}
""",
    "area.c": "int area(int side) { return side * side + side * side; }",
    "src/main.rs": 'extern "C" { fn area(x: i32) -> i32; }\nfn main() { print!("{}", unsafe { area(4) }) }',
}
LOGGER = '#!/bin/sh\necho "$@" >>"$(dirname "$0")/log"\nexec "$@"\n'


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


def test_a_changed_plugin_or_setting_rebuilds(write, own_copy, traced):
    write(SMALL)

    def rebuilds(*fast, **settings):
        assert run(own_copy / "llvm-vulkan", *fast, "cargo", "run", env=settings).stdout == "small\n"
        return bool(traced())

    run("cargo", "build")
    assert [rebuilds(), rebuilds(LV_THREADS="1", LV_BACKEND="auto")] == [True, False]
    assert [rebuilds("--fast"), rebuilds("--fast"), rebuilds(LV_CONSERVATIVE="1")] == [True, False, True]
    with Path("bin/libllvm_vulkan.so").open("ab") as plugin:
        plugin.write(b"\0")
    assert [rebuilds(), rebuilds()] == [True, False]
    assert "Compiling" not in run("cargo", "build").stderr, "the stock build's outputs are still there"


@pytest.mark.parametrize("cargo", [["llvm-vulkan", "cargo"], ["cargo"]], ids=["ours", "plain"])
def test_another_generator_rebuilds(write, traced, cargo):
    write(SMALL)
    wrapper = {"RUSTC_WRAPPER": "llvm-vulkan-rustc"} if cargo == ["cargo"] else {}

    def passes(**settings):
        assert run(*cargo, "run", env=wrapper | settings).stdout == "small\n"
        return {one["pass"] for one in traced()}

    assert ("lv-generate" in passes()) == generation.is_available()
    assert "lv-generate" not in (rebuilt := passes(LV_GENERATOR="llvm")) and rebuilt
    assert not passes(LV_GENERATOR="llvm")


def test_plain_cargo_with_the_wrapper_in_its_configuration(write, own_copy, traced):
    write(SMALL)
    run("cargo", "build")

    def rebuilds(tier, **settings):
        wrapper = '[build]\nrustc-wrapper = "bin/llvm-vulkan-rustc"\n'
        write({".cargo/config.toml": f'{wrapper}[env]\nLV_TIER = "{tier}"\n'})
        result = run("cargo", "run", env=settings)
        compiled = "Compiling" in result.stderr
        assert result.stdout == "small\n" and bool(traced()) == (compiled and tier != "off")
        return compiled

    assert [rebuilds(tier) for tier in ("fast", "fast", "release", "off", "off", "auto")] == [
        1,
        0,
        1,
        1,
        0,
        1,
    ]
    assert not rebuilds("auto", LV_THREADS="1", LV_BACKEND="auto", LV_TRACE="1")
    assert [rebuilds("auto", LV_ONLY="a\\b c") for _ in range(2)] == [True, False]
    with (own_copy / "libllvm_vulkan.so").open("ab") as plugin:
        plugin.write(b"\0")
    assert [rebuilds("auto", LV_ONLY="a\\b c") for _ in range(2)] == [True, False]
    Path(".cargo/config.toml").unlink()
    assert "Compiling" not in run("cargo", "build").stderr, "the stock build's outputs are still there"


def test_auto_gives_each_crate_the_tier_of_its_level(lv, write, here, traced):
    dependencies = "".join(f'{name} = {{ path = "../{name}" }}\n' for name in ("hot", "tiny"))
    profiles = '[profile.dev.package]\nhot.opt-level = 3\ntiny.opt-level = "z"\n[workspace]\n'
    write({**SMALL, "Cargo.toml": manifest("small", f"[dependencies]\n{dependencies}{profiles}")})
    for name in ("hot", "tiny"):
        write(
            {f"../{name}/Cargo.toml": manifest(name), f"../{name}/src/lib.rs": PROJECT["../sums/src/lib.rs"]}
        )
    write({"logger": LOGGER, ".cargo/config.toml": '[build]\nrustc-wrapper = "./logger"\n'})
    Path("logger").chmod(0o755)
    lv("--tier=auto", "cargo", "build", env={"CARGO_INCREMENTAL": "0"})
    calls = [line for line in Path("log").read_text().splitlines() if "opt-level=" in line]
    levels = {call.split()[2]: call.rpartition("opt-level=")[2][0] for call in calls}
    assert levels == {"small": "1", "hot": "3", "tiny": "z"}, "the configured wrapper ran, behind ours"
    assert {module.split(".")[0] for module in crates(traced())} & set(levels) == {"small", "hot"}


def test_c_from_the_cc_crate_gets_the_tier_when_clang_compiles_it(write, llvm, traced):
    write({**MIXED, ".cargo/config.toml": '[build]\nrustc-wrapper = "llvm-vulkan-rustc"\n'})

    def passes_see_c(compiler, tier):
        environment = {"CC": str(compiler), "LV_TIER": tier, "A-NAME": "kept"}
        assert run("cargo", "run", "--offline", env=environment).stdout == "32"
        return "area.c" in crates(traced())

    clang = llvm.tool("clang")
    assert [passes_see_c(clang, tier) for tier in ("off", "fast", "fast", "release")] == [0, 1, 0, 1]
    assert not passes_see_c("gcc", "release")


@pytest.mark.parametrize("cache", ["sccache"], indirect=True)
def test_sccache_behind_us_never_serves_another_tier(lv, write, traced, cache):
    write({"Cargo.toml": manifest("sums", "[workspace]\n"), "src/lib.rs": PROJECT["../sums/src/lib.rs"]})
    write({".cargo/config.toml": f'build.rustc-wrapper = "{cache}"\n'})

    def compiles(tier):
        run("cargo", "clean")
        lv("--tier", tier, "cargo", "build", "--release")
        return bool(traced())

    assert [compiles(tier) for tier in ("fast", "release", "fast")] == [True, True, False]


def test_a_cache_may_drop_the_preloaded_library(lv, write, script, traced):
    """Recent versions of sccache do."""
    write(SMALL)
    wrapper = {"RUSTC_WRAPPER": str(script("sccache", 'unset LD_PRELOAD\nexec "$@"'))}
    assert lv("--fast", "cargo", "run", env=wrapper).stdout == "small\n" and traced()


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
    write({**SMALL, "logger": LOGGER})
    Path("logger").chmod(0o755)
    lv("cargo", "build", env={"RUSTC_WRAPPER": str(here / "logger")})
    assert "-Zllvm-plugins=" in Path("log").read_text()
    write({"src/main.rs": "#![feature(never_type)]\nfn main() {}"})
    result = lv("cargo", "build", check=False)
    assert result.returncode == 101 and "never_type" in result.stderr


@pytest.fixture
def newer_rustc(script):
    posing = '[ "$1" = -vV ] || exec rustc "$@"\nrustc -vV | sed "s/^LLVM.*/LLVM version: 99.0.6/"'
    return {"RUSTC": str(script("newer-rustc", posing))}


@pytest.mark.parametrize("subcommand", ["build", "check"])
def test_a_rustc_of_another_llvm_is_refused_when_it_matters(lv, write, newer_rustc, llvm, subcommand):
    write(SMALL)
    result = lv("--fast", "cargo", subcommand, env=newer_rustc, check=False)
    refused = "uses LLVM 99.0.6" in result.stderr and f"toolchain with LLVM {llvm.major}" in result.stderr
    assert (result.returncode != 0, refused) == (subcommand == "build",) * 2


def test_under_auto_it_builds_plainly_until_a_plugin_is_added(write, newer_rustc, traced):
    dependency = '[dependencies]\nsums = { path = "../sums" }\n[workspace]\n'
    write({**WITH_A_DEPENDENCY, "Cargo.toml": manifest("app", dependency)})
    write({".cargo/config.toml": 'build.rustc-wrapper = "llvm-vulkan-rustc"\n'})
    result = run("cargo", "run", env=newer_rustc)
    assert result.stdout == "12" and result.stderr.count("uses LLVM 99.0.6") == 1 and not traced()
    assert run("cargo", "build", "--quiet", env=newer_rustc).stderr == ""
    assert "Compiling" not in run("cargo", "build", env=newer_rustc).stderr
    [written_by_add_llvm] = Path(os.environ["XDG_DATA_HOME"]).glob("llvm-vulkan/added/*/additions")
    written_by_add_llvm.touch()
    assert "Compiling" in run("cargo", "build", env=newer_rustc).stderr


COMPILES_C = r"""
fn main() {
    let steps = r#""${CC:-cc}" -c area.c -o "$OUT_DIR/area.o" && cd "$OUT_DIR" && ar r libarea.a area.o"#;
    assert!(std::process::Command::new("sh").args(["-c", steps]).status().unwrap().success());
    println!("cargo:rustc-link-lib=static=area");
    println!("cargo:rustc-link-search=native={}", std::env::var("OUT_DIR").unwrap());
}
"""


def test_c_that_stays_with_gcc_is_pointed_out_once(lv, write, llvm, monkeypatch):
    write({**MIXED, "Cargo.toml": manifest("mixed", "[workspace]\n"), "build.rs": COMPILES_C})
    write({"src/lib.rs": "", "src/main.rs": "extern crate mixed;\n" + MIXED["src/main.rs"]})
    for name in ("CC", "CXX"):
        monkeypatch.delenv(name, raising=False)

    def notes(**settings):
        log = lv("cargo", "run", env=settings).stderr
        return re.findall("gcc compiles the C or C.. in mixed, without a tier: set (CC=.*) (CXX=.*)", log)

    [cure] = notes()
    assert cure == (f"CC=clang-{llvm.major}", f"CXX=clang++-{llvm.major}")
    assert notes() == notes(**dict(word.split("=") for word in cure)) == notes(LV_TIER="off") == []


def test_a_missing_cargo_is_named(command):
    result = run(command, "cargo", "build", env={"PATH": os.devnull}, check=False)
    assert result.returncode == 127 and "cannot find cargo" in result.stderr


WITH_A_DEPENDENCY = {
    "src/main.rs": 'fn main() { print!("{}", sums::total(4)) }',
    "../sums/Cargo.toml": manifest("sums"),
    "../sums/src/lib.rs": PROJECT["../sums/src/lib.rs"],
}
NO_DEBUG = {
    "no assertions": ("[profile.dev]\ndebug = false\ndebug-assertions = false\n", [], {}),
    "not stripped": ('[profile.dev.package."*"]\ndebug = "none"\nstrip = false\n', [], {}),
    "release": ("[profile.release]\nopt-level = 0\n", ["--release"], {}),
    "variables": ("", [], {"CARGO_PROFILE_DEV_DEBUG": "0", "CARGO_PROFILE_DEV_STRIP": "false"}),
    "options": ("", ["--config", "profile.dev.debug=0", "--config", "profile.dev.strip=false"], {}),
}


@pytest.mark.parametrize("case", NO_DEBUG)
def test_a_dependency_gets_the_tier_in_a_profile_like_the_builds_own(lv, write, traced, case):
    profile, options, variables = NO_DEBUG[case]
    dependency = '[dependencies]\nsums = { path = "../sums" }\n[workspace]\n'
    write({**WITH_A_DEPENDENCY, "Cargo.toml": manifest("app", dependency + profile)})
    variables = {**variables, "CARGO_INCREMENTAL": "0"}
    assert lv("--tier=auto", "cargo", "run", *options, env=variables).stdout == "12"
    assert any(module.startswith("sums.") for module in crates(traced()))


def test_a_package_may_be_named_like_a_build_script(lv, write, llvm, traced):
    write(
        {
            "Cargo.toml": manifest("build-script-kit", "[workspace]\n"),
            "src/lib.rs": PROJECT["../sums/src/lib.rs"],
            "src/main.rs": 'fn main() { print!("{}", build_script_kit::total(4)) }',
        }
    )
    compiler = {"CC": str(llvm.tool("clang")), "CARGO_INCREMENTAL": "0"}
    assert lv("--fast", "cargo", "run", env=compiler).stdout == "12"
    assert len({module.split(".")[1] for module in crates(traced()) if "kit" in module}) == 2
    assert Path("target/debug/build-script-kit").read_bytes().startswith(b"\x7fELF")


OBSERVER = """
#![allow(unexpected_cfgs)]
#[inline(never)] pub fn landmark(out: &mut u8, kept: Box<u8>) { *out = *kept }
fn main() {
    landmark(&mut 0, std::hint::black_box(Box::new(1)));
    println!("{} {} {}", cfg!(debug_assertions), cfg!(target_feature = "x87"), cfg!(target_has_atomic));
    println!("{:?} {:?}", option_env!("RUSTC_BOOTSTRAP"), option_env!("LD_PRELOAD"));
}
"""


@pytest.mark.parametrize(
    "variables",
    [
        {"RUSTFLAGS": "--codegen=debug-assertions=off"},
        {"RUSTFLAGS": "--codegen=opt-level=3", "LD_PRELOAD": "libm.so.6"},
        {"RUSTC_BOOTSTRAP": "small"},
    ],
    ids=["assertions", "level", "bootstrap"],
)
def test_a_crate_means_what_it_does_to_plain_cargo(write, traced, variables):
    write({**SMALL, "src/main.rs": OBSERVER})

    def observed(*command):
        printed = run(*command, "cargo", "run", env=variables).stdout
        return printed, b"_ZN5small8landmark" in Path("target/debug/small").read_bytes()

    assert observed("llvm-vulkan", "--tier=auto") == observed() and traced()


@pytest.mark.parametrize("tier", ["fast", "release"])
def test_level_0_promises_nothing_of_mutable_references(lv, write, tier):
    write({**SMALL, "src/main.rs": OBSERVER})

    def promises(level):
        profile = {"CARGO_PROFILE_DEV_OPT_LEVEL": level, "CARGO_TARGET_DIR": level}
        lv(
            "--tier",
            tier,
            "cargo",
            "rustc",
            "--",
            f"--emit=llvm-ir={level}.ll",
            "-Ccodegen-units=1",
            env=profile,
        )
        return "noalias" in re.search("define .*landmark.*", Path(f"{level}.ll").read_text())[0]

    assert [promises("0"), promises("1")] == [False, True]


@pytest.mark.parametrize("channel", ["nightly", "beta.2"])
def test_each_tier_keeps_its_outputs_on_any_channel(lv, write, script, channel):
    write(SMALL)
    posing = f'[ "$1" = -vV ] || exec rustc "$@"\nrustc -vV | sed "/^release/s/$/-{channel}/"'
    rustc = {"RUSTC": str(script("rustc-of-a-channel", posing))}
    logs = [lv("--tier", tier, "cargo", "build", env=rustc).stderr for tier in ("fast", "release", "fast")]
    assert ["Compiling" in log for log in logs] == [True, True, False]


@pytest.mark.parametrize("cache", ["sccache"], indirect=True)
def test_the_cc_crate_keeps_its_cache_and_its_compiler_for_a_target(lv, write, llvm, traced, cache):
    write(MIXED)
    target = re.search("host: (.*)", run("rustc", "-vV").stdout)[1]

    def build(compiler):
        """Whether our passes saw the C, and how often the cache has answered for it."""
        run("cargo", "clean", "--offline", "--package=mixed")
        environment = {f"CC_{target}": str(compiler), "RUSTC_WRAPPER": cache, "A-NAME": "kept"}
        assert lv("--fast", "cargo", "run", "--offline", env=environment).stdout == "32"
        report = json.loads(run(cache, "--show-stats", "--stats-format=json").stdout)
        return "area.c" in crates(traced()), report["stats"]["cache_hits"]["counts"].get("C/C++", 0)

    clang = llvm.tool("clang")
    assert [build(name) for name in (clang, clang, "gcc", "gcc")] == [
        (True, 0),
        (False, 1),
        (False, 1),
        (False, 2),
    ]
