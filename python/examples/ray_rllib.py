"""Trains RLlib's PPO on the dense view. Each env runner starts a server of its own."""

import argparse
from typing import Any

import gymnasium
import local_ray
import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.tune import register_env
from torch import nn

import dagym

SETTINGS: dict[str, Any] = {"scenario": "batch", "jobs": 5, "executors": 10}
SETTINGS |= {"view": "dense", "max_candidates": 8}
SETTINGS["columns"] = [
    *("stage.runnable", "stage.work_left", "stage.critical_share", "job.work_left"),
    *("job.is_source", "global.jobs", "option.job_executors", "option.stage_work_per_executor"),
]
REWARD_SCALE = 0.01
WIDTH = 32


class MaskedPolicy(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    """Scores every row and option with the same weights, and forbids the masked actions."""

    def setup(self) -> None:
        self.row = nn.Linear(self.observation_space["candidate_features"].shape[-1], WIDTH)
        self.option = nn.Linear(self.observation_space["option_features"].shape[-1], WIDTH)
        self.choose, self.hold = nn.Linear(WIDTH, 1), nn.Linear(WIDTH, 1)
        self.value = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Tanh(), nn.Linear(WIDTH, 1))

    def _summary(self, obs: Any) -> Any:
        """Return the mean embedding of the rows in use."""
        used = obs["candidate_mask"][..., None].float()
        rows = self.row(obs["candidate_features"]).tanh()
        return (rows * used).sum(dim=1) / used.sum(dim=1).clamp(min=1)

    def _forward(self, batch: Any, **kwargs: Any) -> Any:
        obs = batch[Columns.OBS]
        both = self.row(obs["candidate_features"])[:, :, None] + self.option(obs["option_features"])
        # Holding seldom pays, so it starts out unlikely.
        hold = self.hold(self._summary(obs)) - 3
        logits = torch.cat([self.choose(both.tanh()).flatten(1), hold], 1)
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(obs["action_mask"] == 0, -1e9)}

    def compute_values(self, batch: Any, embeddings: Any = None) -> Any:
        return self.value(self._summary(batch[Columns.OBS]))[:, 0]


def make_env(settings: dict[str, Any]) -> gymnasium.Env[Any, Any]:
    env = dagym.Env(**settings)
    return gymnasium.wrappers.TransformReward(env, lambda reward: float(reward) * REWARD_SCALE)


def build(batch: int) -> Any:
    register_env("dagym", make_env)
    return (
        PPOConfig()
        # Strict, so that an action that the mask should have stopped is an error.
        .environment("dagym", env_config={**SETTINGS, "strict": True}, disable_env_checking=True)
        # Half a CPU each, since a runner often waits for its server.
        .env_runners(num_env_runners=2, num_cpus_per_env_runner=0.5)
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedPolicy))
        .training(train_batch_size_per_learner=batch, minibatch_size=256, num_epochs=4, lr=3e-3)
        # RLlib's default is whole returns, which the luck of the jobs makes too noisy.
        .training(lambda_=0.9, use_kl_loss=False)
        .debugging(seed=0)
        .build_algo()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=10)
    parser.add_argument("--quick", action="store_true", help="one small iteration")
    args = parser.parse_args()
    torch.set_num_threads(1)
    iterations, batch, episodes = (1, 512, 2) if args.quick else (args.iterations, 2048, 100)
    ray.init(**local_ray.INIT)
    algorithm = build(batch)
    for iteration in range(1, iterations + 1):
        mean_return = algorithm.train()["env_runners"]["episode_return_mean"]
        print(f"iteration {iteration}: mean cost {-mean_return / REWARD_SCALE:.0f} job-seconds")
    module = algorithm.get_module()

    def rllib_ppo(obs: dagym.Observation) -> int:
        batch = {Columns.OBS: {key: torch.from_numpy(value[None]) for key, value in obs.items()}}
        return int(module.forward_inference(batch)[Columns.ACTION_DIST_INPUTS].argmax())

    print(dagym.evaluate(rllib_ppo, baselines=["fair", "random"], episodes=episodes, **SETTINGS))
    algorithm.stop()


if __name__ == "__main__":
    main()
