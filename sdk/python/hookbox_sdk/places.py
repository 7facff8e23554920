"""Where commands stand in the shell text."""

from collections.abc import Iterable

from .commands import Command


def rewrite_programs(text: str, commands: Iterable[Command], replacement: str) -> str | None:
    """The text with the program's word of each command replaced by some shell text.

    It gives `None` if one of the commands has no place, since that one would run unchanged.
    """
    words = []
    for command in commands:
        if command.place is None:
            return None
        words.append((command.place.start, command.place.program_end))
    parts = []
    done = 0
    for start, end in sorted(words):
        # A loop gives one place many times, and a substitution can lie inside another's word.
        if start >= done:
            parts += [text[done:start], replacement]
            done = end
    return "".join(parts) + text[done:]


def convert_places(text: str, commands: Iterable[Command]) -> None:
    """Turns the commands' places from bytes of UTF-8 into indexes."""
    if text.isascii():
        return
    places = [command.place for command in commands if command.place]
    offsets = [offset for place in places for offset in (place.start, place.program_end, place.end)]
    indexes = indexes_of(text, offsets)
    for place in places:
        place.start = indexes[place.start]
        place.program_end = indexes[place.program_end]
        place.end = indexes[place.end]


def indexes_of(text: str, offsets: Iterable[int]) -> dict[int, int]:
    """The index in the text of each offset in its UTF-8, in one pass."""
    encoded = text.encode()
    indexes = {0: 0}
    previous = 0
    for offset in sorted(set(offsets)):
        indexes[offset] = indexes[previous] + len(encoded[previous:offset].decode())
        previous = offset
    return indexes
