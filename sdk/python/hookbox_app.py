"""The component's entry: joins the class in src/plugin.py to the WIT's exports."""

import gc
import importlib.util
import io
import json
import os
import sys
from collections.abc import Mapping, Sequence

import wit_world
from componentize_py_types import Err
from wit_world.imports import commands, environment, host, types, workspace

from hookbox_sdk import (
    Analysis,
    CallDetails,
    Checkout,
    Command,
    FileKind,
    Found,
    Plugin,
    Response,
    Scope,
    Word,
    _convert,
    _convert_commands,
)
from hookbox_sdk._errors import describe
from hookbox_sdk._no_files import no_files
from hookbox_sdk._real_services import RealServices
from hookbox_sdk.plugin import exported

WANTS_HTTP = importlib.util.find_spec("wit_world.imports.outgoing_handler") is not None
if WANTS_HTTP:
    from hookbox_sdk import _http


class RealHost(RealServices):
    payload = staticmethod(host.payload)
    own_folders = staticmethod(host.own_folders)
    approved_files = staticmethod(host.approved_files)
    project_roots = staticmethod(workspace.project_roots)

    def log(self, message: str) -> None:
        host.log(_convert.text(str(message)))

    def resolve(self, path: str) -> str:
        return host.resolve(_convert.path(path))

    def agent_files(self, kind: FileKind) -> list[str]:
        return workspace.agent_files(_convert.case(workspace.FileKind, kind))

    def relocations(self, paths: Sequence[str]) -> list[tuple[str, str]]:
        return workspace.relocations([_convert.path(path) for path in paths])

    def is_folder(self, path: str) -> bool:
        return workspace.is_folder(_convert.path(path))

    def analyse(self) -> Analysis:
        return _convert_commands.analysis(commands.analyse(), self._shell_text)

    def commands(self) -> list[Command]:
        return self.analyse().commands

    def input(self, index: int) -> Word | None:
        word = commands.input(_convert.index(index))
        return None if word is None else _convert_commands.word(word)

    def runs(self, pattern: str) -> Found | None:
        try:
            found = commands.runs(_convert.text(pattern))
        except Err as fault:
            raise ValueError(fault.value) from None
        return None if found is None else _convert_commands.found(found, self._shell_text)

    def details(self) -> CallDetails:
        return CallDetails(**vars(host.details()))

    def name_rule(self, id: str) -> None:
        host.name_rule(_convert.text(id))

    def git(self, path: str = ".") -> Checkout | None:
        checkout = workspace.git(_convert.path(path))
        return None if checkout is None else Checkout(checkout.root, checkout.branch)

    def is_dirty(self, path: str = ".") -> bool:
        return workspace.is_dirty(_convert.path(path))

    def changed_files(self, path: str = ".") -> list[str]:
        return workspace.changed_files(_convert.path(path))

    def get_state(self, scope: Scope, key: str) -> str | None:
        return host.get_state(_convert.case(types.Scope, scope), _convert.text(key))

    def set_state(self, scope: Scope, key: str, value: str | None) -> None:
        text = None if value is None else _convert.text(value)
        host.set_state(_convert.case(types.Scope, scope), _convert.text(key), text)

    def fetch(
        self,
        url: str,
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | str = b"",
    ) -> Response:
        if not WANTS_HTTP:
            raise PermissionError("`fetch` works only if plugin.json wants the grant `http`")
        data = body.encode() if isinstance(body, str) else memoryview(body).tobytes()
        return _http.fetch(url, method, headers or {}, data)


class Trace(io.TextIOBase):
    """Sends printed lines to the hook's trace, once the component is running."""

    def __init__(self) -> None:
        self.unfinished = ""
        self.running = False

    def write(self, text: str) -> int:
        *lines, self.unfinished = (self.unfinished + text).split("\n")
        for line in lines if self.running else []:
            host.log(_convert.text(line))
        return len(text)

    def finish(self) -> None:
        if self.unfinished:
            self.write("\n")


sys.stdout = sys.stderr = trace = Trace()
SOURCE_FOLDER = os.path.dirname(importlib.import_module("plugin").__file__ or "")
if len(exported) != 1:
    raise ImportError("src/plugin.py must mark exactly one class with @export")


class WitWorld(wit_world.WitWorld):
    plugin: Plugin

    def configure(self, config: str) -> None:
        trace.finish()
        trace.running = True
        try:
            with no_files():
                WitWorld.plugin = exported[0](json.loads(config))
        except BaseException as error:
            raise Err(describe(error, SOURCE_FOLDER)) from None
        # A collection would otherwise touch, and so copy, every page of the snapshot.
        gc.freeze()

    def on_event(self, event: types.Event) -> types.Outcome:
        os.environ.update(environment.get_environment())
        # Every event would otherwise draw the numbers that follow from the build's seed.
        if random := sys.modules.get("random"):
            random.seed()
        try:
            converted = _convert.event(event)
            outcome = self.plugin.on_event(converted, RealHost(converted))
            return _convert.outcome(outcome)
        except BaseException as error:
            raise Err(describe(error, SOURCE_FOLDER)) from None
        finally:
            trace.finish()
