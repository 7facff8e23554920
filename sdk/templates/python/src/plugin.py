# Import everything at the top: only what the build imports is in the component.
from collections.abc import Mapping
from typing import Any

from hookbox_sdk import CommandPath, Event, Host, Outcome, Plugin, TouchedPath, export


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
        for pattern in self.forbidden:
            # This sees through options, wrappers and variables, and ignores a mere mention.
            if host.runs(pattern):
                return Outcome.deny(f"Leave `{pattern}` to CI.")
        paths: list[TouchedPath | CommandPath] = [*event.paths]
        for command in host.commands():
            paths += command.paths
        migrations = f"{event.project_root}/migrations/"
        for path in paths:
            if path.access != "read" and f"{path.resolved}/".startswith(migrations):
                return Outcome.ask("This migration may already have run.")
        return Outcome()
