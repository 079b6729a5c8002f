"""Trains from nothing, and scores what comes out."""

import shlex
from concurrent.futures import ThreadPoolExecutor

from cells import ratio, table
from lab import Lab, Score

SEEDS = (1, 2, 3)
STEPS = 8_000_000
DEEP_DAGS = "--workload layered:layers=6-14:width=1-4 --jobs 60"
PATH_COLUMNS = (
    "stage.critical_path_work,stage.critical_path_time,stage.critical_share,stage.most_critical,"
    "stage.descendant_work,job.critical_path_time,job.width"
)


def scored(lab: Lab, benchmark: str, weights: str) -> Score:
    scores = lab.scores(f"--benchmark {benchmark} {lab.data_for(benchmark)}", [weights])
    return next(score for score in scores if score["kind"] == "learned")


def first(lab: Lab) -> str:
    rows = []
    for seed in SEEDS:
        weights, steps = lab.train(f"first-{seed}", f"--time 1m --seed {seed}")
        rows.append([str(seed), f"{steps / 1e6:.1f} M", ratio(scored(lab, "spark-v1", weights))])
    return table(["`--seed`", "decisions", "ratio"], rows)


def defaults(lab: Lab) -> str:
    runs = [
        (name, seed)
        for name in lab.benchmarks()
        for seed in (SEEDS if name == "slots-v1" else SEEDS[:1])
    ]

    def row(run: tuple[str, int]) -> list[str]:
        name, seed = run
        flags = f"--benchmark {name} {lab.data_for(name)} --seed {seed} --steps {STEPS}"
        weights, _ = lab.train(f"{name}-{seed}", flags)
        return [f"`{name}`", str(seed), ratio(scored(lab, name, weights))]

    # A second run fills the cores while the first is in a serial part.
    with ThreadPoolExecutor(2) as pool:
        return table(["benchmark", "`--seed`", "ratio"], pool.map(row, runs))


def longer(lab: Lab) -> str:
    rows = []
    for name in lab.benchmarks():
        flags = f"--benchmark {name} {lab.data_for(name)} --seed 1 --time 15m"
        weights, steps = lab.train(f"{name}-longer", flags)
        rows.append([f"`{name}`", f"{steps / 1e6:.0f} M", ratio(scored(lab, name, weights))])
    return table(["benchmark", "decisions", "ratio"], rows)


def graph(lab: Lab) -> str:
    rows = []
    for messages in ("up", "none"):
        flags = f"{DEEP_DAGS} --without {PATH_COLUMNS} --messages {messages} --steps 2000000"
        runs = [lab.train(f"{messages}-{seed}", f"{flags} --seed {seed}")[0] for seed in SEEDS]
        group = shlex.quote(f"learned={','.join(runs)}")
        scores = lab.scores(f"{DEEP_DAGS} --group {group}", ["srpt-curve", "srpt"])
        rows.append([f"`{messages}`", ratio(scores[-1])])
    return table(["`--messages`", "three seeds, to the best rule"], rows)
