"""Scores the shipped models, and the README's first command, far from their training."""

import itertools
from typing import NamedTuple

from cells import ratio, table
from lab import Lab
from learning import first_run
from shipped import learned

# Each model's size setting, its usual size, and its best rules.
MODELS = {
    "spark": ("executors", 50, "srpt-wary srpt-curve srpt weighted-fair fair"),
    "slots": ("slots", 64, "reserve least-work fair"),
    "rigid": ("procs", 128, "relaxed easy sjf"),
    "packing": ("hosts", 20, "least-volume capacity entropy pack"),
    "queues": ("workers", 100, "bottleneck srjf stf"),
    "sharing": ("nodes", 8, "ss-thrifty ss-sjf ss"),
    "workflow": ("machines", 8, "dynamic heft wsw min-min"),
}
# A folder is one pool of jobs. Files that need no flag to be read are all played.
TRACES = (
    *("workflows", "traces/spark", "traces/wfformat", "traces/dax/*"),
    *("traces/alibaba/*", "traces/swf/*", "traces/tables/*.txt"),
)


class Case(NamedTuple):
    """least is the lower end of the 95% interval of the ratio to the best untuned rule."""

    least: float
    ratio: str
    where: str
    by_rule: float


def cases(lab: Lab, model: str, weights: str) -> list[Case]:
    setting, usual, rules = MODELS[model]
    data, found = lab.shared / "data", []
    traces = [path for pattern in TRACES for path in sorted(data.glob(pattern))]
    for trace, load, factor in itertools.product(traces, (0.02, 0.7), (0.1, 1, 10)):
        size = f"{setting}={max(1, round(usual * factor))}"
        flags = f"--env {model} {lab.workload(str(trace))} --scenario stream --load {load}"
        flags += f" --set {size} --set objective=jct --jobs 30 --no-tune"
        if lab.fits(flags):
            score = learned(lab.scores(f"{flags} --episodes 6", [*rules.split(), weights]))
            against = score["best_baseline"]
            least = against["ratio"] if against["ratio_low"] is None else against["ratio_low"]
            where = f"`{trace.name}`, load {load}, `{size}`"
            found.append(Case(least, ratio(score), where, score["guard"]["share"]))
    return found


def away(lab: Lab) -> str:
    policies = [(model, "`pretrained`", "pretrained") for model in MODELS]
    policies.append(("spark", "`train --time 1m`", first_run(lab, 1)[0]))
    rows = []
    for model, label, weights in policies:
        found = cases(lab, model, weights)
        worst, by_rule = max(found), sum(case.by_rule for case in found) / len(found)
        cells = [str(len(found)), f"{by_rule:.0%}", worst.ratio, worst.where]
        rows.append([f"`{model}`", label, *cells])
    return table(["model", "weights", "cases", "by rule", "worst ratio", "where"], rows)
