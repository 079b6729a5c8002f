"""Gives each cluster model its Gymnasium id."""

from pathlib import Path

import gymnasium

from dagym._tokens import TokenlessSpec

# Importing must work with no server at hand, so the catalog's names come with the package.
# A test of the Go package server keeps the file equal to the catalog.
_MODELS = Path(__file__).with_name("models.txt")


def register_models() -> None:
    for model in _MODELS.read_text().split():
        name = f"dagym/{model.title()}-v0"
        # The server enforces the order of calls. With no wrapper, Env's own methods stay in reach.
        gymnasium.register(
            name,
            entry_point="dagym:Env",
            vector_entry_point="dagym:VectorEnv",
            kwargs={"env": model},
            order_enforce=False,
            disable_env_checker=True,
        )
        gymnasium.registry[name] = TokenlessSpec.of(gymnasium.registry[name])
