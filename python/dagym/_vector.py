"""Many environments, stepped in one round trip."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from dagym._env import Env, PolicyName
from dagym._graphs import Decoder, Observation, unbatch
from dagym._keywords import choice, no_type_errors, wire_seed
from dagym._padding import Padding, check_view, default_stages
from dagym._session import open_environments, scores_info, start_info
from dagym._spaces import covering, graph_space, pair_space
from dagym._tokens import HiddenSpec

_PAIR_TYPE = np.dtype("<i8")
_STEP_KEYS = ("time", "elapsed", "finished", "finish_times", "repaired")
_AUTORESET = {
    AutoresetMode.NEXT_STEP: "next_step",
    AutoresetMode.SAME_STEP: "same_step",
    AutoresetMode.DISABLED: "off",
}


class VectorEnv(gymnasium.vector.VectorEnv[Observation, Any, NDArray[Any]]):
    """num_envs environments with the keywords and methods of Env, on all the server's cores.

    In the graph view an observation is all their graphs joined into one, with offsets, and
    actions have the shape [num_envs, 2], or [num_envs] for default options. `each` has a dict of
    keywords for each environment, which take the place of the common ones.
    """

    metadata = {**Env.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    spec = HiddenSpec()

    @no_type_errors()
    def __init__(
        self,
        num_envs: int = 1,
        env: str | None = None,
        *,
        each: Sequence[Mapping[str, Any]] | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        view: str = "graph",
        max_stages: int | None = None,
        max_edges: int | None = None,
        options: bool = False,
        strict: bool = False,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        check_view(view, max_stages, max_edges, options)
        if num_envs < 1:
            raise ValueError(f"num_envs is {num_envs}; it must be at least 1")
        self.num_envs, self.render_mode = num_envs, render_mode
        mode = AutoresetMode(autoreset_mode)
        settings.update(env=env, options=options)
        fixed = {"n": num_envs, "autoreset": _AUTORESET[mode], "flat": True}
        fixed["each"] = None if each is None else self._own_changes(each)
        # As in gymnasium.make, -1 means no limit.
        fixed["max_episode_steps"] = None if max_episode_steps == -1 else max_episode_steps
        self._session = open_environments(settings, strict, render_mode, **fixed)
        self._call = self._session.call
        self.metadata = {**self.metadata, "autoreset_mode": mode}
        self.description: dict[str, Any] = self._session.made
        self.columns: dict[str, list[str]] = self._session.columns()
        self._decoder = Decoder(self.columns, options)
        self._padding: Padding | None = None
        self._masks: NDArray[np.bool_] | None = None
        self._began = False
        bounds = self.description["bounds"]
        if view == "padded":
            self._padding = Padding(max_stages or default_stages(bounds), max_edges)
            self.single_observation_space = self._padding.space(self.columns)
            self.single_action_space = spaces.Discrete(self._padding.stages + 1)
            self.observation_space = batch_space(self.single_observation_space, num_envs)
        else:
            self.single_observation_space = graph_space(self.columns, options, None)
            self.single_action_space = pair_space(bounds)
            self.observation_space = graph_space(self.columns, options, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Environment i plays seed + i, or seed[i].

        In options, "reset_mask" picks which environments reset. Other keys change what those play
        from now on, as in Env.reset, and "each" has a dict of such changes for each environment.
        """
        options = dict(options or {})
        mask = options.pop("reset_mask", None)
        envs = list(range(self.num_envs))
        if mask is not None:
            envs = np.flatnonzero(self._one_each("reset_mask", mask)).tolist()
        if len(envs) < self.num_envs and not self._began:
            raise ResetNeeded("the first reset must be of all environments")
        seeds, each = self._seeds(seed), options.pop("each", None)
        if each is not None:
            own = self._own_changes(each)
            each = [own[i] for i in envs] or None
        change = choice(options) if options else None
        seeds = [seeds[i] for i in envs]
        reply = self._session.reset(envs=envs, seeds=seeds, change=change, each=each)
        if (change or each) and isinstance(self.single_action_space, spaces.MultiDiscrete):
            wider = covering(self.single_action_space, self.description["bounds"])
            if wider is not self.single_action_space:
                self.single_action_space = wider
                self.action_space = batch_space(wider, self.num_envs)
        if len(envs) < self.num_envs:
            reply["observation"] = self._call({"op": "observe"})["observation"]
        return self._begin(reply, envs)

    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        reply = self._call({"op": "step", "actions": self._pairs(actions)}, self._blank_info)
        batch, numbers, (terminated, truncated, repaired) = self._decoder.decode_flat(reply["flat"])
        info = reply["prepared"]
        rewards, info["time"], info["elapsed"] = numbers
        info["repaired"] = repaired
        for i, job, time in reply["finishes"]:
            info["finished"][i].append(job)
            info["finish_times"][i].append(time)
        if 1 in repaired.tobytes():  # quicker than any(), and this runs at every step
            self._session.warn_of_repair()
        if "scores" in reply:
            self._add_endings(reply, np.flatnonzero(terminated | truncated).tolist(), info)
        if "seeds" in reply:
            self._add_restarts(reply, info)
        return self._in_view(batch, info), rewards, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return which actions of the padded view are legal, with a row for each environment."""
        if self._padding is None:
            raise ValueError("action_masks needs view='padded'; a graph lists its candidates")
        if self._masks is None:
            raise ResetNeeded("call reset before action_masks")
        return self._masks.copy()

    def act(self, policy: PolicyName) -> NDArray[np.int64]:
        """Return the actions that a baseline or checkpoint would take now."""
        actions = self._call({"op": "act", "policy": policy})["actions"]
        if self._padding is not None:
            actions = [self._padding.action(candidate) for candidate, _ in actions]
        return np.array(actions, np.int64)

    def options(self, candidates: Any) -> dict[str, NDArray[Any]]:
        """Return option_ids, option_features and option_offsets for one candidate of each."""
        return self._session.options(candidates)

    def state(self) -> list[dict[str, Any]]:
        states: list[dict[str, Any]] = self._call({"op": "state"})["states"]
        return states

    def record(self) -> list[dict[str, Any]]:
        return self._session.records()

    def snapshot(self) -> list[bytes]:
        return self._session.snapshots()

    def restore(
        self, snapshots: bytes | Sequence[bytes], *, seeds: Sequence[int | None] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Put each environment in its snapshot, or all in one. Seeds draw their futures anew."""
        listed = [snapshots] if isinstance(snapshots, bytes) else list(snapshots)
        each = None if seeds is None else [wire_seed(seed) for seed in seeds]
        return self._begin(
            self._call({"op": "restore", "snapshots": listed, "seeds": each}), range(self.num_envs)
        )

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            gymnasium.logger.warn("render needs a render_mode, such as 'rgb_array'")
            return None
        return tuple(self._session.timelines(self.render_mode))

    def close_extras(self, **kwargs: Any) -> None:
        # Some releases of Gymnasium also call this on an object whose constructor failed.
        if hasattr(self, "_session"):
            self._session.close()

    def _one_each(self, name: str, values: Any) -> Any:
        if len(values) != self.num_envs:
            raise ValueError(f"{name} has {len(values)} entries for {self.num_envs} environments")
        return values

    def _seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, Sequence | np.ndarray):
            return [wire_seed(own) for own in self._one_each("seed", seed)]
        first = operator.index(seed)
        seeds = [wire_seed(first + i) for i in range(self.num_envs)]
        super().reset(seed=first)
        return seeds

    def _own_changes(self, each: Any) -> list[dict[str, Any]]:
        if isinstance(each, Mapping):
            raise ValueError("each is a list, with a dict of keywords for each environment")
        return [choice(own or {}) for own in self._one_each("each", each)]

    def _pairs(self, actions: Any) -> Any:
        actions = np.asarray(actions)
        if self._padding is not None:
            return [(self._padding.candidate(action), -1) for action in actions.tolist()]
        if actions.dtype == _PAIR_TYPE and actions.shape == (self.num_envs, 2):
            return actions.tobytes()
        if actions.ndim == 1:
            return [(candidate, -1) for candidate in actions.tolist()]
        return actions.tolist()

    def _blank_info(self) -> dict[str, Any]:
        """Make the parts of a step's info that need no reply: the masks, and empty lists."""
        count = self.num_envs
        masks = np.ones((len(_STEP_KEYS), count), bool)
        info = {f"_{key}": masks[row] for row, key in enumerate(_STEP_KEYS)}
        for key in ("finished", "finish_times"):
            info[key] = np.fromiter([[] for _ in range(count)], object, count)
        return info

    def _begin(
        self, reply: dict[str, Any], envs: Sequence[int]
    ) -> tuple[Observation, dict[str, Any]]:
        self._began = True
        info: dict[str, Any] = {}
        for k, i in enumerate(envs):
            self._add_info(info, start_info(reply, k), i)
        obs = self._in_view(self._decoder.decode(reply["observation"], True), info)
        if "overflow" in info:
            info["_overflow"] = np.isin(np.arange(self.num_envs), envs)
        return obs, info

    def _add_endings(self, reply: dict[str, Any], ended: list[int], info: dict[str, Any]) -> None:
        endings: list[dict[str, Any]] = [{"scores": scores_info(s)} for s in reply["scores"]]
        if "final_observation" in reply:
            for i, ending in zip(ended, endings, strict=True):
                ending |= {"time": ending["scores"]["end"], "elapsed": float(info["elapsed"][i])}
                ending |= {key: info[key][i] for key in ("finished", "finish_times")}
                ending["repaired"] = bool(info["repaired"][i])
            final = self._decoder.decode(reply["final_observation"], True)
            if self._padding is not None:
                final, overflow = self._padding.pad(final)
                for ending, lost in zip(endings, overflow.tolist(), strict=True):
                    ending["overflow"] = lost
            pairs = zip(unbatch(final), endings, strict=True)
            endings = [{"final_obs": obs, "final_info": ending} for obs, ending in pairs]
        for i, ending in zip(ended, endings, strict=True):
            self._add_info(info, ending, i)

    def _add_restarts(self, reply: dict[str, Any], info: dict[str, Any]) -> None:
        """An environment that was reset by itself has the info of a reset, as in Gymnasium."""
        starts = {**reply, "time": info["time"]}
        for i, seed in enumerate(reply["seeds"]):
            if seed is not None:
                self._add_info(info, start_info(starts, i), i)
                for key in _STEP_KEYS:
                    info[f"_{key}"][i] = key == "time"

    def _in_view(self, batch: Observation, info: dict[str, Any]) -> Observation:
        if self._padding is None:
            return batch
        padded, overflow = self._padding.pad(batch)
        info.update(overflow=overflow, _overflow=np.ones(self.num_envs, bool))
        self._masks = padded["action_mask"].astype(bool)
        return padded
