"""`doctor`, `stats`, `replay`, `calibrate`, `plugin-path`, help and completions."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from lvtools.process import run

NO_DRIVER = {"VK_ICD_FILENAMES": "/nonexistent.json", "VK_DRIVER_FILES": "/nonexistent.json"}


def test_doctor_on_a_healthy_machine(lv, llvm, command, monkeypatch):
    monkeypatch.setenv("PATH", str(llvm.bin), prepend=":")
    report = json.loads(lv("doctor", "--json", env={"LV_THREADS": " 3 "}).stdout)
    assert report["ok"] and report["llvm"]["version"].startswith(f"{llvm.major}.")
    assert report["plugin"] == str(command.resolve().with_name("libllvm_vulkan.so"))
    assert {host["name"] for host in report["hosts"] if host["matches"]} >= {"clang", "clang++", "opt"}
    assert report["devices"][0]["max_buffer_bytes"] >= 2**27
    assert report["settings"]["LV_THREADS"] == {"value": "3", "default": False}
    assert report["self_test"]["cpu"]["ok"]
    assert report["self_test"]["vulkan"]["device"] == report["devices"][0]["name"]
    text = lv("doctor").stdout
    assert report["devices"][0]["name"] in text and text.count("passed") == 2 and "LV_BACKEND=cpu" in text


def test_doctor_needs_vulkan_only_if_it_is_chosen(lv):
    assert json.loads(lv("doctor", "--json", env=NO_DRIVER).stdout)["devices"] == []
    result = lv("doctor", env={**NO_DRIVER, "LV_BACKEND": "vulkan"}, check=False)
    assert result.returncode == 1 and "LV_BACKEND=vulkan failed" in result.stderr


def test_doctor_names_a_mismatched_host_and_a_bad_setting(lv, write, here, llvm):
    write({"old/clang": "#!/bin/sh\necho 'Debian clang version 14.0.6'\n"})
    Path("old/clang").chmod(0o755)
    result = lv("doctor", env={"LV_LLVM_BIN": str(here / "old")}, check=False)
    assert result.returncode == 1 and "LLVM 14.0.6" in result.stdout and "does not match" in result.stdout
    Path("old/opt").symlink_to(llvm.tool("opt"))
    assert "passed" in lv("doctor", env={"LV_LLVM_BIN": str(here / "old")}).stdout
    result = lv("doctor", "--json", env={"LV_THREADS": "many"}, check=False)
    assert result.returncode == 1 and "LV_THREADS" in json.loads(result.stdout)["problems"][0]


def test_doctor_checks_the_compilers_that_the_shell_runs(lv, script, llvm, monkeypatch):
    old = script("old/clang", "echo 'Debian clang version 14.0.6'")
    monkeypatch.setenv("PATH", str(old.parent), prepend=os.pathsep)
    settings = {
        "CC": f"llvm-vulkan --fast launch ccache {llvm.tool('clang')} -m64",
        "CXX": "g++",
        **NO_DRIVER,
    }
    hosts = {host["name"]: host for host in json.loads(lv("doctor", "--json", env=settings).stdout)["hosts"]}
    assert (hosts["clang"]["path"], hosts["clang"]["matches"]) == (str(old), False)
    assert hosts["CC"]["matches"] and "neither clang nor flang" in hosts["CXX"]["advice"]
    assert hosts["llvm-vulkan cc"]["matches"] and not hosts["llvm-vulkan cc"]["run_by_shell"]
    assert f"clang    LLVM 14.0.6, {old}: does not match" in lv("doctor", env=NO_DRIVER).stdout


def test_stats_sums_both_formats(lv, program, write):
    write({'un "autre"=é.c': program.read_text(), "12": program.read_text()})
    sources = ("-xc", program, 'un "autre"=é.c', "12")
    records = [
        json.loads(line)
        for line in lv("cc", "-O1", "-c", *sources, env={"LV_TRACE": "json"}).stderr.splitlines()
    ]
    for form in ("1", "json"):
        lv("cc", "-O1", "-c", *sources, env={"LV_TRACE": form, "LV_TRACE_FILE": "trace"})
    summary = json.loads(lv("stats", "--json", env={"LV_TRACE_FILE": "trace"}).stdout)
    assert summary["modules"] == 3 and summary["total"]["runs"] == 2 * len(records)
    for key in ("work", "changed"):
        assert summary["total"][key] == 2 * sum(record[key] for record in records) > 0
    assert {row["name"] for row in summary["slowest_modules"]} == set(map(str, sources[1:]))

    trace = Path("trace").read_text()
    write({"log": ("make: Entering directory\n" + trace).replace("\n", "\r\n").encode("utf-8-sig")})
    assert lv("stats", "log").stdout == lv("stats", "-", stdin=trace).stdout
    assert lv("stats", "log").stdout == lv("stats", "-", stdin=trace.replace("\n", "\r")).stdout
    assert records[0]["pass"] in lv("stats", "log").stdout
    write({"cut": trace[:-40]})
    assert f"cut:{2 * len(records)}: left out a damaged line" in lv("stats", "cut").stderr


@pytest.mark.parametrize("form", ["1", "json"])
def test_stats_reads_a_trace_as_logs_keep_it(lv, program, form):
    lines = lv("cc", "-O1", "-c", program, env={"LV_TRACE": form}).stderr.splitlines()

    def reordered(line):
        if form == "json":
            return json.dumps(dict(reversed(json.loads(line).items())))
        return " ".join(["lv-trace", *reversed(line.split()[1:])])

    expected = lv("stats", "-", stdin="\n".join(lines)).stdout
    for keep in (
        reordered,
        lambda line: f"2024-05-01T10:00:00Z {{job}} | {line} ",
        lambda line: f"\x1b[31m{line}\x1b[0m",
    ):
        result = lv("stats", "-", stdin="\n".join(['{"reason":"compiler-artifact"}', *map(keep, lines)]))
        assert (result.stdout, result.stderr) == (expected, "")
    if form == "json":
        assert lv("stats", "-", stdin=f"[{','.join(lines)}]").stdout == expected
    cut = lv("stats", "-", stdin="\n".join([*lines, f"[log] {reordered(lines[0])[:-40]}"]))
    assert cut.stdout == expected and "left out a damaged line" in cut.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["absent"], "cannot read absent"), (["main.c"], "main.c holds no trace"), ([], "LV_TRACE_FILE")],
)
def test_stats_errors(lv, program, arguments, cause):
    result = lv("stats", *arguments, check=False)
    assert result.returncode == 1 and cause in result.stderr


def test_replay_solves_what_a_compilation_dumped(lv, program):
    lv("cc", "-O1", "-c", program, env={"LV_DUMP_DIR": "dumps"})
    snapshots = sorted(Path("dumps").iterdir())
    assert lv("replay", "--repeat=1", "dumps").stdout.count("equal") == len(snapshots) > 0
    snapshots[0].write_bytes(snapshots[0].read_bytes()[:-9])
    result = lv("replay", "dumps", check=False)
    assert result.returncode == 1 and snapshots[0].name in result.stderr


def test_calibrate_stores_what_doctor_shows(lv, here, monkeypatch):
    # The driver's own cache of compiled shaders stays where it is.
    driver_cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    monkeypatch.setenv("MESA_SHADER_CACHE_DIR", str(driver_cache))
    monkeypatch.setenv("XDG_CACHE_HOME", str(here / "cache"))
    assert lv("calibrate", env=NO_DRIVER, check=False).returncode == 1
    assert not Path("cache/llvm-vulkan/calibration").exists()
    output = lv("calibrate", "--up-to=1024").stdout
    stored = json.loads(lv("doctor", "--json").stdout)["calibration"]
    assert "faster than the CPU" in stored and stored in output and "ms on the CPU" in output


def test_help_and_completions_name_every_subcommand(lv):
    names = [
        "compare",
        "launch",
        "add-llvm",
        "cc",
        "c++",
        "flang",
        "opt",
        "cargo",
        "build",
        "doctor",
        "plugin-path",
        "calibrate",
        "replay",
        "stats",
    ]
    for text in [
        lv("--help").stdout,
        *(lv("completions", shell).stdout for shell in ("bash", "zsh", "fish")),
    ]:
        assert all(name in text for name in [*names, "fast", "tier"])
    script = lv("completions", "bash").stdout
    script += "\nCOMP_WORDS=(llvm-vulkan build --cle); COMP_CWORD=2\n"
    script += '"$(complete -p llvm-vulkan | sed "s/.*-F //;s/ .*//")" llvm-vulkan --cle build\n'
    script += 'echo "${COMPREPLY[@]}"'
    assert run("bash", stdin=script).stdout == "--clean\n"
    result = lv("docter", check=False)
    assert result.returncode == 2 and "doctor" in result.stderr


def test_a_full_standard_output_is_an_error():
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            ["llvm-vulkan", "plugin-path"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert result.returncode == 1 and "No space left on device" in result.stderr
