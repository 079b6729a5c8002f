#!/usr/bin/env python3
"""Measures the plug-in on real Spark against FAIR with a pool for each query, and prints a table.

It needs SPARK_HOME, the jar of spark-plugin/build, and evaluate on PATH. Runs whose tasks sleep go
side by side. Each run's files stay in the folder --out, and a run that is there is not repeated.
"""

import argparse
import csv
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from os import cpu_count
from pathlib import Path

SUBMIT = Path(__file__).resolve().parent / "submit"
HISTORY_SEED = 1
FAIR = "FAIR"
DEFAULT_POLICY = "default"


@dataclass(frozen=True)
class Run:
    """One run of the example, under Spark's FAIR or under a policy of the plug-in."""

    out: Path
    api: str
    seed: int
    policy: str = FAIR
    history: bool = True
    queries: int = 30
    computes: bool = False

    @property
    def folder(self) -> Path:
        policy = re.sub(r"\W+", "_", self.policy)
        tasks = "compute" if self.computes else "sleep"
        return self.out / f"{self.api}-{tasks}-{self.queries}-{self.seed}-{policy}"

    @property
    def fair(self) -> "Run":
        return replace(self, policy=FAIR, history=True)

    @property
    def past(self) -> "Run":
        """The run whose event log is this one's history."""
        return replace(self.fair, seed=HISTORY_SEED)

    def command(self) -> list[str]:
        events = self.folder / "events"
        settings = ["spark.eventLog.enabled=true", f"spark.eventLog.dir={events.as_uri()}"]
        if self.policy == FAIR:
            settings.append("spark.scheduler.mode=FAIR")
        else:
            settings.append("spark.plugins=io.github.dagym.DagymPlugin")
            if self.policy != DEFAULT_POLICY:
                settings.append(f"spark.dagym.policy={self.policy}")
            if self.history:
                settings.append(f"spark.dagym.history={self.past.folder / 'events'}")
        slots = (cpu_count() or 1) if self.computes else 16
        load = [f"api={self.api}", f"seed={self.seed}", f"queries={self.queries}"]
        if self.computes:
            # Spark's own work needs a part of the same cores.
            load += ["tasks=compute", "load=0.7", f"scale={slots / 24}"]
        options = [f"--master=local[{slots}]", *(f"--conf={setting}" for setting in settings)]
        return [str(SUBMIT), "Load", *options, "--", *load]

    def play(self) -> None:
        if (self.folder / "times.csv").exists():
            return
        shutil.rmtree(self.folder, ignore_errors=True)
        (self.folder / "events").mkdir(parents=True)
        with (self.folder / "spark.log").open("w") as log:
            done = subprocess.run(self.command(), stdout=subprocess.PIPE, stderr=log, check=False)
        if done.returncode != 0:
            sys.exit(f"a run failed: see {log.name}")
        (self.folder / "times.csv").write_bytes(done.stdout)

    def times(self) -> list[float]:
        with (self.folder / "times.csv").open() as file:
            return [float(row["seconds"]) for row in csv.DictReader(file)]

    def fallbacks(self) -> tuple[int, int]:
        """Counts the tasks that were placed for want of advice, and all tasks."""
        log = self.folder / "spark.log"
        counts = re.findall(r"fell back for (\d+) of (\d+) tasks", log.read_text())
        if not counts or "dagym is off" in log.read_text():
            sys.exit(f"the plug-in was off: see {log}")
        return int(counts[-1][0]), int(counts[-1][1])

    def predicted(self) -> float:
        """Replays the log of the FAIR run, and returns the ratio of the mean completion times."""
        policy = self.policy
        if policy == DEFAULT_POLICY:
            policy = re.findall(r"the policy is (\S+)", (self.folder / "spark.log").read_text())[0]
        jobs = self.folder / "simulated.csv"
        replay = [f"--workload={self.fair.folder / 'events'}", "--scenario=trace", "--no-tune"]
        command = ["evaluate", *replay, f"--policy=fair,{policy}", f"--jobs-csv={jobs}"]
        subprocess.run(command, capture_output=True, check=True)
        totals = {"fair": 0.0, policy: 0.0}
        with jobs.open() as file:
            for row in csv.DictReader(file):
                # Job 0 is the example's warm-up, which it does not time.
                if row["job"] != "0":
                    totals[row["policy"]] += float(row["finish"]) - float(row["arrival"])
        return totals[policy] / totals["fair"]


def play(runs: Iterable[Run], at_once: int) -> None:
    with ThreadPoolExecutor(at_once) as pool:
        started = []
        for run in dict.fromkeys(runs):
            if not (run.folder / "times.csv").exists():
                print("playing", run.folder.name, file=sys.stderr)
                started.append(pool.submit(run.play))
                time.sleep(1)
        for run_started in started:
            run_started.result()


def print_table(runs: list[Run]) -> None:
    print("| queries | policy | history | seed | FAIR's mean, s | mean to FAIR's |", end="")
    print(" slowest to FAIR's | predicted | fell back |")
    print("|---" * 9 + "|")
    for run in runs:
        fair, steered = run.fair.times(), run.times()
        cells = [
            f"{run.queries} {run.api}",
            run.policy,
            "another seed's" if run.history else "none",
            str(run.seed),
            f"{statistics.mean(fair):.1f}",
            f"{statistics.mean(steered) / statistics.mean(fair):.3f}",
            f"{max(steered) / max(fair):.3f}",
            f"{run.predicted():.3f}",
            "{} of {}".format(*run.fallbacks()),
        ]
        print("|", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "experiment",
        choices=["history", "learning", "compute"],
        help="30 queries with another seed's log; 90 with none; or 30 that compute, in turn",
    )
    parser.add_argument("--out", type=Path, default=Path("runs/spark-plugin"))
    parser.add_argument("--api", nargs="+", choices=["rdd", "sql"], default=["rdd", "sql"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[1000, 1001, 1002])
    parser.add_argument("--policy", nargs="+", default=[DEFAULT_POLICY])
    parser.add_argument("--at-once", type=int, default=4, help="how many runs go side by side")
    arguments = parser.parse_args()
    if HISTORY_SEED in arguments.seeds:
        parser.error(f"seed {HISTORY_SEED} is that of the history")

    learning, computes = arguments.experiment == "learning", arguments.experiment == "compute"
    runs = [
        Run(
            arguments.out.resolve(),
            api,
            seed,
            policy,
            not learning,
            90 if learning else 30,
            computes,
        )
        for api in arguments.api
        for seed in arguments.seeds
        for policy in arguments.policy
    ]
    at_once = 1 if computes else arguments.at_once
    play((run.past for run in runs if run.history), at_once)
    play((arm for run in runs for arm in (run.fair, run)), at_once)
    print_table(runs)


if __name__ == "__main__":
    main()
