"""One plugin and one settings file, on every agent. Each agent takes a single turn."""

import json
import re
from types import SimpleNamespace

import pytest

from rig import agents
from rig.machine import Machine, puppet

# What each agent was seen to lack. It is written out here so that the profiles are held to it.
ASKS_BY_ITSELF = ("claude", "copilot", "qwen")
KEEPS_INPUT = ("qwen", "hermes")
KEEPS_OUTPUT = ("hermes",)
NO_CONTEXT_ON_A_PROMPT = ("grok",)
NO_CONTEXT_AFTER_A_TOOL = ("kimi", "hermes")
CONTEXT_BEFORE_A_TOOL = ("claude", "codex", "copilot", "grok", "cline")


@pytest.fixture(scope="module", params=agents.ALL, ids=lambda agent: type(agent).__name__)
def run(request, tmp_path_factory):
    agent, machine = request.param, Machine(tmp_path_factory.mktemp("policy").resolve())
    told = machine.hookbox("install", agent.name)
    # Written after the install, which must not need repeating.
    machine.policy(
        BeforeAgent=[puppet(context="prompt-context")],
        BeforeTool=[
            puppet(when="denied", verdict="deny", reason="the-deny-reason"),
            puppet(when="asked", verdict="ask", reason="the-ask-reason"),
            puppet(when="original", command="touch rewritten"),
            puppet(when="crashed", panic="the-panic"),
            puppet(when="harmless", context="before-context"),
        ],
        AfterTool=[
            puppet(redact="swordfish"),
            puppet(when="harmless", context="after-context"),
            puppet(when="marlin", panic="the-panic"),
        ],
    )
    machine.hookbox("check")
    machine.write(machine.project / "notes", "one swordfish two")
    machine.write(machine.project / "poison", "one marlin two")
    ran_unasked = []

    def allow_and_retry(model):
        ran_unasked.append(machine.has("asked"))
        if found := re.search(r"hookbox allow (\w+)", model.result("ask")):
            machine.hookbox("allow", found[1])
        return agent.shell("echo x >> asked")

    script = {
        "harmless": agent.shell("touch harmless && echo harmless"),
        "deny": agent.shell("touch denied"),
        "deny a write": agent.write(machine.project / "written", "denied"),
        "ask": agent.shell("echo x >> asked"),
        "allowed": allow_and_retry,
        "ask again": agent.shell("echo x >> asked"),
        "rewrite": agent.shell("touch original"),
        "crash": agent.shell("touch crashed"),
        "redact": agent.shell("cat notes"),
        "redact MCP": agent.read_note,
        "crash in a redactor": agent.shell("cat poison"),
    }
    model = machine.turn(agent, script).model
    # OpenCode 2 reaches an MCP tool through a script, which is one more call.
    wrappers = ["execute"] if isinstance(agent, agents.OpenCode2) else []
    return SimpleNamespace(
        name=agent.name,
        machine=machine,
        model=model,
        ran_unasked=ran_unasked,
        told=told,
        wrappers=wrappers,
    )


def test_a_harmless_command_runs(run):
    assert run.machine.has("harmless")


def test_a_deny_stops_the_tool_and_tells_the_model_why(run):
    assert not run.machine.has("denied")
    assert not run.machine.has("written")
    assert "the-deny-reason" in run.model.result("deny")
    assert "the-deny-reason" in run.model.result("deny a write")


def test_an_ask_holds_the_tool_until_the_user_allows_it_once(run):
    assert run.ran_unasked == [False]
    assert "the-ask-reason" in run.model.result("ask")
    if run.name in ASKS_BY_ITSELF:
        # They ask by themselves, and with nobody there that is a no.
        assert "hookbox allow" not in run.model.result("ask")
        assert not run.machine.has("asked")
    else:
        assert (run.machine.project / "asked").read_text() == "x\n"
        assert "hookbox allow" in run.model.result("ask again")


def test_rewritten_input_runs_in_place_of_the_original(run):
    assert not run.machine.has("original")
    if run.name in KEEPS_INPUT:
        assert "touch rewritten" in run.model.result("rewrite")
    else:
        assert run.machine.has("rewritten")


def test_redacted_output_never_reaches_the_model(run):
    if run.name in KEEPS_OUTPUT:
        assert "cannot redact" in run.told
        assert "not enforced" in run.machine.hookbox("log", "-n", "0", "--event", "AfterTool")
        return
    assert "one [hidden] two" in run.model.result("redact")
    assert "one [hidden] two" in run.model.result("redact MCP")
    assert not run.model.saw("swordfish")


def test_context_reaches_the_model(run):
    assert run.model.saw("prompt-context") == (run.name not in NO_CONTEXT_ON_A_PROMPT)
    assert run.model.saw("after-context") == (run.name not in NO_CONTEXT_AFTER_A_TOOL)
    assert run.model.saw("before-context") == (run.name in CONTEXT_BEFORE_A_TOOL)


def test_a_crashing_guard_stops_the_tool(run):
    assert not run.machine.has("crashed")
    assert "failed" in run.model.result("crash")


def test_a_crashing_redactor_withholds_the_output(run):
    if run.name in KEEPS_OUTPUT:
        pytest.skip("it lets no hook change an output")
    assert "withheld" in run.model.result("crash in a redactor")
    assert not run.model.saw("marlin")


def test_tools_go_by_their_portable_names(run):
    lines = run.machine.hookbox("log", "--json", "-n", "0", "--event", "BeforeTool").splitlines()
    names = {json.loads(line)["tool"] for line in lines}
    assert names == {"run_shell_command", "write_file", "demo__read_note", *run.wrappers}


def test_the_log_and_the_doctor_show_the_calls(run):
    lines = run.machine.hookbox("log", "--json", "-n", "0", "--event", "BeforeTool").splitlines()
    assert [json.loads(line)["agent"] for line in lines] == [run.name] * (11 + len(run.wrappers))
    assert "it last called" in run.machine.hookbox("doctor", run.name, check=False)
