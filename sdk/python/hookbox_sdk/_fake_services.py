"""The `Services` of `testing.FakeHost`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .commands import Word
from .services import KnownValues, Loss, ProgramOutput, Report, Script


@dataclass(kw_only=True)
class FakeServices:
    """It answers from its fields, and records what it is asked to do. Paths are absolute."""

    programs: dict[str, ProgramOutput] = field(default_factory=dict)
    ran: list[tuple[str, list[str], str]] = field(default_factory=list)
    existing: list[str] | None = None
    committed: list[str] = field(default_factory=list)
    agents_own: list[str] = field(default_factory=list)
    report: Report = field(default_factory=Report)
    kept: list[Loss] = field(default_factory=list)
    turns: int = 0
    stated_scripts: list[Script] = field(default_factory=list)
    appended_files: dict[int, list[Word]] = field(default_factory=dict)
    is_malformed: bool = False
    known_values: KnownValues = field(default_factory=KnownValues)
    redacts: bool = False
    known_files: list[str] = field(default_factory=list)
    private_keys: dict[str, bool] = field(default_factory=dict)

    def resolve(self, path: str) -> str:
        raise NotImplementedError

    def run(self, name: str, args: Sequence[str] = (), stdin: str = "") -> ProgramOutput:
        self.ran.append((name, list(args), stdin))
        if name not in self.programs:
            raise PermissionError(f"the fake host has no program {name!r}")
        return self.programs[name]

    def exists(self, path: str) -> bool | None:
        return None if self.existing is None else self.resolve(path) in self.existing

    def is_committed(self, path: str) -> bool:
        return self.resolve(path) in self.committed

    def is_agents_own(self, path: str) -> bool:
        return any(f"{self.resolve(path)}/".startswith(f"{own}/") for own in self.agents_own)

    def keep(self, losses: Sequence[Loss]) -> list[Report]:
        self.kept += losses
        return [self.report for _ in losses]

    def start_turn(self) -> None:
        self.turns += 1

    def note_folder(self, path: str) -> None:
        if self.exists(path) is False:
            self.agents_own.append(self.resolve(path))

    def scripts(self) -> list[Script]:
        return self.stated_scripts

    def appended(self, index: int) -> list[Word]:
        return self.appended_files.get(index, [])

    def has_syntax_error(self) -> bool:
        return self.is_malformed

    def secrets_in_output(self) -> KnownValues:
        return self.known_values

    def will_redact(self) -> bool:
        return self.redacts

    def knows_secrets_of(self, path: str) -> bool:
        return self.resolve(path) in self.known_files

    def holds_private_key(self, path: str) -> bool | None:
        return self.private_keys.get(self.resolve(path))
