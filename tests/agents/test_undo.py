import json

from rig.agents import Claude
from rig.machine import Machine

claude = Claude()


def test_work_that_claude_code_loses_comes_back(machine: Machine) -> None:
    machine.run("git", "init")
    machine.write(machine.project / ".gitignore", "*.db\nrenders\n")
    work = {"renders/one.svg": "<svg/>", "dev.db": "rows", "notes": "the only copy"}
    for name, text in work.items():
        machine.write(machine.project / name, text)
        (machine.project / name).chmod(0o640)
    machine.hookbox("install", "claude")
    script = {
        # Only the turn's checkpoint covers a program that the guards cannot see into.
        "unseen": claude.shell("gzip notes"),
        "delete": claude.shell("rm -rf renders"),
        "overwrite": claude.shell("echo empty > dev.db"),
    }
    machine.turn(claude, script)
    assert not machine.has("notes")
    assert not machine.has("renders")
    assert (machine.project / "dev.db").read_text() == "empty\n"

    checkpoints = json.loads(machine.hookbox("undo", "--json"))
    assert checkpoints[-1]["cause"] == "a turn of claude"
    for checkpoint in checkpoints:
        machine.hookbox("undo", checkpoint["id"], "--yes")
    for name, text in work.items():
        assert (machine.project / name).read_text() == text
        assert (machine.project / name).stat().st_mode & 0o777 == 0o640
