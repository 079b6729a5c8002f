"""Fits a user's heuristic with the tuner that fits the baselines."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from dagym._connection import Connection
from dagym._players import OwnPolicy, Player


@dataclass(frozen=True)
class Param:
    """A number to tune, from low to high. With log it is varied by factors.

    The default is the value to beat. It is the middle of the range unless it is given.
    """

    low: float
    high: float
    default: float | None = None
    log: bool = False

    def _start(self) -> float:
        if self.default is not None:
            return self.default
        if self.log and self.low > 0:
            return float(abs(self.low * self.high) ** 0.5)
        return (self.low + self.high) / 2


def tune(
    make_policy: Callable[..., OwnPolicy],
    params: Mapping[str, Param | tuple[float, float]],
    *,
    episodes: int | None = None,
    **settings: Any,
) -> dict[str, float]:
    """Return the values of params under which make_policy(**values) has the lowest objective.

    It plays seeds that evaluate cannot be given, and with a holdout, the jobs not held out.

    Args:
        make_policy: takes the values as keywords, and returns a policy as evaluate takes it.
        params: for each keyword, a Param or a pair (low, high).
        episodes: about how many to play in all. The default is 200 for each of params.
        settings: the keywords of Env.
    """
    costs: list[list[float]] = []
    described = [_describe(name, given) for name, given in params.items()]
    request = {"op": "fit", "params": described, "episodes": episodes, "costs": costs}
    tuner = Connection(settings.get("address"), settings.get("token"))
    with closing(tuner), closing(Player(settings)) as player:
        while "best" not in (asked := tuner.call(request)):
            policies = (make_policy(**dict(zip(params, v, strict=True))) for v in asked["values"])
            costs.append([_total_cost(player, policy, asked["seeds"]) for policy in policies])
    return dict(zip(params, asked["best"], strict=True))


def _describe(name: str, given: Param | tuple[float, float]) -> dict[str, Any]:
    param = given if isinstance(given, Param) else Param(*given)
    bounds = {"min": param.low, "max": param.high}
    return {"name": name, "default": param._start(), "log": param.log, **bounds}


def _total_cost(player: Player, policy: OwnPolicy, seeds: list[int]) -> float:
    endings = player.play(policy, seeds)
    if any(ending.truncated for ending in endings):
        raise ValueError("an episode was cut short, so its cost says nothing: lift the limit on it")
    return sum(ending.cost for ending in endings)
