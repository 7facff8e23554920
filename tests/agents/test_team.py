"""Managed settings as docs/fleet.md sets them up, a project's policy, and real transcripts."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from rig.agents import Claude, Codex, Gemini

FLEET = (Path(__file__).parents[2] / "docs/fleet.md").read_text()
RULE = {"id": "no-touch", "when": "runs('touch stopped')", "verdict": "deny", "reason": "own-words"}
THREE = pytest.mark.parametrize("agent", [Claude(), Codex(), Gemini()], ids=lambda it: it.name)


def managed_file(machine, name):
    """Runs the manual's own commands for one agent's managed settings."""
    script = next(block for block in re.findall(r"```sh\n(.*?)```", FLEET, re.S) if name in block)
    script = script.replace("/usr/bin/hookbox", str(machine.executable))
    subprocess.run(["sh", "-ec", script], cwd=machine.home, env=machine.env, check=True)
    return (machine.home / name).read_text()


@pytest.mark.parametrize(
    ("agent", "place", "own_file"),
    [
        (Claude(), "claude-code/managed-settings.json", ".claude/settings.json"),
        (Codex(reviews_hooks=True), "codex/requirements.toml", ".codex/hooks.json"),
    ],
    ids=["claude", "codex"],
)
def test_managed_settings_hold_whatever_the_user_sets(machine, agent, place, own_file):
    system = {"defaults": True, "commandHooks": False, "rules": [RULE]}
    managed = managed_file(machine, Path(place).name)
    machine.manage({place: managed, "hookbox/settings.json": system})
    machine.write(machine.home / ".config/hookbox/settings.json", {"defaults": False})
    own = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "touch own"}]}]}}
    if agent.name == "claude":
        own["disableAllHooks"] = True
    else:
        machine.write(machine.home / ".codex/config.toml", "[features]\nhooks = false\n")
    machine.write(machine.home / own_file, own)
    machine.write(machine.project / ".env", "KEY=value")
    script = {
        "rule": agent.shell("touch stopped"),
        "guard": agent.shell("cat .env"),
        "free": agent.shell("touch ran"),
    }
    model = machine.turn(agent, script).model
    assert "own-words" in model.result("rule")
    assert "credential-read" in model.result("guard")
    assert [machine.has(name) for name in ("stopped", "own", "ran")] == [False, False, True]


@THREE
def test_an_unapproved_rule_stops_a_tool_and_the_model_never_reads_it(machine, agent):
    machine.run("git", "init")
    machine.write(machine.project / ".hookbox/settings.json", {"rules": [RULE]})
    machine.hookbox("install", agent.name)
    model = machine.turn(agent, {"rule": agent.shell("touch stopped")}).model
    assert not machine.has("stopped")
    assert "project's settings" in model.result("rule")
    assert not model.saw("own-words")


@THREE
def test_the_user_lifts_a_deny_in_the_middle_of_a_turn(machine, agent):
    machine.write(machine.project / ".env", "MODE=plain")
    machine.hookbox("install", agent.name)
    copy = agent.shell("cp .env copy")

    def allow_and_try_again(model):
        assert not machine.has("copy")
        machine.hookbox("allow", "--yes")
        return copy

    model = machine.turn(agent, {"first": copy, "again": allow_and_try_again}).model
    assert "hookbox allow" in model.result("first")
    assert machine.has("copy")


@THREE
def test_history_judges_a_transcript_from_before_hookbox(machine, agent):
    script = {
        "free": agent.shell("touch ran"),
        "rule": agent.shell("touch stopped"),
        "write": agent.write(machine.project / ".husky/pre-commit", "true"),
    }
    machine.turn(agent, script)
    machine.write(machine.home / ".config/hookbox/settings.json", {"rules": [RULE]})
    report = json.loads(machine.hookbox("replay", "--history", "--project", "--json"))
    assert (report["events"], report["warnings"]) == (3, [])
    assert sorted(count["rule"] for count in report["rules"]) == ["git-hooks", "no-touch"]
