"""The passes as citizens of LLVM's pass manager: names, hooks, analyses, instrumentation and remarks."""

import json
import re
import shlex

import pytest
from hosting import C_PROGRAM, PASSES, PROGRAMS, output_of

from lvtools.process import run

TRACE_KEYS = [
    "module",
    "pass",
    "backend",
    "device",
    "work",
    "changed",
    "skipped_optnone",
    "cpu_calls",
    "vulkan_calls",
    "dispatches",
    "bytes_up",
    "bytes_down",
    "snapshot_ms",
    "solve_ms",
    "check_ms",
    "apply_ms",
    "wall_ms",
]


def printed(opt, passes, **settings):
    return opt(
        passes, "-print-pipeline-passes", "-disable-verify", "-disable-output", env=settings
    ).stdout.strip()


def passes_run(opt, passes, **settings):
    log = opt(passes, "-debug-pass-manager", env=settings).stderr
    return re.findall(r"^Running pass: (\w+)", log, re.MULTILINE)


@pytest.mark.parametrize("name", PASSES)
def test_module_and_function_passes_agree(opt, name):
    assert opt(name).stdout == opt(f"function({name})").stdout != opt("no-op-module").stdout
    assert opt(f"cgscc(function({name}))").stdout == opt(name).stdout


def test_a_pipeline_prints_as_it_was_written(opt):
    written = "lv-fold,function(lv-cse<conservative>,lv-dce),lv-pipeline<backend=vulkan;verify>"
    assert printed(opt, written) == written


@pytest.mark.parametrize("settings", [{"LV_AUTO_INSERT": "1"}, {"LV_REPLACE": "1"}])
def test_a_standard_pipeline_round_trips(opt, settings):
    text = printed(opt, "default<O2>", **settings)
    assert "lv-pipeline" in text
    assert opt(text, env=settings).stdout == opt("default<O2>", env=settings).stdout


def test_stock_names_inside_lv(opt):
    stock = "lv(early-cse<memssa>,gvn,dce,adce,simplifycfg,instcombine,sccp<conservative>)"
    assert (
        printed(opt, stock) == "lv-cse,lv-gvn,lv-dce,lv-dce,lv-cfg,lv-fold,lv-combine,lv-fold<conservative>"
    )
    creating = printed(opt, "lv<verify>(instcombine<no-verify-fixpoint>,jump-threading,dse)")
    assert creating == "lv-fold<verify>,lv-combine<verify>,lv-thread<verify>,lv-dse<verify>"
    nested = "lv<threads=1>(function(mem2reg,gvn),lv-dce<verify>)"
    assert printed(opt, nested) == "function(mem2reg,lv-gvn<threads=1>),lv-dce<threads=1;verify>"
    assert "lv-" not in printed(opt, "gvn,adce")


@pytest.mark.parametrize(
    ("pipeline", "points", "count"),
    [
        ("default<O2>", "1", 3),
        ("default<O0>", "1", 3),
        ("default<O2>", "start,last", 2),
        ("default<O2>", "lto", 0),
        ("lto<O2>", "1", 2),
        ("lto<O2>", "start,early,last", 0),
        ("thinlto<O2>", "lto", 2),
        ("thinlto<O2>", "start,early,last", 0),
        ("thinlto-pre-link<O2>", "early", 1),
    ],
)
def test_hook_points(opt, pipeline, points, count):
    assert printed(opt, pipeline, LV_AUTO_INSERT=points).count("lv-pipeline") == count


def test_replace_skips_only_inside_standard_pipelines(opt):
    assert "GVNPass" in passes_run(opt, "default<O2>")
    replaced = passes_run(opt, "default<O2>", LV_REPLACE="gvn")
    assert "GVNPass" not in replaced
    assert {"LVPipelinePass", "SCCPPass"} <= set(replaced)
    assert "GVNPass" in passes_run(opt, "gvn", LV_REPLACE="gvn")
    assert "GVNPass" in passes_run(opt, "default<O2>,function(gvn)", LV_REPLACE="gvn")


@pytest.mark.parametrize("pipeline", ["default<O1>", "default<O3>", "thinlto<O2>", "lto<O3>"])
def test_the_tier_takes_the_place_of_a_standard_pipeline(opt, pipeline):
    ran = set(passes_run(opt, pipeline, LV_TIER="fast"))
    assert "LVFusedPass" in ran
    assert not ran & {"InstCombinePass", "SimplifyCFGPass", "EarlyCSEPass", "GVNPass", "LoopVectorizePass"}
    assert not ran & {"SROAPass", "LoopRotatePass", "LICMPass"}


def test_the_stock_tier_runs_none_of_our_passes(opt):
    for ran in (passes_run(opt, "default<O2>", LV_TIER="fast-stock"), passes_run(opt, "lv-tier<stock>")):
        assert {"EarlyCSEPass", "InlinerPass"} <= set(ran)
        assert not {"LVFusedPass", "LVInlinePass", "LVOptimizePass", "InstCombinePass"} & set(ran)


def test_the_tier_at_level_zero(clang, cpu_trace, c_output, tmp_path):
    flags = ("-O0", "-Xclang", "-disable-O0-optnone")
    assert (
        output_of(*clang, *flags, *C_PROGRAM, folder=tmp_path, env=cpu_trace.settings(LV_TIER="fast"))
        == c_output
    )
    cpu_trace.assert_changed_on_backend()


@pytest.mark.parametrize("spelling", ["lv-pipeline", "function(lv-pipeline)"])
def test_analyses_are_dropped_only_where_they_are_stale(opt, spelling):
    passes = f"function(require<domtree>,require<demanded-bits>),{spelling}"
    dropped = re.findall(r"Invalidating analysis: (\w+) on (\w+)", opt(passes, "-debug-pass-manager").stderr)
    assert {entry for entry in dropped if entry[0] in ("DominatorTreeAnalysis", "DemandedBitsAnalysis")} == {
        ("DemandedBitsAnalysis", "plain"),
        ("DemandedBitsAnalysis", "branchy"),
        ("DominatorTreeAnalysis", "branchy"),
    }


def test_print_after(opt):
    log = opt("lv-fold,lv-dce", "-print-after=lv-dce").stderr
    assert re.findall(r"IR Dump After (\w+)", log) == ["LVDCEPass"]


def test_opt_bisect(opt):
    result = opt("lv-fold,lv-dce", "-opt-bisect-limit=1")
    assert re.search(r"NOT running pass \(2\) (LVDCEPass|lv-dce)", result.stderr)
    assert result.stdout == opt("lv-fold").stdout


def test_time_passes(opt):
    assert "LVPipelinePass" in opt("lv-pipeline", "-time-passes").stderr


def test_time_trace(clang, tmp_path):
    flags = ("-O1", "-ftime-trace", "-ftime-trace-granularity=0", "-c", PROGRAMS / "mix.c")
    run(*clang, *flags, cwd=tmp_path, env={"LV_AUTO_INSERT": "1"})
    events = json.loads((tmp_path / "mix.json").read_text())["traceEvents"]
    assert [event["name"] for event in events].count("LVPipelinePass") == 3


def test_remarks_say_what_changed(clang, tmp_path):
    result = run(
        *clang, "-O1", "-Rpass=lv-.*", "-c", PROGRAMS / "mix.c", cwd=tmp_path, env={"LV_AUTO_INSERT": "1"}
    )
    assert re.search(
        r"mix\.c:1:\d+: remark: changed mix: \d+ folded, .*\[-Rpass=lv-pipeline\]", result.stderr
    )


@pytest.mark.parametrize("passes", ["lv-fold", "function(lv-fold)"])
def test_missed_remarks_name_optnone(opt, passes):
    log = opt(passes, "-pass-remarks-missed=lv-.*").stderr
    assert re.findall(r"skipped (\w+): it is marked optnone", log) == ["untouchable"]


def test_the_commands_note_on_optnone_is_printed_once(clang, tmp_path):
    settings = {"LV_AUTO_INSERT": "1", "LV_OPTNONE_NOTE": "nothing to do"}
    command = (*clang, "-Werror", "-c", PROGRAMS / "mix.c")
    assert run(*command, "-O0", cwd=tmp_path, env=settings).stderr == f"{PROGRAMS / 'mix.c'}: nothing to do\n"
    assert run(*command, "-O1", cwd=tmp_path, env=settings).stderr == ""


def test_the_text_trace_has_what_json_has(opt, backend):
    as_json = json.loads(opt("lv-pipeline", env={"LV_TRACE": "json", "LV_BACKEND": backend}).stderr)
    label, *pairs = shlex.split(opt("lv-pipeline", env={"LV_TRACE": "1", "LV_BACKEND": backend}).stderr)
    as_text = dict(pair.split("=", 1) for pair in pairs)
    assert label == "lv-trace"
    assert list(as_text) == list(as_json) == TRACE_KEYS + ["steps"] * (backend == "vulkan")
    for key in ("module", "pass", "backend", "device", "work", "changed"):
        assert as_text[key] == str(as_json[key])
    assert (as_json["backend"], as_json["skipped_optnone"]) == (backend, 1)


def test_no_work_names_no_device(opt, trace):
    opt("lv-pipeline", source="-", stdin="declare void @f()", env=trace.settings())
    assert [entry["device"] for entry in trace.runs()] == ["none-no-work"]


def test_parameters_win_over_the_environment(opt, cpu_trace):
    opt("lv-pipeline<backend=cpu>", env=cpu_trace.settings(LV_BACKEND="vulkan"))
    cpu_trace.assert_changed_on_backend()


def test_replace_runs_per_function_only_for_passes_that_the_inliner_needs(opt):
    assert printed(opt, "default<O2>", LV_REPLACE="1").count("lv-pipeline") == 2
    assert printed(opt, "default<O2>", LV_REPLACE="early-cse").count("lv-pipeline") == 3


@pytest.mark.parametrize(("name", "stock"), [("jump-threading", "JumpThreadingPass"), ("DSE", "DSEPass")])
def test_replace_runs_lv_optimize_for_passes_beyond_the_pipeline(opt, name, stock):
    log = opt("default<O2>", "-debug-pass-manager", env={"LV_REPLACE": name}).stderr
    assert log.count("Running pass: LVOptimizePass") == 2
    assert f"Skipping pass: {stock}" in log
    assert f"Running pass: {stock}" not in log
