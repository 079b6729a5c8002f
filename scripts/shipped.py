"""Scores the shipped models on their benchmarks."""

import itertools
import statistics

from cells import by_rule, gap, ratio, rival, short, table, times
from lab import Comparison, Lab, Score

# A search takes thousands of times as long as its base, so it plays few and short episodes.
SEARCH_EPISODES = 6
SEARCH_JOBS = {"spark": 30, "slots": 60, "rigid": 128, "packing": 40, "queues": 12, "sharing": 60}
# In these a few jobs carry the cost, so their own 100 episodes leave a ratio unsure by 5%.
HEAVY_TAILED = ("slots-deadlines-v1", "rigid-v1")
LATER_BENCHMARKS = ("carbon", "taillard", "workflow")


def jobs_and_settings(lab: Lab, benchmark: Comparison) -> str:
    """The flags of a benchmark, but for its arrivals and its cluster's size."""
    settings = benchmark["settings"]
    flags = [f"--env {settings['env']}", lab.data_for(benchmark["name"])]
    for key in ("objective", "estimates", "interpolation", "weights", "deadlines"):
        if settings["set"].get(key):
            flags.append(f"--set {key}={settings['set'][key]}")
    return " ".join(flags)


def searched(lab: Lab, benchmark: Comparison) -> str:
    settings, best = benchmark["settings"], benchmark["policies"][0]["name"]
    jobs = min(settings["jobs"], SEARCH_JOBS[settings["env"]])
    arrivals = f"--load {settings['load']:.3f}" if settings["load"] else "--scenario batch"
    length = f"--jobs {jobs} --episodes {SEARCH_EPISODES}"
    flags = f"{jobs_and_settings(lab, benchmark)} {arrivals} {length} --no-tune"
    _, search = lab.scores(flags, [best, f"search:base={best}"])
    ends = search["objective_ratio_low"], search["objective_ratio_high"]
    low, high = ("∞" if end is None else f"{end:.2f}" for end in ends)
    return f"{search['objective_ratio']:.2f} ({low} to {high})"


def learned(scores: list[Score]) -> Score:
    return next(score for score in scores if score["kind"] == "learned")


def block(lab: Lab, name: str, seed: int) -> list[Score]:
    """A benchmark's scores on the seeds from the given one."""
    flags = f"--benchmark {name} {lab.data_for(name)} --seed {seed}"
    if name not in HEAVY_TAILED:
        return lab.scores(flags, [])
    # Ten times the episodes would take minutes with all the rules, so only the best one plays.
    brief = lab.compare(f"{flags} --episodes 2", [])
    settings, (best, *_, model) = brief["settings"], brief["policies"]
    arrivals = f"--jobs {settings['jobs']} --load {settings['load']:.3f}"
    flags = f"{jobs_and_settings(lab, {**brief, 'name': name})} {arrivals} --seed {seed}"
    return lab.scores(f"{flags} --episodes 1000", [best["name"], model["name"]])


def suite(lab: Lab) -> str:
    rows, ratios = [], []
    for name in lab.benchmarks():
        if name.startswith("taillard"):
            continue
        blocks = [block(lab, name, seed) for seed in (1000, 2000)]
        models, best = [learned(scores) for scores in blocks], rival(blocks[0])
        if not name.startswith(LATER_BENCHMARKS):
            ratios.append([model["best_baseline"]["ratio"] for model in models])
        cells = [*map(ratio, models), times(models[0], best, "p99_jct"), by_rule(models[0])]
        rows.append([f"`{name}`", f"`{short(best)}`", *cells])
    means = [f"{statistics.geometric_mean(column):.3f}" for column in zip(*ratios, strict=True)]
    rows.append(["geometric mean of the first eleven", "", *means, "", ""])
    head = ["benchmark", "best rule", "seeds from 1000", "from 2000", "p99", "by rule"]
    return table(head, rows)


def room(lab: Lab) -> str:
    """What a search gains over the best rule, and what nothing can."""
    rows = []
    for name, benchmark in lab.suite().items():
        if not name.startswith(LATER_BENCHMARKS):
            best = rival(benchmark["policies"])
            of_mean = benchmark["settings"]["set"]["objective"] == "jct"
            floor = f"{benchmark['floor'] / best['mean_jct']:.2f}" if of_mean else ""
            rows.append([f"`{name}`", searched(lab, benchmark), floor])
    return table(["benchmark", "`search`", "floor"], rows)


def shops(lab: Lab) -> str:
    def public(folder: str) -> str:
        known = lab.shared / f"data/shops/best-known/{folder.split('/')[-1]}.csv"
        return f"{lab.workload(f'shops/{folder}')} --best-known {known} --no-tune"

    sets = {
        "Taillard, gap": ("--benchmark taillard-v1", "L2D 25.5%, 20.5%; SPN 13.4%, 8.4%"),
        "Brandimarte 1 to 10, mean makespan": (public("brandimarte"), "DANIEL 184.4, 180.8"),
        "Hurink's rdata, gap": (public("hurink/rdata"), "DANIEL 11.4%, 4.95%"),
        "edata": (public("hurink/edata"), "DANIEL 14.4%, 8.7%"),
        "vdata": (public("hurink/vdata"), "DANIEL 3.3%, 0.69%"),
    }
    rows = []
    for label, (flags, published) in sets.items():
        policies = ["fdd", "mwkr", "pretrained:shop", "best-of:n=128:base=pretrained:shop"]
        *rules, greedy, sampled = lab.scores(flags, policies)
        scores = min(rules, key=lambda rule: rule["gap"]), greedy, sampled
        cells = [f"{s['objective']:.1f}" if "makespan" in label else gap(s) for s in scores]
        rows.append([label, *cells, by_rule(greedy), published])
    head = ["instances", "best rule", "greedy", "best of 128", "by rule"]
    return table([*head, "published: greedy, sampled"], rows)


def workflows(lab: Lab) -> str:
    rows = []
    for ccr in (0.2, 1, 5):
        plans, models, shares = [], [], []
        files = sorted((lab.shared / "data/workflows").glob("*.json"))
        for file, machines in itertools.product(files, (4, 8, 16)):
            cluster = f"--scenario trace --set machines={machines} --set ccr={ccr} --episodes 10"
            flags = f"{lab.workload(f'workflows/{file.name}')} {cluster}"
            heft, portfolio, model = lab.scores(flags, ["heft", "portfolio", "pretrained"])
            plans.append(portfolio["objective"] / heft["objective"])
            models.append(model["objective"] / heft["objective"])
            shares.append(model["guard"]["share"])
        means = [f"{statistics.geometric_mean(ratios):.3f}" for ratios in (plans, models)]
        rows.append([str(ccr), *means, f"{max(models):.2f}", f"{statistics.mean(shares):.1%}"])
    return table(["`ccr`", "`portfolio`", "`pretrained`", "its worst case", "by rule"], rows)
