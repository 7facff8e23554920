"""Converts between the generated bindings and the kit's types. Only the component imports this."""

import os
from enum import Enum
from typing import Any, TypeVar

from wit_world.imports import types as wit

from .event import Event, ModelCall, ToolCall, TouchedPath
from .outcome import Outcome, Rewrite

E = TypeVar("E", bound=Enum)


def case_name(case: Enum) -> Any:
    """An enum's case as the WIT spells it."""
    return case.name.lower().replace("_", "-")


def case(enum: type[E], name: str) -> E:
    cases = {case_name(case): case for case in enum}
    if name not in cases:
        raise ValueError(f"a {enum.__name__.lower()} is one of {', '.join(cases)}, not {name!r}")
    return cases[name]


def event(raw: wit.Event) -> Event:
    model = ModelCall(**vars(raw.model)) if raw.model else None
    tool = _tool(raw.tool) if raw.tool else None
    converted: dict[str, Any] = {"kind": case_name(raw.kind), "model": model, "tool": tool}
    return Event(**vars(raw) | converted)


def _tool(raw: wit.ToolCall) -> ToolCall:
    paths = [TouchedPath(case_name(path.access), path.written, path.resolved) for path in raw.paths]
    converted: dict[str, Any] = {"shell": case_name(raw.shell), "paths": paths}
    return ToolCall(**vars(raw) | converted)


def outcome(answer: Outcome) -> wit.Outcome:
    """Raises on a wrong type, on which the bindings would trap with no word of the cause."""
    if not isinstance(answer, Outcome):
        raise TypeError(f"on_event must return an Outcome, not {type(answer).__name__}")
    return wit.Outcome(
        verdict=case(wit.Verdict, answer.verdict),
        reason=None if answer.reason is None else text(answer.reason),
        halt=bool(answer.halt),
        rewrite=_rewrite(answer.rewrite) if answer.rewrite else None,
        context=None if answer.context is None else text(answer.context),
        message=None if answer.message is None else text(answer.message),
    )


def _rewrite(rewrite: Rewrite) -> wit.Rewrite:
    match rewrite[0]:
        case "command":
            return wit.Rewrite_Command(text(rewrite[1]))
        case "arguments":
            return wit.Rewrite_Arguments(text(rewrite[1]))
        case "output":
            return wit.Rewrite_Output(text(rewrite[1]))
        case "model-request":
            return wit.Rewrite_ModelRequest(text(rewrite[1]))
        case "model-response":
            return wit.Rewrite_ModelResponse(text(rewrite[1]))
        case "tool-selection":
            return wit.Rewrite_ToolSelection([text(name) for name in rewrite[1]])
        case unknown:
            raise ValueError(f"there is no rewrite of {unknown!r}")


def text(value: object) -> str:
    """The bindings would trap on another type, or on a lone surrogate."""
    if not isinstance(value, str):
        raise TypeError(f"expected text, not {type(value).__name__}")
    return value.encode(errors="replace").decode()


def path(value: str | os.PathLike[str]) -> str:
    return text(os.fspath(value))


def index(value: object) -> int:
    """The bindings would trap on anything but a command's index."""
    if not isinstance(value, int) or not 0 <= value < 1 << 32:
        raise ValueError(f"expected a command's index, not {value!r}")
    return value
