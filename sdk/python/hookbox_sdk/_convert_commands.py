"""Gives the bindings' commands the kit's types. Only the component imports this."""

from typing import Any

from wit_world.imports import commands as wit

from ._convert import case_name
from .commands import (
    Analysis,
    Assignment,
    Command,
    CommandPath,
    Found,
    Gap,
    GapKind,
    Machine,
    Mount,
    PartialWord,
    Piece,
    PieceKind,
    Place,
    Redirect,
    Word,
)
from .places import convert_places

PIECES: dict[type, PieceKind] = {
    wit.Piece_Text: "text",
    wit.Piece_Unknown: "unknown",
    wit.Piece_Download: "download",
    wit.Piece_SomeEntries: "some-entries",
    wit.Piece_AllEntries: "all-entries",
    wit.Piece_Pipe: "pipe",
}
GAPS: dict[type, GapKind] = {
    wit.Gap_Unread: "unread",
    wit.Gap_UnlistedPaths: "unlisted-paths",
    wit.Gap_UnknownCode: "unknown-code",
    wit.Gap_DownloadedCode: "downloaded-code",
    wit.Gap_ForkBomb: "fork-bomb",
}
MACHINES: dict[type, Machine] = {
    wit.Machine_Local: "local",
    wit.Machine_Remote: "remote",
    wit.Machine_Container: "container",
    wit.Machine_NewContainer: "new-container",
}


def analysis(raw: wit.Analysis, text: str) -> Analysis:
    gaps = [gap(one) for one in raw.gaps]
    return Analysis(commands(raw.commands, text), gaps, raw.understood, raw.exact)


def gap(raw: wit.Gap) -> Gap:
    return Gap(GAPS[type(raw)], _value(raw))


def found(raw: wit.Found, text: str) -> Found:
    return Found(raw.is_certain, commands(raw.commands, text))


def word(raw: wit.Word) -> Word:
    if isinstance(raw, wit.Word_Known):
        return raw.value
    return PartialWord(tuple(Piece(PIECES[type(piece)], _value(piece)) for piece in raw.value))


def commands(raw: list[wit.Command], text: str) -> list[Command]:
    converted = [_command(command) for command in raw]
    convert_places(text, converted)
    return converted


def _command(raw: wit.Command) -> Command:
    return Command(
        program=word(raw.program),
        written=word(raw.written),
        args=[word(arg) for arg in raw.args],
        cwd=word(raw.cwd),
        cwd_if_cd_failed=word(raw.cwd_if_cd_failed) if raw.cwd_if_cd_failed else None,
        assignments=[Assignment(given.name, word(given.value)) for given in raw.assignments],
        redirects=[Redirect(file.writes, word(file.target)) for file in raw.redirects],
        machine=MACHINES[type(raw.machine)],
        mounts=[Mount(word(at.inside), word(at.outside)) for at in _value(raw.machine) or []],
        has_windows_paths=raw.has_windows_paths,
        paths=[_path(path) for path in raw.paths],
        urls=[word(url) for url in raw.urls],
        place=Place(**vars(raw.place)) if raw.place else None,
    )


def _path(raw: wit.CommandPath) -> CommandPath:
    return CommandPath(case_name(raw.access), word(raw.written), word(raw.resolved), raw.is_guess)


def _value(case: object) -> Any:
    """What a variant's case holds, if anything."""
    return getattr(case, "value", None)
