import json
import subprocess

from rig.agents import Codex, installed
from rig.machine import puppet


def hooks_as_codex_lists_them(machine):
    argv = ["node", installed("@openai/codex/bin/codex.js"), "app-server", "--disable", "plugins"]
    messages = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "t", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(machine.project)]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(argv, env=machine.env, cwd=machine.project, **pipes) as server:
        print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
        answer = next(line for line in map(json.loads, server.stdout) if line.get("id") == 2)
    listed = answer["result"]["data"][0]
    assert not listed["warnings"] and not listed["errors"]
    return listed["hooks"]


def test_the_doctor_knows_whether_codex_has_approved_hookbox(machine):
    codex = Codex(reviews_hooks=True)
    machine.policy(BeforeTool=[puppet(when="denied", verdict="deny")])
    assert "approve" in machine.hookbox("install", "codex")
    assert "until you approve it" in machine.hookbox("doctor", "codex", check=False)
    machine.turn(codex, {"touch": codex.shell("touch denied-but-unguarded")})
    assert machine.has("denied-but-unguarded")

    # What Codex's review writes, with Codex's own keys and digests.
    approvals = [
        f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
        for hook in hooks_as_codex_lists_them(machine)
    ]
    machine.write(machine.home / ".codex/config.toml", "".join(approvals))
    assert "0 faults" in machine.hookbox("doctor", "codex")
    machine.turn(codex, {"touch": codex.shell("touch denied")})
    assert not machine.has("denied")


def test_a_patch_typed_into_the_shell_is_judged_in_both_its_forms(machine):
    codex = Codex()
    record = "jq -r '.hookbox.tool.arguments.command[:11]' >> runs"
    machine.policy(BeforeTool=[{"type": "command", "command": record}])
    machine.hookbox("install", "codex")
    patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: new\n+one\n*** End Patch\nEOF"
    machine.turn(codex, {"patch": codex.shell(patch)})
    assert machine.has("new")
    # The two events hold different arguments, so the first answer cannot stand for the second.
    assert (machine.project / "runs").read_text() == "apply_patch\n*** Begin P\n"


def test_an_approved_command_does_not_get_out_of_the_sandbox(machine):
    codex = Codex()
    machine.policy(BeforeTool=[puppet(when="touch", verdict="approve")])
    machine.hookbox("install", "codex")
    script = {name: codex.shell(f"touch {name}") for name in ("justified", "unjustified")}
    for call in script.values():
        call.arguments["sandbox_permissions"] = "require_escalated"
    script["justified"].arguments["justification"] = "To write"
    machine.turn(codex, script, preapproved=False)
    assert machine.hookbox("log", "--json").count('"outcome":"approve"') == 2
    assert not machine.has("justified")
    assert not machine.has("unjustified")
