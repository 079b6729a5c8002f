"""A small paper: when some jobs matter ten times more than others, does learning beat the rules?

It trains an agent for the weighted completion time from three seeds, on random loads, fits a rule
of its own, and scores both against tuned baselines at two loads. It leaves the table as Markdown
and LaTeX, the page, and a row for each job.
"""

import argparse
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import dagym

MODEL = {"objective": "weighted_jct", "weights": "1-10", "executors": 20}
BASELINES = ["wsw", "srpt", "fair"]
TRAINING_LOADS, TEST_LOADS = (0.4, 0.9), [0.6, 0.85]
TRAINING_SEEDS = (1, 2, 3)


@dataclass(frozen=True)
class Effort:
    jobs: int
    training: list[str]
    tuning_episodes: int
    test_episodes: int


FULL = Effort(jobs=50, training=["--steps=3000000"], tuning_episodes=200, test_episodes=30)
QUICK = Effort(
    jobs=4, training=["--steps=1000", "--batch=1000"], tuning_episodes=20, test_episodes=3
)


class WeightedRule:
    """Serves the job with the least work left, discounted by a power of its weight."""

    def __init__(self, power: float) -> None:
        self.power = power

    def start_episode(self, env: dagym.Env) -> None:
        self.columns = [env.columns["job"].index(name) for name in ("work_left", "weight")]

    def __call__(self, obs: dagym.Observation) -> int:
        # Both columns are on a logarithmic scale, on which a power is a factor.
        work, weight = obs["job_features"][obs["stage_job"][obs["candidates"]]].T[self.columns]
        return int(np.argmin(work - self.power * weight))


def urgent_jct(record: dict[str, Any]) -> float:
    """The mean completion time of the heavier half of the jobs."""
    _, arrival, _, finish = record["jobs"].T
    weight = record["job_terms"][:, 0]
    return float((finish - arrival)[weight >= np.median(weight)].mean())


def train(folder: Path, seed: int, effort: Effort) -> Path:
    """Train one agent, or go on with one that an earlier call began."""
    flags = [f"--out={folder}", f"--seed={seed}", f"--jobs={effort.jobs}", "--episodes=0"]
    flags += [f"--set={key}={value}" for key, value in MODEL.items()]
    flags += ["--load-range={},{}".format(*TRAINING_LOADS), *effort.training]
    if folder.exists():
        flags.append("--resume")
    subprocess.run([dagym.command_path("train"), *flags], check=True)
    return folder / "best.safetensors"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("paper"), help="the folder to fill")
    parser.add_argument("--quick", action="store_true", help="every step, with next to no effort")
    args = parser.parse_args()
    effort = QUICK if args.quick else FULL
    args.out.mkdir(parents=True, exist_ok=True)

    agents = [train(args.out / f"seed-{seed}", seed, effort) for seed in TRAINING_SEEDS]
    scenario: dict[str, Any] = {"jobs": effort.jobs, "set": MODEL}
    fitted = dagym.tune(
        WeightedRule,
        {"power": (0, 4)},
        episodes=effort.tuning_episodes,
        load_range=TRAINING_LOADS,
        **scenario,
    )
    print("the rule's settings:", fitted)
    result = dagym.evaluate(
        {"tuned rule": WeightedRule(**fitted), "learned": agents},
        baselines=BASELINES[:1] if args.quick else BASELINES,
        episodes=effort.test_episodes,
        tune=None if args.quick else True,
        sweep={"load": TEST_LOADS},
        measures={"urgent_jct": urgent_jct},
        report=args.out / "report.html",
        jobs_csv=args.out / "jobs.csv",
        **scenario,
    )
    (args.out / "table.md").write_text(result.markdown, encoding="utf-8")
    (args.out / "table.tex").write_text(result.latex, encoding="utf-8")
    print(result)


if __name__ == "__main__":
    main()
