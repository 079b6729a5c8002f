"""Keeps a server's token out of specs, pickles and error messages."""

import os
import secrets
from collections.abc import Mapping
from typing import Any

from gymnasium.envs.registration import EnvSpec

_VARIABLE = "DAGYM_TOKEN"
_PREFIX = "<hidden token "
# Each token that this process was given, by the text that stands in for it.
_tokens: dict[str, Any] = {}


def hide(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings with a stand-in for the token, which only this process can read."""
    token = settings.get("token")
    if token is None or _is_stand_in(token):
        return dict(settings)
    known = (stand_in for stand_in, hidden in list(_tokens.items()) if hidden == token)
    stand_in = next(known, f"{_PREFIX}{secrets.token_hex(8)}>")
    _tokens[stand_in] = token
    return {**settings, "token": stand_in}


def reveal(token: Any) -> str | None:
    """Return the token to send: the one given or stood in for, or else the variable's."""
    if _is_stand_in(token):
        token = _tokens.get(token)
    if token is None:
        token = os.environ.get(_VARIABLE)
    if isinstance(token, bytes):
        token = token.decode(errors="replace")
    if token is None:
        return None
    if not isinstance(token, str):
        raise ValueError(f"token is a {type(token).__name__}; it must be text")
    # Text that was read from a file may have a byte-order mark and a newline.
    token = token.removeprefix("\ufeff").strip()
    if not token:
        raise ValueError(f"the token is empty: give one as token= or in {_VARIABLE}, or none")
    return str(token)


def _is_stand_in(token: Any) -> bool:
    return isinstance(token, str) and token.startswith(_PREFIX)


class TokenlessSpec(EnvSpec):
    """A spec that hides a token as it is stored.

    Gymnasium's own vectors get a copy of the registered spec, with every keyword put in it.
    """

    @classmethod
    def of(cls, spec: EnvSpec) -> "TokenlessSpec":
        copied = cls(spec.id)
        for name, value in vars(spec).items():
            setattr(copied, name, value)
        return copied

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, hide(value) if name == "kwargs" else value)

    def __eq__(self, other: object) -> bool:
        # A dataclass equals only its own class, and from_json returns a plain EnvSpec.
        return isinstance(other, EnvSpec) and vars(self) == vars(other)


class HiddenSpec:
    """The attribute spec, which Gymnasium fills with every keyword that it was given."""

    def __get__(self, env: Any, _: Any = None) -> EnvSpec | None:
        return None if env is None else vars(env).get("spec")

    def __set__(self, env: Any, spec: EnvSpec | None) -> None:
        vars(env)["spec"] = None if spec is None else TokenlessSpec.of(spec)
