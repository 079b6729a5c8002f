"""Measure dagym's own figures again, and write them into the docs.

    python scripts/figures.py --shared DIR [SECTION ...]

Each section replaces the text between its `<!-- figures:NAME -->` and `<!-- /figures -->`.
Finished commands are kept in runs/figures, so an interrupted call goes on where it stopped.
Delete that folder to measure everything afresh.
"""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

import away
import carbon
import learning
import replays
import shipped
from cells import table
from lab import ROOT, Lab

PAGE = ROOT / "docs/results.md"


def speed(lab: Lab) -> str:
    benchmarks = {
        "env/spark": "TPCHEpisode",
        "env/slots": "BesideSpark",
        "env/rigid": "Windows/easy|MillionJobs",
        "env/packing": "Hosts",
        "env/queues": "Default/srjf",
        "env/sharing": "Default/ss$",
        "agent/internal/network/reference": "AgainstGorgonia",
    }
    rows = [
        [f"`{package}`", f"`{name}`", figures]
        for package, pattern in benchmarks.items()
        for name, figures in lab.benchmark(package, pattern)
    ]
    return table(["package", "benchmark", "on one core"], rows)


SECTIONS: list[Callable[[Lab], str]] = [
    replays.replay,
    replays.logs,
    carbon.carbon,
    replays.kth,
    replays.alibaba,
    shipped.suite,
    shipped.room,
    shipped.shops,
    shipped.workflows,
    away.away,
    learning.minute,
    learning.first,
    learning.ablation,
    learning.graph,
    learning.backlog,
    speed,
]


def replace(name: str, text: str) -> None:
    block = re.compile(rf"(<!-- figures:{name} -->\n).*?(<!-- /figures -->)", re.DOTALL)
    PAGE.write_text(block.sub(lambda m: f"{m[1]}{text}\n{m[2]}", PAGE.read_text()))


def main() -> None:
    sections = {section.__name__: section for section in SECTIONS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--shared", type=Path, required=True, help="has data/tpch, data/traces and data/spark-runs"
    )
    parser.add_argument("--work", type=Path, default=ROOT / "runs/figures")
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(sections)}; default: all")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(sections):
        parser.error(f"unknown sections: {', '.join(sorted(unknown))}")
    lab = Lab(args.work.resolve(), args.shared.resolve())
    for name in args.sections or sections:
        text = sections[name](lab)
        print(text, end="\n\n", flush=True)
        replace(name, text)


if __name__ == "__main__":
    main()
