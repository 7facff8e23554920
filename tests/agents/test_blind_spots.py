"""Calls that are easy to misread, under the default policy, on the agents that make them."""

import pytest

from rig import agents
from rig.apis import Call

TOKEN = "ghp" + "_x7Kq2Lm9Vb4Nc8Zr1Ts6Yw3Hd5Fg0JpAeU2i"
RECORD_ERRORS = {"type": "command", "command": "jq .hookbox.tool.is_error >> ~/errors"}


def by_name(agent):
    return agent.name


@pytest.mark.parametrize("agent", [agents.Claude(), agents.Gemini(), agents.Codex()], ids=by_name)
def test_the_repositorys_path_rule_holds_in_a_subfolder(machine, agent):
    machine.run("git", "init")
    machine.write(machine.project / "web/db/migrations/keep", "")
    guard = {"type": "wasm", "module": "builtin:path-guard", "config": {"readOnly": ["web/db"]}}
    hooks = {"hooks": {"BeforeTool": [{"hooks": [guard]}]}}
    machine.write(machine.project / ".hookbox/settings.json", hooks)
    machine.hookbox("trust", "--yes")
    machine.hookbox("install", agent.name)
    script = {
        "write": agent.write(machine.project / "web/db/migrations/1.sql", "one"),
        "shell": agent.shell("touch db/migrations/2.sql"),
        "fine": agent.write(machine.project / "web/page", "one"),
    }
    model = machine.turn(agent, script, subfolder="web").model
    assert [path.name for path in (machine.project / "web/db/migrations").iterdir()] == ["keep"]
    assert "read-only" in model.result("write")
    assert machine.has("web/page")


def test_grok_is_guarded_through_claudes_settings(machine):
    grok = agents.Grok()
    machine.run("git", "init")
    machine.write(machine.project / ".env", "A=swordfish")
    machine.write(machine.project / "notes", f"one {TOKEN} two")
    machine.write(machine.project / "long", f"{TOKEN}\n" + ("padding " * 12 + "\n") * 700)
    machine.hookbox("install", "claude")
    script = {
        "cat": grok.shell("cat .env"),
        "read": Call("read_file", {"target_file": ".env"}),
        "attach": Call("spawn_subagent", {"description": "Look", "prompt": "Check @.env"}),
        "ask": grok.shell("touch asked; git reset --hard"),
        "cut off": grok.shell(f"touch cut; true {'a' * 140_000}"),
        "notes": grok.shell("cat notes"),
        "read notes": Call("read_file", {"target_file": "notes"}),
        "search notes": Call("grep", {"pattern": "one", "path": "notes"}),
        "read long": Call("read_file", {"target_file": "long"}),
    }
    model = machine.turn(grok, script).model
    assert not model.saw("swordfish")
    assert not model.saw(TOKEN)
    assert not machine.has("asked")
    assert not machine.has("cut")
    for name in ("notes", "read notes", "search notes"):
        assert "one [REDACTED:" in model.result(name)
    assert "too large to redact" in model.result("read long")


def test_a_patch_is_read_as_one_under_copilots_other_name_for_it(machine):
    copilot = agents.CopilotOnGpt()
    machine.run("git", "init")
    # Through Claude Code's settings its events are the PascalCase ones, which call the tool `Edit`.
    machine.hookbox("install", "claude", "--project")
    script = {path: copilot.write(path, "true") for path in (".git/hooks/pre-commit", "fine")}
    machine.turn(copilot, script)
    assert machine.has("fine")
    assert not machine.has(".git/hooks/pre-commit")


def test_the_paths_that_gemini_repairs_are_judged(machine):
    machine.write(machine.project / ".husky/pre-commit", "old")
    machine.write(machine.project / "src/notes", "old")
    machine.hookbox("install", "gemini")
    change = {"old_string": "old", "new_string": "new", "instruction": "Renew it"}
    script = {
        "at": Call("write_file", {"file_path": "@.hookbox/settings.json", "content": "{}"}),
        "escape": Call("write_file", {"file_path": "%2Ehookbox/x", "content": "{}"}),
        "search": Call("replace", {"file_path": "pre-commit", **change}),
        "fine": Call("replace", {"file_path": "notes", **change}),
    }
    machine.turn(agents.Gemini(), script)
    assert not machine.has(".hookbox")
    assert (machine.project / ".husky/pre-commit").read_text() == "old"
    assert (machine.project / "src/notes").read_text() == "new"


def test_a_file_that_opencodes_task_attaches_is_judged_as_a_read(machine):
    machine.run("git", "init")
    machine.write(machine.project / ".env", "A=swordfish")
    machine.write(machine.project / "notes", "marlin")
    machine.hookbox("install", "opencode")
    script = {
        name: Call(
            "task", {"description": "A", "prompt": f"See @{name}", "subagent_type": "general"}
        )
        for name in (".env", "notes")
    }
    model = machine.turn(agents.OpenCode(), script).model
    assert model.saw("marlin")
    assert not model.saw("swordfish")


def test_claudes_monitor_and_skills_keep_a_secret_from_the_model(machine):
    claude = agents.Claude()
    machine.write(machine.project / ".env", "A=swordfish")
    machine.write(machine.project / "notes", TOKEN)
    machine.write(machine.project / "news", "marlin")
    skill = "---\nname: show\ndescription: Shows\nallowed-tools: Bash\n---\nIt is !`cat .env`\n"
    machine.write(machine.project / ".claude/skills/show/SKILL.md", skill)
    allowed = {"permissions": {"allow": ["Monitor", "Skill"]}}
    machine.write(machine.home / ".claude/settings.json", allowed)
    machine.hookbox("install", "claude")

    def watch(file):
        return Call("Monitor", {"command": f"cat {file}", "description": "A", "timeout_ms": 9000})

    script = {
        "skill": Call("Skill", {"skill": "show"}),
        "harmless": watch("news"),
        "wait": claude.shell("sleep 3"),
        "secret": watch("notes"),
        "wait again": claude.shell("sleep 3"),
        "go on": claude.shell("touch later"),
    }
    model = machine.turn(claude, script).model
    assert model.saw("marlin")
    assert not model.saw("swordfish")
    assert not model.saw(TOKEN)
    assert machine.has("later")


@pytest.mark.parametrize("agent", agents.ALL, ids=by_name)
def test_results_and_the_whole_list_of_tools_are_understood(machine, agent):
    machine.hookbox("install", agent.name)
    machine.policy(AfterTool=[RECORD_ERRORS])
    structured = {"status": {"token": TOKEN}, TOKEN: 1}
    result = {"content": [{"type": "text", "text": TOKEN}], "structuredContent": structured}
    machine.write(machine.project / "result.json", result)
    script = {"fine": agent.shell("true"), "failed": agent.shell("exit 3"), "note": agent.read_note}
    model = machine.turn(agent, script).model
    # OpenCode 2 reaches an MCP tool through a script, which has a result of its own.
    of_note = ["false"] * (2 if isinstance(agent, agents.OpenCode2) else 1)
    assert (machine.home / "errors").read_text().split() == ["false", "true", *of_note]
    if agent.name != "hermes":
        assert "[REDACTED:" in model.result("note")
        assert not model.saw(TOKEN)

    offered = {name for name in model.offered() if "read_note" not in name}
    assert len(offered) > 3
    assert machine.unknown_tools(agent, [*offered, "made_up"]) == ["made_up"]


def test_a_secret_in_qwens_failed_command_ends_the_turn(machine):
    qwen = agents.Qwen()
    machine.write(machine.project / "notes", TOKEN)
    machine.hookbox("install", "qwen")
    script = {"fine": qwen.shell("touch ran; false"), "leak": qwen.shell("cat notes; false")}
    model = machine.turn(qwen, script).model
    assert machine.has("ran")
    assert "secret-guard" in machine.hookbox("log", "--event", "AfterTool")
    assert not model.saw(TOKEN)


def test_a_secret_past_what_kimi_shows_of_a_read_is_kept_from_the_model(machine):
    padding = "padding\n" * 600
    machine.write(machine.project / "secret", padding + TOKEN)
    machine.write(machine.project / "plain", padding + "marlin")
    machine.hookbox("install", "kimi")
    script = {name: Call("Read", {"path": name}) for name in ("plain", "secret")}
    model = machine.turn(agents.Kimi(), script).model
    assert "marlin" in model.result("plain")
    assert model.result("secret")
    assert not model.saw(TOKEN)


def test_grok_is_judged_once_with_its_own_entry_and_claudes(machine):
    grok = agents.Grok()
    machine.policy(BeforeTool=[{"type": "command", "command": "echo x >> ~/runs"}])
    machine.hookbox("install", "claude")
    machine.hookbox("install", "grok")
    machine.turn(grok, {"touch": grok.shell("touch ran")})
    assert machine.has("ran")
    assert (machine.home / "runs").read_text() == "x\n"
