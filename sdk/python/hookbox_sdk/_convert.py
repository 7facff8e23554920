"""Converts between the generated bindings and the kit's types. Only the component imports this."""

from enum import Enum
from typing import Any, TypeVar, assert_never

from wit_world.imports import types as wit

from .event import Event, ModelCall, ToolCall, TouchedPath
from .outcome import Outcome, Rewrite

E = TypeVar("E", bound=Enum)


def case_name(case: Enum) -> Any:
    """An enum's case as the WIT spells it."""
    return case.name.lower().replace("_", "-")


def case(enum: type[E], name: str) -> E:
    return enum[name.upper().replace("-", "_")]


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
        reason=None if answer.reason is None else _text(answer.reason),
        halt=bool(answer.halt),
        rewrite=_rewrite(answer.rewrite) if answer.rewrite else None,
        context=None if answer.context is None else _text(answer.context),
        message=None if answer.message is None else _text(answer.message),
    )


def _rewrite(rewrite: Rewrite) -> wit.Rewrite:
    match rewrite[0]:
        case "command":
            return wit.Rewrite_Command(_text(rewrite[1]))
        case "arguments":
            return wit.Rewrite_Arguments(_text(rewrite[1]))
        case "output":
            return wit.Rewrite_Output(_text(rewrite[1]))
        case "model-request":
            return wit.Rewrite_ModelRequest(_text(rewrite[1]))
        case "model-response":
            return wit.Rewrite_ModelResponse(_text(rewrite[1]))
        case "tool-selection":
            return wit.Rewrite_ToolSelection([_text(name) for name in rewrite[1]])
        case unknown:
            assert_never(unknown)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"an outcome holds text, not {type(value).__name__}")
    return value.encode(errors="replace").decode()
