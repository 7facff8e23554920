"""Runs the errand that the shell command names, and tells the user the result."""

import os
import random
from pathlib import Path

import facts

from hookbox_sdk import Event, Host, Outcome, Plugin, export

print("This runs in the build, which has no host.")


@export
class Errand(Plugin):
    def on_event(self, event: Event, host: Host) -> Outcome:
        if (event.command or "").startswith("#"):
            return facts.report(event, host)
        return Outcome(message=run((event.command or "").split(), event.project_root, host))


def run(words: list[str], root: str, host: Host) -> str:
    match words:
        case ["env", name]:
            return os.environ.get(name, "unset")
        case ["write", name, count]:
            Path(root, name).write_text("é" * int(count))
            return "written"
        case ["read", name, times]:
            return str(sum(len(Path(root, name).read_text()) for _ in range(int(times))))
        case ["random"]:
            return str(random.random())
        case ["count"]:
            host.set_state("session", "count", 1)
        case ["post", url, count]:
            reply = host.fetch(url, method="POST", headers={"X-Tag": "a"}, body="é" * int(count))
            return f"{reply.status} {reply.headers['x-seen']} {len(reply.body.decode())}"
    return "done"
