"""Turns an exception into the text of a failure."""

import os


def describe(error: BaseException, source_folder: str) -> str:
    """The message, and the innermost place in the plugin's own source that led to it."""
    place = ""
    trace = error.__traceback__
    while trace:
        file = trace.tb_frame.f_code.co_filename
        if file.startswith(os.path.join(source_folder, "")):
            place = f" (at src/{os.path.relpath(file, source_folder)}:{trace.tb_lineno})"
        trace = trace.tb_next
    return f"{type(error).__name__}: {error}{place}".encode(errors="replace").decode()


def lacks(method: str) -> NotImplementedError:
    """A host of a test's own needs only the methods that its plugin calls."""
    return NotImplementedError(f"this host has no `{method}`; extend `testing.FakeHost` instead")
