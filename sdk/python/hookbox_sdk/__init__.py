"""Write a sandboxed Hookbox hook: subclass `Plugin` in src/plugin.py, and mark it `@export`."""

from .event import Access, Event, EventKind, ModelCall, Shell, ToolCall, TouchedPath
from .outcome import Outcome, Rewrite, Verdict
from .plugin import FileKind, Host, Plugin, Response, Scope, ShellCall, export

__all__ = [
    "Access",
    "Event",
    "EventKind",
    "FileKind",
    "Host",
    "ModelCall",
    "Outcome",
    "Plugin",
    "Response",
    "Rewrite",
    "Scope",
    "Shell",
    "ShellCall",
    "ToolCall",
    "TouchedPath",
    "Verdict",
    "export",
]
