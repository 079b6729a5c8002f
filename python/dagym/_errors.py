"""The package's exceptions and warnings."""

import sys
import warnings
from types import FrameType

from gymnasium.error import ResetNeeded


class ServerError(ConnectionError):
    """The server cannot be started or reached, or has gone. The environment is lost."""


class RequestError(ValueError):
    """The server refused a request, and changed nothing. `code` is the protocol's error code."""

    code: str = "bad_request"


class IllegalActionError(RequestError):
    """With strict=True, an action broke the rule that the message names."""


class NoEpisodeError(RequestError, ResetNeeded):
    """The environment needs a reset."""


def from_reply(code: str, message: str) -> Exception:
    if code in ("bad_frame", "unauthorized", "busy", "internal"):
        return ServerError(f"the dagym server closed the connection ({code}): {message}")
    kinds = {"illegal_action": IllegalActionError, "no_episode": NoEpisodeError}
    error = kinds.get(code, RequestError)(message)
    error.code = code
    return error


def warn(message: str) -> None:
    """Warn at the user's own line, so that Python shows one message once for each."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").split(".")[0] in ("dagym", "gymnasium"):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, RuntimeWarning, stacklevel=level)
