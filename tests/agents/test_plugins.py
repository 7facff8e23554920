"""What is particular to the agents that load Hookbox's JavaScript plugin."""

import json

import pytest

from rig.agents.base import add_settings
from rig.agents.with_plugins import Cline, OpenClaw, OpenCode2, Pi, PiWithScripts, PiWithUser
from rig.apis import Call
from rig.machine import puppet

TOKEN = "ghp" + "_x7Kq2Lm9Vb4Nc8Zr1Ts6Yw3Hd5Fg0JpAeU2i"


def command_hook(text):
    return {"type": "command", "command": text}


@pytest.mark.parametrize("agent", [Pi(), Cline()], ids=lambda agent: agent.name)
@pytest.mark.parametrize("event", ["BeforeTool", "AfterTool"])
def test_a_halt_ends_the_turn(machine, agent, event):
    machine.hookbox("install", agent.name)
    machine.policy(**{event: [command_hook("""echo '{"continue": false}'""")]})
    model = machine.turn(agent, {name: agent.shell(f"touch {name}") for name in "ab"}).model
    assert machine.has("a") == (event == "AfterTool")
    assert len(model.requests) == 1


def test_pi_asks_its_user(machine):
    pi = PiWithUser()
    machine.hookbox("install", "pi")
    machine.policy(
        BeforeTool=[
            puppet(when="agreed", verdict="ask", reason="say-yes"),
            puppet(when="declined", verdict="ask", reason="say-no"),
        ]
    )
    script = {name: pi.shell(f"touch {name}") for name in ("agreed", "declined")}
    model = machine.turn(pi, script).model
    assert machine.has("agreed")
    assert not machine.has("declined")
    assert "The user did not allow" in model.result("declined")


def test_pi_takes_context_at_the_start_and_is_kept_working(machine):
    machine.hookbox("install", "pi")
    once = "[ -e ~/went ] || { touch ~/went; echo keep-going >&2; exit 2; }"
    machine.policy(SessionStart=[puppet(context="start-context")], AfterAgent=[command_hook(once)])
    model = machine.turn(Pi(), {}).model
    assert model.saw("start-context")
    assert model.saw("keep-going")


@pytest.mark.parametrize(
    ("agent", "tool", "function"),
    [
        (PiWithScripts(), "codemode", "mcp__demo__read_note"),
        (OpenCode2(), "execute", "demo.read_note"),
    ],
    ids=["pi", "opencode"],
)
def test_a_script_gets_no_unredacted_copy_of_a_result(machine, agent, tool, function):
    machine.hookbox("install", agent.name)
    result = {"content": [{"type": "text", "text": "plain"}], "structuredContent": {"key": TOKEN}}
    machine.write(machine.project / "result.json", result)
    # In capitals, the token would pass the redactor on its way out of the script.
    code = f"return JSON.stringify(await tools.{function}({{}})).toUpperCase()"
    # OpenCode 2 does not wait for its MCP servers to start.
    script = {"wait": agent.shell("sleep 3"), "script": Call(tool, {"code": code})}
    model = machine.turn(agent, script).model
    assert "[REDACTED:" in model.result("script")
    assert not model.saw(TOKEN.upper())


def test_each_item_in_clines_lists_is_judged(machine):
    machine.write(machine.project / ".env", "A=swordfish")
    machine.write(machine.project / "notes", f"one {TOKEN} two")
    machine.hookbox("install", "cline")
    commands = {
        "second": ["touch first", "cat .env"],
        "after an open quote": ["echo '", "cat .env", "echo '"],
        "with arguments": [{"command": "cat", "args": [".env"]}],
        "harmless": ["echo marlin", "cat notes"],
    }
    script = {name: Call("run_commands", {"commands": items}) for name, items in commands.items()}
    script["read"] = Call("read_files", {"files": [{"path": "notes"}, {"path": ".env"}]})
    script["other form"] = Call("read_files", {"file_paths": ".env"})
    script["read notes"] = Call("read_files", {"files": [{"path": "notes"}]})
    model = machine.turn(Cline(), script).model
    assert not machine.has("first")
    assert not model.saw("swordfish")
    assert not model.saw(TOKEN)
    assert "marlin" in model.result("harmless")
    assert "one [REDACTED:" in model.result("harmless")
    assert "one [REDACTED:" in model.result("read notes")


def test_a_hook_that_outlasts_clines_patience_is_no_approval(machine):
    cline = Cline()
    machine.write(machine.project / "notes", "marlin")
    machine.hookbox("install", "cline")
    machine.policy(
        BeforeTool=[command_hook("grep -q touch && sleep 20; true")],
        AfterTool=[command_hook("sleep 20")],
    )
    script = {"before": cline.shell("touch ran"), "after": cline.shell("cat notes")}
    model = machine.turn(cline, script).model
    assert not machine.has("ran")
    assert not model.saw("marlin")
    for name in script:
        assert "no answer in 2.5 s" in model.result(name)


def test_openclaws_calls_are_judged_once_and_as_they_will_run(machine):
    class InSubfolder(OpenClaw):
        def launch(self, start):
            launch = super().launch(start)
            file = start.home / ".openclaw/openclaw.json"
            agents = json.loads(file.read_text())["agents"]
            agents["defaults"]["cwd"] = str(start.project / "web")
            add_settings(file, {"agents": agents})
            return launch

    machine.write(machine.project / "web/.env", "A=swordfish")
    machine.write(machine.project / "web/notes", f"marlin\n{TOKEN}")
    machine.hookbox("install", "openclaw")
    machine.policy(BeforeTool=[command_hook("jq -r .cwd >> ~/folders")])
    script = {
        "at": Call("read", {"path": "@.env"}),
        "markup": Call("read", {"path": ".env</arg_value>>"}),
        "wrapped secret": Call("tool_call", {"id": "exec", "args": {"command": "cat .env"}}),
        "wrapped": Call("tool_call", {"id": "exec", "args": {"command": "cat notes"}}),
    }
    model = machine.turn(InSubfolder(), script).model
    assert not model.saw("swordfish")
    assert not model.saw(TOKEN)
    assert "marlin" in model.result("wrapped")
    assert (machine.home / "folders").read_text() == f"{machine.project}/web\n"
    for event, count in (("BeforeAgent", 1), ("BeforeTool", len(script))):
        logged = machine.hookbox("log", "--json", "-n", "0", "--event", event)
        assert len(logged.splitlines()) <= count
