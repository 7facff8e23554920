"""The component's entry: joins the class in src/plugin.py to the WIT's exports."""

import gc
import importlib
import io
import json
import os
import sys

import wit_world
from componentize_py_types import Err
from wit_world.imports import environment, host, types

from hookbox_sdk import Plugin, Scope, _convert
from hookbox_sdk._errors import describe
from hookbox_sdk._no_files import no_files
from hookbox_sdk.plugin import exported


class RealHost:
    log = staticmethod(host.log)
    payload = staticmethod(host.payload)
    resolve = staticmethod(host.resolve)
    own_folders = staticmethod(host.own_folders)

    def get_state(self, scope: Scope, key: str) -> str | None:
        return host.get_state(_convert.case(types.Scope, scope), key)

    def set_state(self, scope: Scope, key: str, value: str | None) -> None:
        if not isinstance(value, str | None):
            raise TypeError(f"state holds text, not {type(value).__name__}")
        host.set_state(_convert.case(types.Scope, scope), key, value)


class Trace(io.TextIOBase):
    """Sends printed lines to the hook's trace, once the component is running."""

    def __init__(self) -> None:
        self.unfinished = ""
        self.running = False

    def write(self, text: str) -> int:
        *lines, self.unfinished = (self.unfinished + text).split("\n")
        for line in lines if self.running else []:
            host.log(line)
        return len(text)


sys.stdout = sys.stderr = trace = Trace()
SOURCE_FOLDER = os.path.dirname(importlib.import_module("plugin").__file__ or "")
if len(exported) != 1:
    raise ImportError("src/plugin.py must mark exactly one class with @export")


class WitWorld(wit_world.WitWorld):
    plugin: Plugin

    def configure(self, config: str) -> None:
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
        try:
            return _convert.outcome(self.plugin.on_event(_convert.event(event), RealHost()))
        except BaseException as error:
            raise Err(describe(error, SOURCE_FOLDER)) from None
