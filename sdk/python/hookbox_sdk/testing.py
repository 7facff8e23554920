"""Events and a host for plain unit tests, with no WebAssembly involved."""

import json
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ._fake_services import FakeServices
from ._parse import Parsed, parse
from .commands import Analysis, Command, Found, Word
from .event import Access, Event, EventKind, ToolCall, TouchedPath
from .outcome import Outcome
from .plugin import CallDetails, Checkout, FileKind, Plugin, Response, Scope

HOME = "/home/user"
"""The home folder of the events made here."""
PROJECT = "/home/user/project"
"""The project root and working folder of the events made here."""


def event(kind: EventKind, **fields: Any) -> Event:
    """An event with nothing but its kind and `fields`."""
    name = kind.title().replace("-", "")
    return replace(Event(kind, name, "generic", "test-session", PROJECT, PROJECT, HOME), **fields)


def tool(name: str, arguments: object, **fields: Any) -> Event:
    """A tool is about to run. `fields` are those of the `ToolCall`."""
    return event("before-tool", tool=replace(ToolCall(name, name, json.dumps(arguments)), **fields))


def shell(command: str) -> Event:
    """A shell command is about to run."""
    return tool("run_shell_command", {"command": command}, command=command)


def read(path: str) -> Event:
    """A file is about to be read."""
    return tool("read_file", {"file_path": path}, paths=[_touched("read", path)])


def write(path: str, text: str) -> Event:
    """A file is about to be written."""
    arguments = {"file_path": path, "content": text}
    return tool("write_file", arguments, paths=[_touched("write", path)], text=text)


def fetch(url: str) -> Event:
    """An address is about to be fetched."""
    return tool("web_fetch", {"url": url}, urls=[url])


def after(before: Event, output: str) -> Event:
    """The tool of `before` has run and given this output."""
    return event("after-tool", tool=replace(before.tool, output=output) if before.tool else None)


def command(program: Word, args: Sequence[Word] = (), **fields: Any) -> Command:
    """A command for `FakeHost.stated_commands`."""
    return replace(Command(program, program, list(args), PROJECT), **fields)


def _touched(access: Access, path: str) -> TouchedPath:
    return TouchedPath(access, path, FakeHost().resolve(path))


@dataclass
class FakeHost(FakeServices):
    """A `Host` that keeps everything in memory.

    `links` are the symlinks that `resolve` follows. `fetch` answers from `responses`, by address,
    and adds each method, address and body to `fetched`.

    Run a plugin that asks for commands through `judge`, with `hookbox` on PATH or its path in
    `HOOKBOX`. If there are `stated_commands`, they take the place of the event's. With no `branch`
    there is no repository, and with any `changed` files it is dirty. `rule` is the one that the
    plugin has named for the latest `event`.

    `run` answers from `programs`, by name, and adds to `ran`. `keep` gives `report` for every loss,
    and adds to `kept`. `FakeServices` has the other fields.
    """

    payload_text: str = "{}"
    links: dict[str, str] = field(default_factory=dict)
    approved: list[str] = field(default_factory=list)
    logged: list[str] = field(default_factory=list)
    state: dict[tuple[Scope, str], str] = field(default_factory=dict)
    responses: dict[str, Response] = field(default_factory=dict)
    fetched: list[tuple[str, str, bytes | str]] = field(default_factory=list)
    worktrees: list[str] = field(default_factory=list)
    files_of_agents: dict[FileKind, list[str]] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    branch: str | None = None
    changed: list[str] = field(default_factory=list)
    call_details: CallDetails = field(default_factory=CallDetails)
    stated_commands: list[Command] | None = None
    rule: str | None = None
    event: Event | None = None

    def judge(self, plugin: Plugin, event: Event) -> Outcome:
        """Has the plugin judge an event, with the facts of that event."""
        self.event = event
        self.rule = None
        return plugin.on_event(event, self)

    def log(self, message: str) -> None:
        self.logged.append(message)

    def payload(self) -> str:
        return self.payload_text

    def resolve(self, path: str) -> str:
        if path.partition("/")[0] == "~":
            path = HOME + path[1:]
        cwd = self.event.cwd if self.event else PROJECT
        resolved = "/" if path.startswith("/") else cwd
        for part in path.split("/"):
            resolved = posixpath.normpath(posixpath.join(resolved, part))
            resolved = self.links.get(resolved, resolved)
        return resolved

    def own_folders(self) -> list[str]:
        bases = (".config", ".cache", ".local/state")
        return [*(f"{HOME}/{base}/hookbox" for base in bases), "/etc/hookbox"]

    def approved_files(self) -> list[str]:
        return self.approved

    def project_roots(self) -> list[str]:
        return [self.event.project_root if self.event else PROJECT, *self.worktrees]

    def agent_files(self, kind: FileKind) -> list[str]:
        return self.files_of_agents.get(kind, [])

    def relocations(self, paths: Sequence[str]) -> list[tuple[str, str]]:
        wanted = [FakeHost().resolve(path) for path in paths]

        def is_near(link: str, path: str) -> bool:
            return f"{path}/".startswith(f"{link}/") or link.rpartition("/")[0] == path

        return [pair for pair in self.links.items() if any(is_near(pair[0], p) for p in wanted)]

    def is_folder(self, path: str) -> bool:
        return self.resolve(path) in self.folders

    def analyse(self) -> Analysis:
        return self._parse().analysis

    def commands(self) -> list[Command]:
        if self.stated_commands is not None:
            return self.stated_commands
        return self.analyse().commands

    def input(self, index: int) -> Word | None:
        inputs = self._parse().inputs
        return inputs[index] if 0 <= index < len(inputs) else None

    def runs(self, pattern: str) -> Found | None:
        return self._parse(pattern).found

    def details(self) -> CallDetails:
        return self.call_details

    def name_rule(self, id: str) -> None:
        self.rule = id

    def git(self, path: str = ".") -> Checkout | None:
        resolved = f"{self.resolve(path)}/"
        roots = [root for root in self.project_roots() if resolved.startswith(f"{root}/")]
        if not roots or self.branch is None:
            return None
        return Checkout(max(roots, key=len), self.branch)

    def is_dirty(self, path: str = ".") -> bool:
        return bool(self.changed_files(path))

    def changed_files(self, path: str = ".") -> list[str]:
        return self.changed if self.git(path) else []

    def get_state(self, scope: Scope, key: str) -> str | None:
        return self.state.get((scope, key))

    def set_state(self, scope: Scope, key: str, value: str | None) -> None:
        if value is None:
            self.state.pop((scope, key), None)
        else:
            self.state[scope, key] = value

    def fetch(
        self,
        url: str,
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | str = b"",
    ) -> Response:
        self.fetched.append((method, url, body))
        if url not in self.responses:
            raise ConnectionError(f"no response is set for {url}")
        return self.responses[url]

    def _parse(self, pattern: str | None = None) -> Parsed:
        if self.event is None and self.stated_commands is None:
            raise RuntimeError("a plugin that asks for commands is tested through `FakeHost.judge`")
        disk: dict[str, object] = {"links": self.links, "folders": self.folders}
        if self.branch is not None:
            disk["branches"] = dict.fromkeys(self.project_roots(), self.branch)
        return parse(self.event or shell(""), disk, self.stated_commands, pattern)
