"""What a plugin is, and what it is offered."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeVar

from ._errors import lacks
from .commands import Analysis, Command, Found, Word
from .event import Event
from .outcome import Outcome
from .services import Services

Scope = Literal["session", "project"]
FileKind = Literal["settings", "logins", "hooks"]


@dataclass
class CallDetails:
    """What the agent says about a call, beyond the event. A part is `None` if it does not say."""

    id: str | None = None
    exit_code: int | None = None
    permission_mode: str | None = None


@dataclass
class Checkout:
    """One checkout of a git repository: its resolved top folder, and its branch if it is on one."""

    root: str
    branch: str | None = None


@dataclass
class Response:
    """What `Host.fetch` got. The names of `headers` are in lower case."""

    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


class Host(Services, Protocol):
    """What Hookbox offers a hook. In unit tests, pass a `testing.FakeHost`."""

    def log(self, message: str) -> None:
        """Adds a line to the hook's trace, which `hookbox try` shows. So does `print`."""

    def payload(self) -> str:
        """The event as the agent sent it, as JSON text."""

    def resolve(self, path: str) -> str:
        """Makes a path absolute from the event's folder, and follows `..` and symlinks."""

    def own_folders(self) -> list[str]:
        """The folders that hold Hookbox's own settings, cache, approvals, state and log."""

    def approved_files(self) -> list[str]:
        """The files and folders that the approvals of command hooks cover."""

    def project_roots(self) -> list[str]:
        """Where the hook's relative paths start, then the same folder in each other worktree."""
        return [self.resolve(".")]

    def agent_files(self, kind: FileKind) -> list[str]:
        """The usual places of the agents' settings or logins, or the files that hooks run."""
        return []

    def relocations(self, paths: Sequence[str]) -> list[tuple[str, str]]:
        """What a symlink or a variable moves, on the way to a path or in it: `(usual, real)`."""
        return []

    def is_folder(self, path: str) -> bool:
        """Whether a path leads to a folder."""
        return False

    def analyse(self) -> Analysis:
        """The commands that the event's shell text would run, and how well they are known."""
        raise lacks("analyse")

    def commands(self) -> list[Command]:
        """The commands that the event's shell text would run. A wrapper precedes what it wraps."""
        return self.analyse().commands

    def input(self, index: int) -> Word | None:
        """What a pipe, a here-document or a file feeds the command at an index of `commands()`."""
        raise lacks("input")

    def runs(self, pattern: str) -> Found | None:
        """The commands that match a pattern such as `git commit --no-verify|-n`.

        It gives `None` only if none can match, not even one that could not be followed. It raises
        `ValueError` if the pattern is malformed.
        """
        raise lacks("runs")

    def details(self) -> CallDetails:
        """The call's id and exit code, and the agent's permission mode, where the agent says."""
        raise lacks("details")

    def name_rule(self, id: str) -> None:
        """Names the rule that this event's outcome rests on, for the decision and the log."""
        raise lacks("name_rule")

    def git(self, path: str = ".") -> Checkout | None:
        """The git checkout that holds a path."""
        raise lacks("git")

    def is_dirty(self, path: str = ".") -> bool:
        """Whether that checkout has changes that are not committed, untracked files included."""
        raise lacks("is_dirty")

    def changed_files(self, path: str = ".") -> list[str]:
        """The paths of those changes in the `read` and `write` folders. It needs such a grant."""
        raise lacks("changed_files")

    def get_state(self, scope: Scope, key: str) -> str | None:
        """Reads private state. Reading and then writing within one event is atomic."""

    def set_state(self, scope: Scope, key: str, value: str | None) -> None:
        """Sets a key of the private state, or with `None` removes it."""

    def fetch(
        self,
        url: str,
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | str = b"",
    ) -> Response:
        """Calls a host of the grant `http`, which plugin.json must want.

        Any status is an answer, a redirect too. With no answer, it raises `ConnectionError`.
        """


class Plugin(ABC):
    """A hook."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        """Takes the settings entry's `config`, and raises to reject it.

        This runs once, ahead of time and with no grants. Do costly set-up here: every event starts
        from a snapshot of the result.
        """
        if config:
            raise ValueError("this plugin takes no config")

    @abstractmethod
    def on_event(self, event: Event, host: Host) -> Outcome:
        """Judges one event. An exception is a failure, handled by the entry's `onFailure`."""


P = TypeVar("P", bound=Plugin)

exported: list[type[Plugin]] = []


def export(plugin: type[P]) -> type[P]:
    """Makes a class the component's hook."""
    exported.append(plugin)
    return plugin
