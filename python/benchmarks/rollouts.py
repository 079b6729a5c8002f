"""Measures rollouts in the server against the same rollouts as a loop of act and step."""

import argparse
import time

import dagym


def step_through(env: dagym.Env, snapshot: bytes, policy: str, seed: int) -> float:
    env.restore(snapshot, seed=seed)
    cost, over = 0.0, False
    while not over:
        _, reward, terminated, truncated, _ = env.step(env.act(policy))
        cost, over = cost - reward, terminated or truncated
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--env", default="spark")
    parser.add_argument("--workload")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--policy", help="a baseline with no memory; the default is the first")
    parser.add_argument("--rollouts", type=int, default=40, help="25 times as many in the server")
    settings = vars(parser.parse_args())
    policy, count = settings.pop("policy"), settings.pop("rollouts")
    with dagym.Env(scenario="batch", **settings) as env:
        policy = policy or env.description["policies"][0]
        env.reset(seed=0)
        snapshot = env.snapshot()
        start = time.perf_counter()
        looped = [step_through(env, snapshot, policy, seed) for seed in range(count)]
        middle = time.perf_counter()
        (costs,) = env.rollout(policy, range(25 * count), snapshot=snapshot)
        slow, quick = (middle - start) / count, (time.perf_counter() - middle) / len(costs)
    print(f"act and step: {1e3 * slow:.2f} ms a rollout, mean cost {sum(looped) / count:.1f}")
    print(f"rollout: {1e3 * quick:.3f} ms, mean cost on those seeds {costs[:count].mean():.1f}")
    print(f"{slow / quick:.1f} times as fast")


if __name__ == "__main__":
    main()
