"""Trains from nothing, and scores what comes out."""

import shlex
import statistics

from cells import gap, ratio, table
from lab import Lab, Score

SEEDS = (1, 2, 3)
LOOK_AHEAD = "option.optimistic,option.children,option.mean_child,option.gather,option.apart"
# Each sets one number of the method so that its trick is off.
TRICKS = {
    "the critic": "critic=0",
    "averaging the weights": "averaging=0",
    "the margin on holding": "hold_margin=0",
    "the entropy bonus": "entropy=0",
    "skipping certain choices": "certain=1",
}


def scored(lab: Lab, benchmark: str, weights: str) -> Score:
    scores = lab.scores(f"--benchmark {benchmark} {lab.data_for(benchmark)}", [weights])
    return next(score for score in scores if score["kind"] == "learned")


def first_run(lab: Lab, seed: int) -> tuple[str, int]:
    return lab.train(f"first-{seed}", f"--time 1m --seed {seed}")


def first(lab: Lab) -> str:
    """The README's first command. It needs a quiet machine."""
    rows = []
    for seed in SEEDS:
        weights, steps = first_run(lab, seed)
        rows.append([str(seed), f"{steps / 1e6:.1f} M", ratio(scored(lab, "spark-v1", weights))])
    return table(["`--seed`", "decisions", "ratio"], rows)


def minute(lab: Lab) -> str:
    """Taillard's gap after a short training with the defaults. It needs a quiet machine."""
    rows = []
    for time in ("5s", "1m"):
        flags = f"--benchmark taillard-v1 --time {time}"
        runs = [lab.train(f"shop-{time}-{seed}", f"{flags} --seed {seed}") for seed in SEEDS]
        gaps = [gap(scored(lab, "taillard-v1", weights)) for weights, _ in runs]
        steps = statistics.mean(steps for _, steps in runs)
        rows.append([f"`{time}`", f"{steps / 1e6:.1f} M", ", ".join(gaps)])
    return table(["`--time`", "decisions", "gap, for three seeds"], rows)


def three_seeds(lab: Lab, name: str, flags: str, scenario: str, rule: str) -> list[float]:
    """Each seed's ratio to a rule. The method is chosen by these, so they avoid the test seeds."""
    runs = [lab.train(f"{name}-{seed}", f"{flags} --seed {seed}")[0] for seed in SEEDS]
    best, *learned = lab.scores(f"{scenario} --seed 5000", [rule, *runs])
    return [score["objective"] / best["objective"] for score in learned]


def spread(ratios: list[float]) -> list[str]:
    return [f"{statistics.mean(ratios):.3f}", ", ".join(f"{one:.3f}" for one in ratios)]


def ablation(lab: Lab) -> str:
    """Each trick where the network starts from a rule, and where it starts from nothing."""
    stream = (
        "--workload workflows:tasks=10-100:ccr=0.2-2:jobs=500 --jobs 40 --load 0.5"
        " --set network=shared --set offer=ready --set estimates=noisy"
    )
    problems = [
        ("spark", "--imitate best --steps 1500000", "", "srpt-curve"),
        ("stream", f"{stream} --imitate none --batch 8192 --steps 1500000", stream, "dynamic"),
    ]
    rows = []
    for trick, change in {"nothing": "varied=0", **TRICKS}.items():
        cells = []
        for name, flags, scenario, rule in problems:
            method = f"{flags} --evolution 0 --method varied=0 --method {shlex.quote(change)}"
            folder = f"{name}-no-{change.partition('=')[0]}"
            cells += spread(three_seeds(lab, folder, method, scenario, rule))
        rows.append([trick, *cells])
    return table(["without", "`spark`", "each seed", "workflows", "each seed"], rows)


def graph(lab: Lab) -> str:
    """What messages win back of the look-ahead columns, on workflows with much data."""
    jobs = "--set machines=4-16 --workload workflows:tasks=20-60:ccr=1-5"
    networks = {
        "with the look-ahead columns": "",
        "without them": f"--without {LOOK_AHEAD}",
        "without them, with messages": f"--without {LOOK_AHEAD} --depth 1 --aggregation max",
    }
    rows = []
    for number, (label, network) in enumerate(networks.items()):
        flags = f"{jobs}:seed=1 {network} --imitate none --evolution 0 --method varied=0"
        scenario = f"{jobs}:seed=2 --episodes 400"
        ratios = three_seeds(lab, f"graph-{number}", f"{flags} --steps 600000", scenario, "heft")
        rows.append([label, *spread(ratios)])
    return table(["network", "ratio to `heft`", "each seed"], rows)


def backlog(lab: Lab) -> str:
    """The time of a decision among many jobs and among few. It needs a quiet machine."""
    rows = [[f"`{name}`", figures] for name, figures in lab.benchmark("agent/gnn", "Backlog")]
    return table(["`pretrained` of", "a decision"], rows)
