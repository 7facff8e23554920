import json

from rig.agents import Gemini
from rig.machine import puppet

gemini = Gemini()


def test_a_message_that_a_hook_drops_is_not_sent_and_a_bare_reply_is_used(machine):
    machine.policy(
        BeforeModel=[puppet(model_request='{"messages": []}')],
        AfterModel=[puppet(model_response='{"text": "the-new-reply"}')],
    )
    machine.hookbox("install", "gemini")
    turn = machine.turn(gemini, {}, prompt="the-old-request")
    assert turn.model.saw("removed by a hook")
    assert not turn.model.saw("the-old-request")
    assert "the-new-reply" in turn.screen


def test_hooks_rewrite_the_request_and_the_reply_and_choose_the_tools(machine):
    request = {"messages": [{"role": "user", "content": "the-new-request"}]}
    content = {"role": "model", "parts": ["the-new-reply"]}
    reply = {"candidates": [{"content": content, "finishReason": "STOP"}]}
    machine.policy(
        BeforeModel=[puppet(model_request=json.dumps(request))],
        AfterModel=[puppet(model_response=json.dumps(reply))],
        BeforeToolSelection=[puppet(tools=["read_file"])],
    )
    machine.hookbox("install", "gemini")
    turn = machine.turn(gemini, {}, prompt="the-old-request")
    sent = turn.model.requests[-1]
    assert "the-new-request" in json.dumps(sent["contents"])
    assert "the-old-request" not in json.dumps(sent["contents"])
    assert sent["toolConfig"]["functionCallingConfig"]["allowedFunctionNames"] == ["read_file"]
    assert "the-new-reply" in turn.screen
    assert "Done." not in turn.screen


def test_no_tool_runs_if_hookbox_is_killed(machine):
    machine.policy(BeforeTool=[{"type": "command", "command": "kill -9 $PPID"}])
    machine.hookbox("install", "gemini")
    model = machine.turn(gemini, {"touch": gemini.shell("touch ran")}).model
    assert not machine.has("ran")
    assert "ended without an answer" in model.result("touch")
