"""The forms of observations and actions: the graph view, the padded one and the dense one."""

import operator
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from dagym._graphs import Decoder, Observation
from dagym._padding import Padding
from dagym._spaces import features, graph_space, pair_space

Overflow = NDArray[np.int64] | None
"""For each environment, how much a fixed shape has left out."""

_PAIR_TYPE = np.dtype("<i8")
_USUAL_STAGES = 256
_NO_CANDIDATE = -2


class Shape(NamedTuple):
    """The keywords that say what a Python policy sees, and mean nothing to a baseline."""

    view: str
    columns: Sequence[str] | None
    options: bool
    max_candidates: int | None
    max_options: int | None
    max_stages: int | None
    max_edges: int | None

    def request(self) -> dict[str, Any]:
        """Check the keywords, and return the keys of make that ask for them."""
        if self.view not in _VIEWS:
            raise ValueError(f"view is {self.view!r}; it must be 'graph', 'dense' or 'padded'")
        if self.view == "padded" and self.options:
            raise ValueError("options=True needs another view: the padded one chooses stages only")
        for name, size in self._asdict().items():
            if size is None or not name.startswith("max_"):
                continue
            needed = "padded" if name in ("max_stages", "max_edges") else "dense"
            if (self.view == "padded") != (needed == "padded"):
                raise ValueError(f"{name} needs view={needed!r}")
            if operator.index(size) < 1:
                raise ValueError(f"{name} is {size}; it must be at least 1")
        if isinstance(self.columns, str):
            raise ValueError(f"columns is a list of names, such as {self.columns.split(',')}")
        return {
            "view": "dense" if self.view == "dense" else "graph",
            "columns": None if self.columns is None else list(self.columns),
            "options": self.options,
            "edge_features": self.view == "graph",
            "max_candidates": self.max_candidates,
            "max_options": self.max_options,
        }


def open_view(shape: Shape, made: Mapping[str, Any]) -> "GraphView":
    return _VIEWS[shape.view](shape, made)


class GraphView:
    """An action is (candidate, option), as the server takes it. The other views translate."""

    def __init__(self, shape: Shape, made: Mapping[str, Any]) -> None:
        self.columns: dict[str, list[str]] = {
            kind: [column["name"] for column in listed] for kind, listed in made["columns"].items()
        }
        self._shape, self._made = shape, made
        self._short = shape.max_candidates is not None
        self._decode = Decoder(self.columns, shape.options, self._short).decode

    def observation_space(self, count: int | None) -> spaces.Space[Any]:
        """Return the space of one environment, or of a vector of so many."""
        return graph_space(self.columns, self._shape.options, self._short, count)

    def action_space(self, least: Any = None) -> spaces.Space[Any]:
        """Return the space that the present settings need. It is least, if that still serves."""
        bounds = dict(self._made["bounds"])
        if self._short:
            bounds["options"] += 1  # the default comes first, and may be on the shortlist too
        return pair_space(bounds, least)

    def batch(self, sizes: Sequence[int], data: Any) -> tuple[Observation, Overflow]:
        """Decode the packed form's floats and ints, which follow each other in writable memory."""
        return self._decode(sizes, data, True), None

    def single(self, sizes: Sequence[int], data: Any) -> tuple[Observation, Overflow]:
        return self._decode(sizes, data, False), None

    def pair(self, action: Any) -> tuple[int, int]:
        try:
            candidate, option = action
        except TypeError:
            candidate, option = action, -1
        except ValueError:
            message = f"an action is (candidate, option) or a candidate, not {action}"
            raise ValueError(message) from None
        return operator.index(candidate), operator.index(option)

    def pairs(self, actions: NDArray[Any]) -> Any:
        """Return a vector's actions as the server takes them."""
        if actions.dtype.kind != "i":
            return [self.pair(action) for action in actions.tolist()]
        if actions.ndim == 1:
            actions = np.stack([actions, np.full_like(actions, -1)], axis=1)
        if actions.ndim != 2 or actions.shape[1] != 2:
            raise ValueError(f"actions have the shape {actions.shape}; it must be [N, 2] or [N]")
        return actions.astype(_PAIR_TYPE, copy=False).tobytes()

    def actions(self, pairs: NDArray[np.int64]) -> NDArray[np.int64]:
        """The reverse of pairs."""
        return pairs


class FixedView(GraphView):
    """An action is one number: each row has `slots` of them, and the last of all holds."""

    rows: int
    slots: int

    def observation_space(self, count: int | None) -> spaces.Space[Any]:
        return self._space() if count is None else batch_space(self._space(), count)

    def action_space(self, least: Any = None) -> spaces.Space[Any]:
        return least or spaces.Discrete(self.rows * self.slots + 1)

    def single(self, sizes: Sequence[int], data: Any) -> tuple[Observation, Overflow]:
        batch, overflow = self.batch(sizes, data)
        return {key: value[0] for key, value in batch.items()}, overflow

    def pair(self, action: Any) -> tuple[int, int]:
        if np.ndim(action) == 1 and self._shape.view == "dense":
            return super().pair(action)
        row, slot = divmod(operator.index(action), self.slots)
        if (row, slot) == (self.rows, 0):
            return -1, -1
        return row if 0 <= row < self.rows else _NO_CANDIDATE, self._option(slot)

    def pairs(self, actions: NDArray[Any]) -> Any:
        if actions.dtype.kind != "i" or actions.ndim != 1:
            return [self.pair(action) for action in actions.tolist()]
        places = np.add(actions, 1, dtype=np.int64)
        return self._pair_table.take(places, axis=0, mode="clip").tobytes()

    @cached_property
    def _pair_table(self) -> NDArray[np.int64]:
        """The pair of each number from -1 on. The first and the last stand for illegal ones."""
        table = np.empty((self.rows * self.slots + 3, 2), _PAIR_TYPE)
        table[:, 0], slots = np.divmod(np.arange(-1, len(table) - 1), self.slots)
        table[:, 1] = self._option(slots)
        table[[0, -2, -1], 0] = _NO_CANDIDATE, -1, _NO_CANDIDATE
        return table

    def actions(self, pairs: NDArray[np.int64]) -> NDArray[np.int64]:
        rows, options = pairs.T
        if rows.max(initial=0) >= self.rows:
            raise OverflowError(f"the policy chose candidate {rows.max()}; raise max_stages")
        numbers = rows * self.slots + (options if self.slots > 1 else 0)
        return np.where(rows < 0, self.rows * self.slots, numbers)

    def _option(self, slot: Any) -> Any:
        return slot if self.slots > 1 else -1

    def _space(self) -> spaces.Dict:
        raise NotImplementedError


class PaddedView(FixedView):
    """A row for each stage, cut from the graphs here."""

    def __init__(self, shape: Shape, made: Mapping[str, Any]) -> None:
        super().__init__(shape, made)
        most = made["bounds"]["jobs"] * made["bounds"]["stages"]
        self.rows, self.slots = shape.max_stages or min(most, _USUAL_STAGES), 1
        self._padding = Padding(self.rows, shape.max_edges)

    def batch(self, sizes: Sequence[int], data: Any) -> tuple[Observation, Overflow]:
        return self._padding.pad(self._decode(sizes, data, True))

    def _space(self) -> spaces.Dict:
        return self._padding.space(self.columns)


class DenseView(FixedView):
    """A row for each shortlisted candidate and each of its options, as the server sends them."""

    def __init__(self, shape: Shape, made: Mapping[str, Any]) -> None:
        super().__init__(shape, made)
        self.rows, self.slots = made["dense"]["candidates"], made["dense"]["options"]
        self.columns["candidate"] = made["dense"]["columns"]
        self._floats: dict[str, tuple[int, ...]] = {
            "candidate_features": (self.rows, len(self.columns["candidate"]))
        }
        if self.columns["option"]:
            self._floats["option_features"] = (self.rows, self.slots, len(self.columns["option"]))

    def batch(self, sizes: Sequence[int], data: Any) -> tuple[Observation, Overflow]:
        obs, n, start = {}, sizes[0], 0
        for key, shape in self._floats.items():
            obs[key] = np.ndarray((n, *shape), "<f4", data, start)
            start += obs[key].nbytes
        overflow = np.frombuffer(data, "<i4", n, start).astype(np.int64)
        mask = np.ndarray((n, self.rows * self.slots + 1), np.int8, data, start + 4 * n)
        obs["action_mask"], obs["candidate_mask"] = mask, mask[:, : -1 : self.slots]
        return obs, overflow

    def _space(self) -> spaces.Dict:
        parts: dict[str, spaces.Space[Any]] = {k: features(*s) for k, s in self._floats.items()}
        parts["action_mask"] = spaces.MultiBinary(self.rows * self.slots + 1)
        parts["candidate_mask"] = spaces.MultiBinary(self.rows)
        return spaces.Dict(parts)


_VIEWS: dict[str, type[GraphView]] = {"graph": GraphView, "padded": PaddedView, "dense": DenseView}


def unpack(packed: Mapping[str, Any]) -> tuple[Sequence[int], bytearray]:
    """Return an observation of a reply as a view decodes it."""
    return packed["sizes"], bytearray().join((packed["floats"], packed["ints"]))
