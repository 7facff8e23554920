"""Follows a page of the docs as a reader would.

A block with a `title` is saved as that file. In a `console` block, each `$` line is run, and
prints the lines below it, in which `...` stands for any text.
"""

import re
from collections.abc import Collection

from machine import REPOSITORY, Machine, expect

BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def follow(
    page: str, machine: Machine, other_languages: Collection[str] = (), section: str | None = None
) -> None:
    text = (REPOSITORY / "docs" / page).read_text()
    if section:
        text = text.partition(f"\n## {section}\n")[2].partition("\n## ")[0]
    blocks = BLOCK.findall(text)
    expect(blocks and len(blocks) * 2 == text.count("```"), f"{page} has blocks that were not read")
    for language, title, body in blocks:
        if language == "console":
            for step in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                run_step(machine, command, shown)
        elif language not in other_languages:
            expect(title, f"{page} has a block that is neither saved nor run:\n{body}")
            machine.write(title, body)


def run_step(machine: Machine, command: str, shown: str) -> None:
    if command.startswith("cd "):
        machine.folder /= command.removeprefix("cd ")
        return
    ran = machine.attempt(command)
    printed = f"`{command}` exited with {ran.returncode} and printed:\n{ran.stdout}{ran.stderr}"
    expect(ran.returncode == (1 if shown.startswith("FAIL") else 0), printed)
    pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
    expect(not shown or re.fullmatch(pattern, ran.stdout, re.DOTALL), f"{printed}not:\n{shown}")
