"""Measure dagym's own figures again, and write them into the docs.

    python scripts/figures.py --tpch DIR --traces DIR [SECTION ...]

Each section replaces the text between its `<!-- figures:NAME -->` and `<!-- /figures -->`.
Training runs and tuned baselines are kept in runs/figures, so an interrupted call goes on where
it stopped. Delete that folder to measure everything afresh.
"""

import argparse
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from lab import ROOT, Lab, Score

PAGES = ["README.md", "docs/results.md"]
LONG_RUN = "--seed 1 --time 15m"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def ratio(score: Score, key: str = "ratio") -> str:
    return f"{score[key]:.3f} ± {score[key + '_ci95']:.3f}"


def seconds(score: Score) -> str:
    return f"{score['mean_jct']:,.1f} s"


def short(score: Score) -> str:
    return f"`{score['name'].split(':')[0]}`"


class Contest(NamedTuple):
    """A scenario, and the baselines whose best a learned policy meets there."""

    flags: str
    baselines: list[str]
    episodes: int = 100

    def scores(self, lab: Lab, policy: str) -> list[Score]:
        """The best tuned baseline's score, then the policy's."""
        best = lab.best(self.flags, self.baselines, self.episodes)
        return lab.evaluate(self.flags, [best, policy], self.episodes)

    def play(self, lab: Lab, policy: str) -> list[str]:
        rival, learned = self.scores(lab, policy)
        return [f"{short(rival)} {seconds(rival)}", seconds(learned), ratio(learned)]


OTHER_MODELS = {
    "`packing`": Contest(
        "--env packing", ["drf4", "pack", "pack-cos", "entropy", "switch", "rack-pack", "random"]
    ),
    "`queues`": Contest("--env queues", ["fifo", "stf", "srjf", "tail"]),
    "`sharing`, gap 45 s": Contest("--env sharing --interval 45", ["ss", "ss-compact", "ss-sjf"]),
}


def headline(lab: Lab) -> str:
    spark = ["weighted-fair", "srpt"]
    cases = {
        "`spark`, TPC-H stream": (Contest(lab.stream, spark), "pretrained:tpch-stream"),
        "`spark`, TPC-H batch": (Contest(lab.batch, spark, 500), "pretrained:tpch-batch"),
        "`spark`, `analytics`": (Contest("", spark), "pretrained"),
        **{label: (contest, "pretrained") for label, contest in OTHER_MODELS.items()},
    }
    rows = [[label, *contest.play(lab, policy)] for label, (contest, policy) in cases.items()]
    return table(["cluster and jobs", "best tuned baseline", "shipped model", "ratio"], rows)


def others(lab: Lab) -> str:
    rows = []
    for label, contest in OTHER_MODELS.items():
        run = lab.train(label.split("`")[1], f"{contest.flags} --time 15m")
        rows.append([label, f"{run.steps / 1e6:.1f} M", *contest.play(lab, run.best)])
    return table(["cluster and jobs", "decisions", "best tuned baseline", "learned", "ratio"], rows)


def transfer(lab: Lab) -> str:
    cases = {
        "gap 25 s": lab.stream,
        "gap 20 s": f"{lab.tpch} --interval 20",
        "gap 45 s": f"{lab.tpch} --interval 45",
        "25 executors, gap 50 s": f"{lab.tpch} --interval 50 --set executors=25",
        "100 executors, gap 12.5 s": f"{lab.tpch} --interval 12.5 --set executors=100",
        "`interpolation=linear`": f"{lab.stream} --set interpolation=linear",
    }
    runs = [(label, flags, lab.tune(flags, "srpt"), 100) for label, flags in cases.items()]
    runs.insert(1, ("5,000 jobs (4 episodes)", f"{lab.stream} --jobs 5000", runs[0][2], 4))
    rows = []
    for label, flags, srpt, episodes in runs:
        rival, learned = lab.evaluate(flags, [srpt, "pretrained:tpch-stream"], episodes)
        tail = f"{learned['p99_jct'] / rival['p99_jct']:.2f}"
        rows.append([label, f"`{srpt}`", seconds(rival), ratio(learned), tail])
    return table(["scenario", "tuned `srpt`", "its mean", "ratio", "ratio of p99"], rows)


def hosts(lab: Lab) -> str:
    flags = "--env packing --set hosts=100 --set racks=20 --interval 1.2 --jobs 250"
    contest = Contest(flags, ["pack", "pack-cos", "entropy", "random"], 30)
    rival, learned = contest.scores(lab, "pretrained")
    return (
        f"On 100 hosts at the same load (`{flags}`, 30 episodes), the same weights have a ratio "
        f"of {ratio(learned)} to the best tuned baseline there, {short(rival)} at {seconds(rival)}."
    )


def training(lab: Lab) -> str:
    runs = {
        "long": LONG_RUN,
        "seed-2": "--seed 2 --time 15m",
        "seed-3": "--seed 3 --time 15m",
        "seed-0": "--time 5m",
        "ablation": "--time 5m --no-message-passing",
    }
    srpt, rows = lab.tune(lab.stream, "srpt"), []
    for name, flags in runs.items():
        run = lab.train(name, f"{lab.stream} {flags}")
        _, learned = lab.evaluate(lab.stream, [srpt, run.best], 100)
        passed = run.seconds_to_pass("weighted-fair")
        cost = [str(run.workers), f"{run.steps / 1e6:.1f} M", run.memory]
        rows.append([f"`{flags}`", *cost, f"{passed} s", ratio(learned)])
    shutil.copy(lab.work / "long/curve.png", ROOT / "docs/curve.png")
    head = ["flags", "workers", "decisions", "peak memory", "passed `weighted-fair` at", "ratio"]
    return table(head, rows)


def estimates(lab: Lab) -> str:
    recipes = {
        "exact": "",
        "noisy": "--init pretrained:tpch-stream --learning-rate 0.001 --steps 2000000",
        "hidden": "--steps 12000000",
    }
    rows = []
    for mode, recipe in recipes.items():
        flags, policies = lab.stream, ["pretrained:tpch-stream"]
        if recipe:
            flags += f" --set estimates={mode}"
            policies.append(lab.train(mode, f"{flags} {recipe}").best)
        rival, *learned = lab.evaluate(flags, [lab.tune(flags, "srpt"), *policies], 30)
        cells = [f"{seconds(score)}: {ratio(score)}" for score in learned]
        rows.append([f"`{mode}`", seconds(rival), *cells, ""][:4])
    return table(["`estimates`", "tuned `srpt`", "shipped model", "trained for it"], rows)


def objectives(lab: Lab) -> str:
    rows = []
    for objective in ["makespan", "slowdown"]:
        flags = f"{lab.batch} --set objective={objective}"
        untrained = lab.train(f"{objective}-start", f"{flags} --steps 1")
        trained = lab.train(objective, f"{flags} --steps 1500000")
        policies = [lab.tune(flags, "srpt"), "fair", untrained.best, trained.best]
        scores = lab.evaluate(flags, [*policies, "pretrained:tpch-batch"], 100)
        rows.append([f"`{objective}`", *(ratio(s, "objective_ratio") for s in scores[1:])])
    head = ["objective", "`fair`", "untrained", "1.5 M decisions", "shipped, trained for `jct`"]
    return table(head, rows)


def traces(lab: Lab) -> str:
    cases = {
        "Alibaba, 719 jobs": ("alibaba", lab.traces / "alibaba/selected_DAGs_2-4010.csv", 1.5),
        "WfFormat, 5 workflows": ("wfformat", lab.distinct_workflows(), 6),
    }
    rows = []
    for label, (name, path, millions) in cases.items():
        flags = f"--workload {path} --holdout 0.3"
        run = lab.train(name, f"{flags} --steps {millions * 1e6:.0f}")
        fair, srpt, learned = lab.evaluate(flags, ["fair", lab.tune(flags, "srpt"), run.best], 30)
        cost = f"{millions} M decisions, {run.cpu_seconds:.0f} s of CPU"
        rows.append([label, cost, seconds(fair), ratio(srpt), ratio(learned)])
    return table(["jobs", "training", "`fair`", "tuned `srpt`", "learned"], rows)


def speed(lab: Lab) -> str:
    benchmarks = {
        "env/spark": "TPCHEpisode",
        "agent/gnn": "Decision",
        "internal/learner/network/reference": "AgainstGorgonia",
        "env/packing": "Hosts",
        "env/queues": "Default/srjf|LargeStream/srjf",
        "env/sharing": "Default/ss$|Large$/ss$",
    }
    rows = [
        [f"`{package}`", f"`{name}`", figures]
        for package, pattern in benchmarks.items()
        for name, figures in lab.benchmark(package, pattern)
    ]
    return table(["package", "benchmark", "on one core"], rows)


def throughput(lab: Lab) -> str:
    runs = [lab.train(f"workers-{n}", f"{lab.stream} --steps 1000000", n) for n in (1, 2)]
    rows = [[str(r.workers), f"{r.rate:,}", f"{r.rate / runs[0].rate:.2f}"] for r in runs]
    long = lab.train("long", f"{lab.stream} {LONG_RUN}")
    return (
        table(["workers", "decisions a second", "speed-up"], rows)
        + "\n\nValidation is frequent at first, so a longer run is faster. That of 15 minutes "
        + f"trained {long.rate:,} decisions a second: {long.phases}."
    )


def picture(lab: Lab) -> str:
    plots = lab.work / "plots"
    lab.command(
        "evaluate",
        f"--policy fair,pretrained --jobs 12 --episodes 2 --plots {plots} --plot-format png",
    )
    shutil.copy(plots / "timeline.png", ROOT / "docs/timeline.png")
    return "![Executors over time, by job, under fair and when learned](docs/timeline.png)"


SECTIONS: list[Callable[[Lab], str]] = [
    headline,
    transfer,
    hosts,
    training,
    others,
    estimates,
    objectives,
    traces,
    speed,
    throughput,
    picture,
]


def replace(name: str, text: str) -> None:
    block = re.compile(rf"(<!-- figures:{name} -->\n).*?(<!-- /figures -->)", re.DOTALL)
    for page in (ROOT / path for path in PAGES):
        page.write_text(block.sub(lambda m: f"{m[1]}{text}\n{m[2]}", page.read_text()))


def main() -> None:
    sections = {section.__name__: section for section in SECTIONS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tpch", type=Path, required=True, help="decima-sim's spark_env/tpch")
    parser.add_argument("--traces", type=Path, required=True, help="has alibaba/ and wfformat/")
    parser.add_argument("--work", type=Path, default=ROOT / "runs/figures")
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(sections)}; default: all")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(sections):
        parser.error(f"unknown sections: {', '.join(sorted(unknown))}")
    lab = Lab(args.work.resolve(), args.tpch.resolve(), args.traces.resolve())
    for name in args.sections or sections:
        text = sections[name](lab)
        print(text, end="\n\n", flush=True)
        replace(name, text)


if __name__ == "__main__":
    main()
