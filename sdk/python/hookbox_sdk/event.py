"""The records of wit/hook.wit, which documents each field."""

from dataclasses import dataclass, field
from typing import Literal

EventKind = Literal[
    "session-start",
    "session-end",
    "pre-compress",
    "before-agent",
    "after-agent",
    "before-model",
    "after-model",
    "before-tool-selection",
    "before-tool",
    "after-tool",
    "notification",
    "other",
]
Access = Literal["read", "write", "delete"]
Shell = Literal["posix", "powershell", "cmd"]


@dataclass
class TouchedPath:
    """A file or folder that a tool call names. `resolved` has `..` and symlinks followed."""

    access: Access
    written: str
    resolved: str


@dataclass
class ToolCall:
    """One use of a tool. `name` is portable, and `arguments` is the agent's own JSON text."""

    name: str
    native_name: str
    arguments: str
    mcp_server: str | None = None
    command: str | None = None
    shell: Shell = "posix"
    urls: list[str] = field(default_factory=list)
    text: str | None = None
    paths: list[TouchedPath] = field(default_factory=list)
    output: str | None = None
    is_error: bool = False


@dataclass
class ModelCall:
    """One exchange with the language model. `request` and `response` are JSON text."""

    name: str
    request: str | None = None
    response: str | None = None


@dataclass
class Event:
    """The portable view of one event."""

    kind: EventKind
    name: str
    agent: str
    session: str
    project_root: str
    cwd: str
    home: str
    detail: str | None = None
    prompt: str | None = None
    reply: str | None = None
    model: ModelCall | None = None
    tool: ToolCall | None = None

    @property
    def command(self) -> str | None:
        """The shell text, if the event is about a shell tool."""
        return self.tool.command if self.tool else None

    @property
    def output(self) -> str | None:
        """What the tool gave back, once it has run."""
        return self.tool.output if self.tool else None

    @property
    def paths(self) -> list[TouchedPath]:
        """The paths in the tool's arguments."""
        return self.tool.paths if self.tool else []
