"""The real host's `Services`. Only the component imports this."""

from collections.abc import Callable, Sequence

from componentize_py_types import Err
from wit_world.imports import programs, secrets, stakes, undo
from wit_world.imports import scripts as wit

from . import _convert, _convert_commands
from .commands import Word
from .event import Event
from .places import indexes_of
from .services import (
    KnownValue,
    KnownValues,
    Loss,
    LossKind,
    ProgramOutput,
    Report,
    Script,
    Step,
)

LOSSES: dict[LossKind, Callable[[str, str], undo.Loss]] = {
    "delete": lambda path, _: undo.Loss_Delete(path),
    "overwrite": lambda path, _: undo.Loss_Overwrite(path),
    "revert": lambda path, _: undo.Loss_Revert(path),
    "unstage": lambda path, _: undo.Loss_Unstage(path),
    "reset": lambda path, name: undo.Loss_Reset(undo.ResetTo(path, name)),
    "untracked": lambda path, _: undo.Loss_Untracked(path),
    "ignored": lambda path, _: undo.Loss_Ignored(path),
    "branch": lambda path, name: undo.Loss_Branch(undo.GitName(path, name)),
    "stash": lambda path, name: undo.Loss_Stash(undo.GitName(path, name)),
    "worktree": lambda path, _: undo.Loss_Worktree(path),
}


class RealServices:
    has_syntax_error = staticmethod(wit.has_syntax_error)
    will_redact = staticmethod(secrets.will_redact)

    def __init__(self, event: Event) -> None:
        self._shell_text = event.command or ""
        self._output = event.output or ""

    def run(self, name: str, args: Sequence[str] = (), stdin: str = "") -> ProgramOutput:
        if isinstance(args, str):
            raise TypeError("expected a list of arguments, not text")
        words = [_convert.path(arg) for arg in args]
        return ProgramOutput(**vars(programs.run(_convert.text(name), words, _convert.text(stdin))))

    def exists(self, path: str) -> bool | None:
        return stakes.exists(_convert.path(path))

    def is_committed(self, path: str) -> bool:
        return stakes.is_committed(_convert.path(path))

    def is_agents_own(self, path: str) -> bool:
        return stakes.is_agents_own(_convert.path(path))

    def keep(self, losses: Sequence[Loss]) -> list[Report]:
        reports = undo.keep([_loss(loss) for loss in losses])
        return [Report(**vars(raw) | {"stake": _convert.case_name(raw.stake)}) for raw in reports]

    def start_turn(self) -> None:
        try:
            undo.start_turn()
        except Err as fault:
            raise RuntimeError(fault.value) from None

    def note_folder(self, path: str) -> None:
        undo.note_folder(_convert.path(path))

    def scripts(self) -> list[Script]:
        return [self._script(raw) for raw in wit.follow()]

    def appended(self, index: int) -> list[Word]:
        return [_convert_commands.word(file) for file in wit.appended(_convert.index(index))]

    def secrets_in_output(self) -> KnownValues:
        raw = secrets.in_output()
        offsets = [offset for value in raw.found for offset in (value.start, value.end)]
        at = indexes_of(self._output, offsets)
        found = [KnownValue(at[value.start], at[value.end], value.name) for value in raw.found]
        return KnownValues(found, raw.unread)

    def knows_secrets_of(self, path: str) -> bool:
        return secrets.knows_file(_convert.path(path))

    def holds_private_key(self, path: str) -> bool | None:
        return secrets.holds_private_key(_convert.path(path))

    def _script(self, raw: wit.Script) -> Script:
        (caller,) = _convert_commands.commands([raw.caller], self._shell_text)
        return Script(
            kind=_convert.case_name(raw.kind),
            file=raw.file,
            name=raw.name,
            caller=caller,
            steps=[_step(step) for step in raw.steps],
            gaps=[_convert_commands.gap(gap) for gap in raw.gaps],
            is_rewritten=raw.is_rewritten,
        )


def _loss(loss: Loss) -> undo.Loss:
    if loss.kind not in LOSSES:
        raise ValueError(f"a loss is one of {', '.join(LOSSES)}, not {loss.kind!r}")
    return LOSSES[loss.kind](_convert.path(loss.path), _convert.text(loss.name))


def _step(raw: wit.Step) -> Step:
    (command,) = _convert_commands.commands([raw.command], "")
    fed = _convert_commands.word(raw.input) if raw.input else None
    appended = [_convert_commands.word(file) for file in raw.appended]
    return Step(command, fed, appended, raw.is_certain)
