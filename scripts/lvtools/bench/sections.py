"""Measures the plugin and the tiers against LLVM. Each section prints Markdown tables.

"five" is sccp,early-cse,simplifycfg,gvn,adce; "four" is the same without gvn. Each figure is the
median of interleaved runs in new processes, so device start-up counts. LV_DEVICE and LV_DEVICE_NAME
choose the device. Run it on an idle machine.
"""

import argparse
import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from lvtools import toolchain
from lvtools.bench import builds, generator, kernels, passes, report, variables, whole
from lvtools.bench.options import check_names, output_file, parser_of, positive
from lvtools.process import progress
from lvtools.race import Racer

SECTIONS = {
    section.__name__: section
    for section in (
        passes.real,
        passes.unseen,
        passes.lto,
        passes.promotion,
        passes.huge,
        whole.small,
        whole.inserted,
        whole.code,
        whole.optimized,
    )
}

ON_REQUEST = {
    "kernels": kernels.kernels,
    "generator": generator.generator,
    "variables": variables.variables,
    "builds": builds.builds,
    "peers": builds.peers,
}
"""These read options of their own."""


Commands = Mapping[str, Callable[..., object]]


def _listing(title: str, entries: Commands) -> str:
    return "\n".join([f"{title}:", *(f"  {name:<11}{entry.__doc__}" for name, entry in entries.items()), ""])


def parse_arguments(words: list[str], commands: Commands) -> argparse.Namespace:
    lists = (
        _listing("commands, each with its own --help", commands),
        _listing("sections that run by default", SECTIONS),
        _listing("sections that run when named", ON_REQUEST),
    )
    parser = parser_of("", "\n".join([str(__doc__), *lists]))
    parser.usage = "%(prog)s [SECTION ...] [options]\n       %(prog)s COMMAND [options]"
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="any number of the sections above")
    parser.add_argument("--runs", type=positive, default=3, help="default: 3")
    parser.add_argument(
        "--limit", type=positive, default=5, metavar="S", help="for stock passes on a huge function"
    )
    parser.add_argument("--passes", default="lv-pipeline")
    parser.add_argument("--json", type=output_file, metavar="FILE", help="also write the tables there")
    parser.add_argument(
        "--chart", type=output_file, metavar="FILE", help="draw real, unseen and lto there, as SVG"
    )
    kernels.add_options(parser)
    generator.add_options(parser)
    variables.add_options(parser)
    args = parser.parse_intermixed_args(words)
    if misplaced := set(args.sections) & set(commands):
        parser.error(f"'{min(misplaced)}' must come first, and runs without sections")
    args.sections = args.sections or list(SECTIONS)
    check_names("section or command", args.sections, [*commands, *SECTIONS, *ON_REQUEST])
    if args.chart and not {"real", "unseen", "lto"} & set(args.sections):
        parser.error("--chart needs one of the sections real, unseen and lto")
    return args


def main(words: list[str], commands: Commands) -> None:
    """Runs the sections that `words` name. The help also lists `commands`."""
    args = parse_arguments(words, commands)
    bench = passes.Bench(Racer(args.passes, toolchain.plugin()), args.runs, args.limit)
    results = {}
    for number, name in enumerate(args.sections, 1):
        progress(f"[{number}/{len(args.sections)}] {name}")
        tables = list(ON_REQUEST[name](args) if name in ON_REQUEST else SECTIONS[name](bench))
        print("\n".join(table.markdown() for table in tables), flush=True)
        results[name] = {table.title: table.json() for table in tables}

    models = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    machine = {
        "processor": models[0] if models else os.uname().machine,
        "cores": len(os.sched_getaffinity(0)),
    }
    machine |= {"llvm": toolchain.llvm().major, "vulkan device": bench.device or "not recorded"}
    print("; ".join(f"{key}: {value}" for key, value in machine.items()))
    if args.json:
        args.json.write_text(
            json.dumps({"format": 1, "machine": machine, "sections": results}, indent=1) + "\n"
        )
    if args.chart:
        title = "Times as fast as sccp,early-cse,simplifycfg,gvn,adce"
        args.chart.write_text(report.chart(title, list(passes.SERIES), bench.speedups))
