# Import everything at the top: only what the build imports is in the component.
from collections.abc import Mapping
from typing import Any

from hookbox_sdk import Event, Host, Outcome, Plugin, export


@export
class Policy(Plugin):
    def __init__(self, config: Mapping[str, Any]) -> None:
        """Runs once, ahead of time."""
        if unknown := config.keys() - {"forbidden"}:
            raise ValueError(f"unknown key `{min(unknown)}`, expected `forbidden`")
        forbidden = config.get("forbidden", ["npm publish", "cargo publish"])
        if not isinstance(forbidden, list) or not all(isinstance(text, str) for text in forbidden):
            raise TypeError("`forbidden` must be a list of strings")
        self.forbidden: list[str] = forbidden

    def on_event(self, event: Event, host: Host) -> Outcome:
        for text in self.forbidden:
            if text in (event.command or ""):
                return Outcome.deny(f"Leave `{text}` to CI.")
        migrations = f"{event.project_root}/migrations/"
        for path in event.paths:
            if path.access != "read" and path.resolved.startswith(migrations):
                return Outcome.ask("This migration may already have run.")
        return Outcome()
