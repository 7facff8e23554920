"""What needs a turn of its own."""

import shutil

import pytest

from rig import agents
from rig.machine import puppet

each_agent = pytest.mark.parametrize("agent", agents.ALL, ids=lambda agent: agent.name)


NO_PROJECT_FILE = ("kimi", "hermes", "openclaw")
TAKES_EVERY_PROMPT = ("hermes",)


@each_agent
def test_a_project_install_from_a_path_with_spaces_refuses_a_prompt(machine, agent):
    if agent.name in TAKES_EVERY_PROMPT:
        pytest.skip("it lets no hook refuse a prompt")
    machine.run("git", "init")
    machine.move_hookbox(machine.home / "it's my bin")
    machine.policy(BeforeAgent=[puppet(when="forbidden", verdict="deny", reason="not-this")])
    machine.hookbox(
        "install", agent.name, *([] if agent.name in NO_PROJECT_FILE else ["--project"])
    )
    model = machine.turn(agent, {"touch": agent.shell("touch ran")}, prompt="A forbidden one").model
    assert "not-this" in machine.hookbox("log", "--agent", agent.name, "--verdict", "deny")
    assert not machine.has("ran")
    assert not model.saw("forbidden")


@each_agent
def test_no_tool_runs_once_the_executable_is_gone(machine, agent):
    folder = machine.move_hookbox(machine.home / "it's my bin")
    machine.hookbox("install", agent.name)

    def remove_hookbox(model):
        shutil.rmtree(folder)
        return agent.shell("touch ran")

    machine.turn(agent, {"first": agent.shell("touch first"), "touch": remove_hookbox})
    assert machine.has("first")
    assert not folder.exists()
    assert not machine.has("ran")


GUARD = 'echo x >> runs; grep -q forbidden && echo "$ANSWER"; exit 0'
DENY = '"permissionDecision": "deny", "permissionDecisionReason": "own-reason"'
NESTED = f'{{"hookSpecificOutput": {{"hookEventName": "PreToolUse", {DENY}}}}}'
BLOCK = '{"decision": "deny", "reason": "own-reason"}'
OWN_HOOKS = [
    (agents.Claude(), ".claude/settings.json", "PreToolUse", "Bash,Read", NESTED),
    (agents.Gemini(), ".gemini/settings.json", "BeforeTool", "shell", BLOCK),
    (agents.Codex(), ".codex/hooks.json", "PreToolUse", "Bash", NESTED),
    (agents.Copilot(), ".copilot/hooks/own.json", "PreToolUse", "Bash", f"{{{DENY}}}"),
    (agents.Grok(), ".grok/hooks/own.json", "PreToolUse", "Bash", NESTED),
    (agents.Qwen(), ".qwen/settings.json", "PreToolUse", "run_shell_command", NESTED),
]


@pytest.mark.parametrize(
    ("agent", "file", "event", "matcher", "answer"), OWN_HOOKS, ids=[x[0].name for x in OWN_HOOKS]
)
def test_an_imported_hook_keeps_its_meaning_and_runs_once(
    machine, agent, file, event, matcher, answer
):
    hook = {"type": "command", "command": f"ANSWER='{answer}'; {GUARD}"}
    groups = [{"matcher": matcher, "hooks": [hook]}]
    machine.write(machine.home / file, {"hooks": {event: groups}})
    assert "Moved 1 hook" in machine.hookbox("import", agent.name)
    script = {"fine": agent.shell("touch fine"), "stopped": agent.shell("touch forbidden")}
    model = machine.turn(agent, script).model
    assert machine.has("fine")
    assert not machine.has("forbidden")
    assert "own-reason" in model.result("stopped")
    assert (machine.project / "runs").read_text() == "x\nx\n"


@pytest.mark.parametrize(
    "agent", [agents.Claude(), agents.Codex(), agents.Copilot()], ids=lambda agent: agent.name
)
def test_only_an_approval_skips_the_permission_prompt(machine, agent):
    machine.policy(BeforeTool=[puppet(when="approved", verdict="approve")])
    machine.hookbox("install", agent.name)
    script = {name: agent.shell(f"touch {name}") for name in ("approved", "unjudged")}
    if agent.name == "codex":
        script = {name: agent.write(machine.project / name, name) for name in script}
    machine.turn(agent, script, preapproved=False)
    assert machine.has("approved")
    assert not machine.has("unjudged")
