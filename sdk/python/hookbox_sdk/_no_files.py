"""Keeps `configure` away from the file system."""

import builtins
import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

_MODULES = (builtins, io, os, sys.modules[os.name])
_FUNCTIONS = ("open", "stat", "lstat", "access", "listdir", "scandir", "readlink", "mkdir")


def _refuse(path: object = ".", *_: object, **__: object) -> NoReturn:
    raise FileNotFoundError(errno.ENOENT, "no folder is granted until an event", path)


@contextmanager
def no_files() -> Iterator[None]:
    """Fails file calls before they reach the C library.

    It asks for the granted folders only once. Had `configure` made it ask, as even a failed import
    does, the empty answer would hide them from every event.
    """
    places = [(module, name) for module in _MODULES for name in _FUNCTIONS if hasattr(module, name)]
    originals = [getattr(*place) for place in places]
    for module, name in places:
        setattr(module, name, _refuse)
    try:
        yield
    finally:
        for (module, name), original in zip(places, originals, strict=True):
            setattr(module, name, original)
