"""Programs, undo, scripts and known secrets. The files in wit/ document each field."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from ._errors import lacks
from .commands import Command, Gap, Word

LossKind = Literal[
    "delete",
    "overwrite",
    "revert",
    "unstage",
    "reset",
    "untracked",
    "ignored",
    "branch",
    "stash",
    "worktree",
]
Stake = Literal[
    "nothing", "kept", "whole-tree", "other-repository", "too-much", "failed", "unknown"
]
ScriptKind = Literal["file", "package-script", "make-target"]


@dataclass
class ProgramOutput:
    """How a program ended. `refusal` says what the hook's grants kept it from doing."""

    exit_code: int = 0
    stdout: str = ""
    stderr: str = ""
    is_cut: bool = False
    refusal: str | None = None


@dataclass
class Loss:
    """One way to lose work. `name` is the commit of a `reset`, or the branch or stash."""

    kind: LossKind
    path: str
    name: str = ""


@dataclass
class Report:
    """What is at stake in a loss, and what was kept."""

    stake: Stake = "unknown"
    checkpoint: str | None = None
    names: list[str] = field(default_factory=list)
    count: int = 0
    is_scratch: bool = False
    reason: str | None = None


@dataclass
class Step:
    """One command of a script."""

    command: Command
    input: Word | None = None
    appended: list[Word] = field(default_factory=list)
    is_certain: bool = True


@dataclass
class Script:
    """One run of a script file, a package script or a make target."""

    kind: ScriptKind
    file: str
    name: str
    caller: Command
    steps: list[Step] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    is_rewritten: bool = False


@dataclass
class KnownValue:
    """Where in the tool's output the value of the variable `name` stands."""

    start: int
    end: int
    name: str


@dataclass
class KnownValues:
    """The known secrets in an output, and sentences on what was not looked for."""

    found: list[KnownValue] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


class Services(Protocol):
    """This part of `Host` runs programs, keeps copies, and looks into scripts and secrets."""

    def run(self, name: str, args: Sequence[str] = (), stdin: str = "") -> ProgramOutput:
        """Runs the program that the grant `run` has under this name, with further arguments."""
        raise lacks("run")

    def exists(self, path: str) -> bool | None:
        """Whether anything is at the path, or `None` if Hookbox cannot tell."""
        raise lacks("exists")

    def is_committed(self, path: str) -> bool:
        """Whether the file is just as the checked-out commit has it."""
        raise lacks("is_committed")

    def is_agents_own(self, path: str) -> bool:
        """Whether the path lies in a folder that the agent made in this session."""
        raise lacks("is_agents_own")

    def keep(self, losses: Sequence[Loss]) -> list[Report]:
        """Keeps what the losses would cost, and reports on each. It needs the grant `undo`."""
        raise lacks("keep")

    def start_turn(self) -> None:
        """Has the uncommitted work kept, or raises `RuntimeError`. It needs the grant `undo`."""
        raise lacks("start_turn")

    def note_folder(self, path: str) -> None:
        """Says that the call is about to make this folder. It needs the grant `undo`."""
        raise lacks("note_folder")

    def scripts(self) -> list[Script]:
        """The scripts that the event's shell text runs, with their commands."""
        raise lacks("scripts")

    def appended(self, index: int) -> list[Word]:
        """The files that the command at an index of `commands()` only adds to."""
        raise lacks("appended")

    def has_syntax_error(self) -> bool:
        """Whether Bash and zsh would both refuse the event's shell text."""
        raise lacks("has_syntax_error")

    def secrets_in_output(self) -> KnownValues:
        """Where the values of `.env` files and secret variables stand in the tool's output."""
        raise lacks("secrets_in_output")

    def will_redact(self) -> bool:
        """Whether those values will be redacted from this call's output."""
        raise lacks("will_redact")

    def knows_secrets_of(self, path: str) -> bool:
        """Whether a call that names this file has the file's secrets among its known values."""
        raise lacks("knows_secrets_of")

    def holds_private_key(self, path: str) -> bool | None:
        """Whether a `.pem` file in the project holds a private key, or `None` for another path."""
        raise lacks("holds_private_key")
