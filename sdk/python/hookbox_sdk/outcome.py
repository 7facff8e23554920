"""A hook's answer."""

from dataclasses import dataclass
from typing import Literal, Self

Verdict = Literal["no-opinion", "approve", "ask", "deny"]

Rewrite = (
    tuple[Literal["command", "arguments", "output", "model-request", "model-response"], str]
    | tuple[Literal["tool-selection"], list[str]]
)
"""A part of the event and its replacement. Arguments, requests and responses are JSON text."""


@dataclass
class Outcome:
    """A hook's answer to one event. `Outcome()` is no opinion.

    `halt` ends the agent's turn, `context` is text for the model, and `message` for the user.
    """

    verdict: Verdict = "no-opinion"
    reason: str | None = None
    halt: bool = False
    rewrite: Rewrite | None = None
    context: str | None = None
    message: str | None = None

    @classmethod
    def approve(cls, reason: str) -> Self:
        """Skips the user's permission prompt. Needs the grant `approve`."""
        return cls("approve", reason)

    @classmethod
    def ask(cls, reason: str) -> Self:
        """Has the user confirm."""
        return cls("ask", reason)

    @classmethod
    def deny(cls, reason: str) -> Self:
        """Stops the action. The reason reaches the model, so say what to do instead."""
        return cls("deny", reason)
