"""What the event's shell text would run. The interface `commands` in wit/hook.wit says more."""

from dataclasses import dataclass, field
from typing import Literal

from .event import Access

PieceKind = Literal["text", "unknown", "download", "some-entries", "all-entries", "pipe"]
GapKind = Literal["unread", "unlisted-paths", "unknown-code", "downloaded-code", "fork-bomb"]
Machine = Literal["local", "remote", "container", "new-container"]


@dataclass(frozen=True)
class Piece:
    """A part of a word. `text` is the text itself, or a download's address if that is known."""

    kind: PieceKind
    text: str | None = None


@dataclass(frozen=True)
class PartialWord:
    """A word of which only the running shell could know all."""

    pieces: tuple[Piece, ...]

    def __str__(self) -> str:
        """The known text, with `…` for each other piece."""
        return "".join(piece.text or "" if piece.kind == "text" else "…" for piece in self.pieces)


Word = str | PartialWord
"""A word as the program gets it. It is a string if all of it is known."""


@dataclass
class Assignment:
    """A variable that the text gives a command."""

    name: str
    value: Word


@dataclass
class Redirect:
    """A file that the shell opens for a command."""

    writes: bool
    target: Word


@dataclass
class Mount:
    """A folder that a new container shares with this machine."""

    inside: Word
    outside: Word


@dataclass
class CommandPath:
    """A file or folder that a command names. If it `is_guess`, it may be no path at all."""

    access: Access
    written: Word
    resolved: Word
    is_guess: bool = False


@dataclass
class Place:
    """Where a command stands in `event.command`, as indexes for a slice.

    The program's word goes from `start` to `program_end`, and the last argument ends at `end`.
    """

    start: int
    program_end: int
    end: int


@dataclass
class Command:
    """One program that would run.

    `program` is in lower case, without folder or `.exe`, and `written` is that word as it is.
    There is no `place` if the text does not spell the command out.
    """

    program: Word
    written: Word
    args: list[Word]
    cwd: Word
    cwd_if_cd_failed: Word | None = None
    assignments: list[Assignment] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)
    machine: Machine = "local"
    mounts: list[Mount] = field(default_factory=list)
    has_windows_paths: bool = False
    paths: list[CommandPath] = field(default_factory=list)
    urls: list[Word] = field(default_factory=list)
    place: Place | None = None


@dataclass
class Gap:
    """Something that would run, and is not among the commands.

    `detail` is the cause of `unread` and `unlisted-paths`, or the address of downloaded code.
    """

    kind: GapKind
    detail: str | None = None


@dataclass
class Analysis:
    """The commands that some shell text would run, in order, and how well they are known.

    It is `understood` if there is no gap, and no word has an unknown or downloaded piece. It is
    `exact` if the text is only programs with literal words. Approve nothing else.
    """

    commands: list[Command]
    gaps: list[Gap]
    understood: bool
    exact: bool


@dataclass
class Found:
    """The commands that match a pattern or may. Unless it `is_certain`, none matches for sure."""

    is_certain: bool
    commands: list[Command]
