"""What a plugin is, and what it is offered."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeVar

from .event import Event
from .outcome import Outcome

Scope = Literal["session", "project"]
FileKind = Literal["settings", "logins", "hooks"]


@dataclass
class ShellCall:
    """A call to a shell that stays in the folder where each command leaves it.

    Unless it `states_folder`, the event's `cwd` is only where the session began. `route` is the
    agent's own name for the event: it may announce one call under several names.
    """

    states_folder: bool
    route: str


@dataclass
class Response:
    """What `Host.fetch` got. The names of `headers` are in lower case."""

    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


class Host(Protocol):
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

    def kept_shell(self) -> ShellCall | None:
        """The call, if it goes to a shell that stays wherever earlier commands have left it."""
        return None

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
