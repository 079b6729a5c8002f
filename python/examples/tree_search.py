"""Improves on a baseline by searching a tree of snapshots, without seeing the real future."""

import argparse
from typing import Any

import numpy as np

import dagym

SETTINGS: dict[str, Any] = {"scenario": "batch", "jobs": 6, "executors": 10}
BASELINE = "fair"
FUTURES = 4


class TreeSearch:
    """Tries a stage of each job, `depth` decisions deep. The baseline plays on from the leaves.

    The server plays all the rollouts below a node in one request. `scratch` walks the inner nodes.
    """

    def __init__(self, scratch: dagym.Env, depth: int) -> None:
        self.scratch, self.depth = scratch, depth

    def start_episode(self, env: dagym.Env) -> None:
        self.env = env

    def __call__(self, obs: dagym.Observation) -> int:
        choices = branches(obs)
        if len(choices) == 1:
            return choices[0]
        # All choices meet the same futures, so that luck does not decide between them.
        seeds = self.env.np_random.integers(2**62, size=FUTURES).tolist()
        costs = self.costs(self.env.snapshot(), choices, seeds, self.depth)
        return choices[int(costs.argmin())]

    def costs(self, node: bytes, choices: list[int], seeds: list[int], depth: int) -> Any:
        """Return the mean cost to come after each choice, with the best choices below it."""
        if depth == 1:
            return self.scratch.rollout(BASELINE, seeds, choices, snapshot=node).mean(axis=1)
        costs = [[self.descend(node, choice, seed, depth) for seed in seeds] for choice in choices]
        return np.mean(costs, axis=1)

    def descend(self, node: bytes, choice: int, seed: int, depth: int) -> float:
        # With a seed, the restored node keeps nothing that the scheduler does not know.
        self.scratch.restore(node, seed=seed)
        obs, reward, terminated, truncated, _ = self.scratch.step(choice)
        if terminated or truncated:
            return -reward
        seeds = [seed + 1 + i for i in range(FUTURES)]
        below = self.costs(self.scratch.snapshot(), branches(obs), seeds, depth - 1)
        return float(below.min()) - reward


def branches(obs: dagym.Observation) -> list[int]:
    """Return the first candidate of each job."""
    _, firsts = np.unique(obs["stage_job"][obs["candidates"]], return_index=True)
    return [int(first) for first in firsts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--depth", type=int, default=2)
    parser.add_argument("--quick", action="store_true", help="two episodes of three jobs")
    args = parser.parse_args()
    settings, episodes = ({**SETTINGS, "jobs": 3}, 2) if args.quick else (SETTINGS, 10)
    with dagym.Env(**settings) as scratch:
        search = TreeSearch(scratch, args.depth)
        print(dagym.evaluate(search, baselines=[BASELINE, "fifo"], episodes=episodes, **settings))


if __name__ == "__main__":
    main()
