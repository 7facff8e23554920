"""Imported hooks do on the real agents what they did before."""

import json
import shutil

import pytest

from rig.agents import Claude, Codex, Copilot, Gemini
from rig.apis import Call
from rig.machine import Machine

claude, codex = Claude(), Codex()
USER_FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
SHARED = [
    (claude, ".claude/settings.json", "PreToolUse"),
    (codex, ".codex/hooks.json", "PreToolUse"),
    (Gemini(), ".gemini/settings.json", "BeforeTool"),
    (Copilot(), ".github/hooks/ours.json", "preToolUse"),
]


def hooks(event, *handlers):
    return {"hooks": {event: [{"hooks": [{"type": "command"} | one for one in handlers]}]}}


def needing_permission(agent, command):
    if agent is claude:
        return agent.shell(command)
    keys = {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "A test."}
    return Call("exec_command", keys)


@pytest.mark.parametrize("agent", [claude, codex], ids=lambda agent: agent.name)
def test_a_permission_request_hook_answers_the_prompt(machine, agent):
    def answer(**decision):
        specific = {"hookEventName": "PermissionRequest", "decision": decision}
        return f"echo '{json.dumps({'hookSpecificOutput': specific})}'"

    allow, deny = answer(behavior="allow"), answer(behavior="deny", message="not-this-one")
    command = f'case "$(cat)" in *"touch yes"*) {allow};; *"touch no"*) {deny};; esac'
    file = machine.home / USER_FILES[agent.name]
    machine.write(file, hooks("PermissionRequest", {"command": command}))
    machine.hookbox("import", agent.name)
    assert "not-this-one" not in file.read_text()
    script = {name: needing_permission(agent, f"touch {name}") for name in ("yes", "no", "unsaid")}
    model = machine.turn(agent, script, preapproved=False).model
    assert [name for name in script if machine.has(name)] == ["yes"]
    assert "not-this-one" in model.result("no")


@pytest.mark.parametrize("agent", [claude, codex], ids=lambda agent: agent.name)
def test_a_plain_install_shows_prompts_to_a_later_hook(machine, agent):
    machine.hookbox("install", agent.name)
    machine.policy(PermissionRequest=[{"type": "command", "command": "touch told"}])
    machine.turn(agent, {"it": needing_permission(agent, "touch ran")}, preapproved=False)
    assert machine.has("told")
    assert not machine.has("ran")


@pytest.mark.parametrize("agent", [claude, codex], ids=lambda agent: agent.name)
def test_an_async_hook_runs_beside_the_tool_and_decides_nothing(machine, agent):
    # Each waits for the other's file, so they finish only if they run together.
    hook = "until [ -e tool ]; do sleep 0.1; done; touch hook; echo no >&2; exit 2"
    tool = "touch tool; until [ -e hook ]; do sleep 0.1; done; touch ran"
    listed = hooks("PreToolUse", {"command": hook, "async": True, "timeout": 30})
    machine.write(machine.home / USER_FILES[agent.name], listed)
    assert "Moved 1 hook" in machine.hookbox("import", agent.name)
    machine.turn(agent, {"it": agent.shell(tool)})
    assert machine.has("ran")


def test_if_picks_the_calls_that_claude_code_picks(machine):
    rules = ["Bash(git *)", "Bash(git push:*)", "Bash(* main)", "Write(*.ts)", "Write(src/**)"]
    log = machine.home / "log"
    picking = [{"if": rule, "command": f"echo '{rule}' >> {log}"} for rule in rules]
    refusal = {"command": "exit 2"}
    machine.write(machine.home / USER_FILES["claude"], hooks("PreToolUse", *picking, refusal))
    commands = ["ls && A=b git push", "git log main", "gitk", "echo $(date)", "$TOOL x"]
    calls = [claude.shell(command) for command in commands]
    calls += [claude.write(machine.project / name, "") for name in ("src/a.js", "lib/src/a.ts")]

    def picked():
        machine.turn(claude, {str(index): call for index, call in enumerate(calls)})
        lines = sorted(log.read_text().splitlines())
        log.unlink()
        return lines

    before = picked()
    assert "Moved 6 hooks" in machine.hookbox("import", "claude")
    assert picked() == before


@pytest.mark.parametrize("teammate", ["on PATH", "registered", "both", "without"])
@pytest.mark.parametrize(("agent", "file", "event"), SHARED, ids=[row[0].name for row in SHARED])
def test_a_clone_runs_its_hooks_once_or_stops(
    machine, tmp_path_factory, agent, file, event, teammate
):
    machine.run("git", "init")
    machine.write(machine.project / file, hooks(event, {"command": "echo x >> runs"}))
    machine.hookbox("import", agent.name, "--project")

    other = Machine(tmp_path_factory.mktemp("teammate").resolve())
    shutil.copytree(machine.project, other.project, dirs_exist_ok=True)
    if teammate in ("on PATH", "both"):
        other.env["PATH"] += f":{other.executable.parent}"
    if teammate in ("registered", "both"):
        other.hookbox("install", agent.name)
    if teammate != "without":
        other.hookbox("trust", "--yes")
    other.turn(agent, {"it": agent.shell("touch ran")})
    if teammate == "without":
        assert not other.has("ran")
    else:
        assert other.has("ran")
        assert (other.project / "runs").read_text() == "x\n"
