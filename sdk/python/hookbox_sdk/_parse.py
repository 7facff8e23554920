"""Has `hookbox plugin parse` read shell text for the fake host, with the real host's own code."""

import json
import os
import subprocess
from dataclasses import dataclass
from typing import Any

from .commands import (
    Analysis,
    Assignment,
    Command,
    CommandPath,
    Found,
    Gap,
    Mount,
    PartialWord,
    Piece,
    Place,
    Redirect,
    Word,
)
from .event import Event
from .places import convert_places


@dataclass
class Parsed:
    analysis: Analysis
    inputs: list[Word | None]
    found: Found | None


def parse(
    event: Event, disk: dict[str, object], stated: list[Command] | None, pattern: str | None
) -> Parsed:
    """`disk` has the links, folders and branches. `stated` takes the place of the event's text."""
    text = (event.command or "").encode(errors="replace").decode()
    request = {"home": event.home, "project_root": event.project_root, "cwd": event.cwd, **disk}
    request |= {"text": text, "pattern": pattern}
    if event.tool:
        request |= {"shell": event.tool.shell, "is_guess": event.tool.name != "run_shell_command"}
    if stated is not None:
        request["commands"] = [
            {"program": _to_json(command.program), "args": list(map(_to_json, command.args))}
            for command in stated
        ]
    answer = _run(request)
    commands = [_command(command) for command in answer["commands"]]
    convert_places(text, commands)
    if stated is not None:
        commands = stated
    gaps = [Gap(*_split(gap)) for gap in answer["gaps"]]
    found = None
    if answer["found"]:
        matches = [commands[index] for index in answer["found"]["indexes"]]
        found = Found(answer["found"]["is_certain"], matches)
    analysis = Analysis(commands, gaps, answer["understood"], answer["exact"])
    return Parsed(analysis, answer["inputs"], found)


def _run(request: object) -> Any:
    program = os.environ.get("HOOKBOX") or "hookbox"
    stdin = json.dumps(request).encode()
    try:
        ran = subprocess.run([program, "plugin", "parse"], input=stdin, capture_output=True)
    except OSError as error:
        raise RuntimeError(
            f"the fake host reads commands with `{program}`, which did not run ({error.strerror}). "
            "Put `hookbox` on PATH, or its path in the variable HOOKBOX"
        ) from None
    if ran.returncode != 0:
        raise ValueError(ran.stderr.decode().strip().removeprefix("error: "))
    return json.loads(ran.stdout, object_hook=_from_json)


def _from_json(value: dict[str, Any]) -> object:
    if "pieces" in value:
        return PartialWord(tuple(Piece(*_split(piece)) for piece in value["pieces"]))
    return value


def _to_json(word: Word) -> object:
    if isinstance(word, str):
        return word
    return {"pieces": [{piece.kind: piece.text} for piece in word.pieces]}


def _split(variant: str | dict[str, Any]) -> tuple[Any, Any]:
    """A case with no value is its name, and any other is an object with that one key."""
    if isinstance(variant, str):
        return variant, None
    return next(iter(variant.items()))


def _command(raw: dict[str, Any]) -> Command:
    machine, mounts = _split(raw["machine"])
    converted: dict[str, Any] = {
        "assignments": [Assignment(**assignment) for assignment in raw["assignments"]],
        "redirects": [Redirect(**redirect) for redirect in raw["redirects"]],
        "machine": machine,
        "mounts": [Mount(**mount) for mount in mounts or []],
        "paths": [CommandPath(**path) for path in raw["paths"]],
        "place": Place(**raw["place"]) if raw["place"] else None,
    }
    return Command(**raw | converted)
