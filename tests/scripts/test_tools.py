"""The development scripts still fit the product that they measure."""

import json
import re
from xml.etree import ElementTree

import pytest

from lvtools.bench.report import AtLeast, Table, chart
from lvtools.faults import FAULTS
from lvtools.fuzz import generator
from lvtools.process import run


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_each_fault_still_has_its_line(root, fault):
    assert "PLANTED_FAULT" in fault.plant((root / "crates" / fault.file).read_text())


@pytest.mark.long
def test_each_fault_is_caught(root):
    assert run(root / "scripts/plant-faults").stdout.endswith(f"faults: {len(FAULTS)} passed, 0 failed\n")


def test_generated_ir_has_each_atomic_in_each_ordering():
    orderings = {
        "load atomic": "unordered monotonic acquire seq_cst",
        "store atomic": "unordered monotonic release seq_cst",
        "atomicrmw": "monotonic acquire release acq_rel seq_cst",
        "cmpxchg": "monotonic acquire release acq_rel seq_cst",
        "fence": "acquire release acq_rel seq_cst",
    }
    module = generator.module(range(300))
    for kind, wanted in orderings.items():
        made = re.findall(rf"{kind}\b.*? (unordered|monotonic|acquire|release|acq_rel|seq_cst)\b", module)
        assert set(made) == set(wanted.split()), kind


def test_bench_lists_its_commands_and_sections(root):
    listed = re.findall(r"^  (\w+) +[A-Za-z]", run(root / "scripts/bench", "--help").stdout, re.MULTILINE)
    assert {"race", "replace", "tiers", "real", "kernels"} <= set(listed)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("tier", "no section or command 'tier'; there are: race, replace, tiers"),
        ("real race", "'race' must come first"),
        ("replace --runs=0", "1 or more"),
        ("tiers --tiers=slow", "no tier 'slow'"),
        ("tiers --json=missing/figures.json", "the folder missing does not exist"),
    ],
)
def test_bench_refuses_bad_arguments(root, tmp_path, words, complaint):
    result = run(root / "scripts/bench", *words.split(), cwd=tmp_path, check=False)
    assert result.returncode and complaint in result.stderr


def test_race_compares_with_the_stock_passes(root):
    (row,) = json.loads(run(root / "scripts/bench", "race", "constants-200", "--runs=1", "--json").stdout)
    assert row["module"] == "constants-200"
    assert row["removed"] == pytest.approx(1, abs=0.05)
    assert row["vs_five"] == pytest.approx(row["five_ms"] / row["plugin_ms"])


def test_against_nine_hints_do_not_count_as_removed(root, tmp_path):
    body = "%unused = add i8 %x, 1\n" + "call void @llvm.assume(i1 true)\n" * 3
    (module := tmp_path / "hints.ll").write_text(f"define void @f(i8 %x) {{\n{body}ret void\n}}\n")
    options = ("--against=nine", "--passes=lv-dce<conservative>", "--runs=1", "--json")
    (row,) = json.loads(run(root / "scripts/bench", "race", module, *options).stdout)
    assert row["removed"] == 1
    assert row["vs_nine"] == pytest.approx(row["nine_ms"] / row["plugin_ms"])


def test_bench_tiers_sets_a_build_against_its_level(root, tmp_path):
    options = ("loops", "--tiers=fast", "--figures=optimizer,size", f"--json={tmp_path}/figures.json")
    table = run(root / "scripts/bench", "tiers", *options).stdout
    figures = json.loads((tmp_path / "figures.json").read_text())["loops"]
    row = next(line for line in table.splitlines() if line.startswith("| loops"))
    ratios = [figures["fast"][figure] / figures["O1"][figure] for figure in ("optimizer", "size")]
    assert [float(cell) for cell in row.split("|")[2:4]] == pytest.approx(ratios, abs=0.001)


@pytest.mark.long
def test_bench_writes_tables_json_and_a_chart(root, tmp_path):
    outputs = (f"--json={tmp_path}/bench.json", f"--chart={tmp_path}/bench.svg")
    assert "| geometric mean " in run(root / "scripts/bench", "real", "small", "--runs=1", *outputs).stdout
    assert list(json.loads((tmp_path / "bench.json").read_text())["sections"]) == ["real", "small"]
    assert "sqlite" in "".join(ElementTree.parse(tmp_path / "bench.svg").getroot().itertext())


def test_a_run_that_was_cut_off_shows_as_a_bound():
    table = Table("Title", [{"module": "a", "ratio": AtLeast(250)}, {"module": "b", "ratio": 1.5}])
    assert table.markdown().splitlines()[-2:] == ["| a      | > 250 |", "| b      |  1.50 |"]
    assert table.json()[0]["ratio"] == {"at_least": 250}


def test_bars_are_to_scale():
    svg = ElementTree.fromstring(chart("Title", ["one", "two"], {"a<b": [20.0, 5.0]}))
    long, short = (float(bar.get("width")) for bar in svg.findall("{*}rect")[-2:])
    assert long == pytest.approx(4 * short)


@pytest.mark.default_llvm
def test_bench_sets_our_generator_against_llvms(root, tmp_path):
    options = ("--programs=loops", "--columns=time,taken,size", "--runs=1", f"--json={tmp_path}/bench.json")
    run(root / "scripts/bench", "generator", *options)
    (table,) = json.loads((tmp_path / "bench.json").read_text())["sections"]["generator"].values()
    assert table[0]["taken, %"] > 90 and 0.5 < table[0]["size"] < 2
