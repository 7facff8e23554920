"""Write a sandboxed Hookbox hook: subclass `Plugin` in src/plugin.py, and mark it `@export`."""

from .event import Access, Event, EventKind, ModelCall, Shell, ToolCall, TouchedPath
from .outcome import Outcome, Rewrite, Verdict
from .plugin import Host, Plugin, Response, Scope, export

__all__ = [
    "Access",
    "Event",
    "EventKind",
    "Host",
    "ModelCall",
    "Outcome",
    "Plugin",
    "Response",
    "Rewrite",
    "Scope",
    "Shell",
    "ToolCall",
    "TouchedPath",
    "Verdict",
    "export",
]
