"""The agents that reach Hookbox through its JavaScript plugin."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from rig.agents.base import (
    KEY,
    MCP_SCRIPT,
    MCP_SERVERS,
    Agent,
    Launch,
    Start,
    add_settings,
    installed,
)
from rig.apis import Anthropic, Api, Call, ChatCompletions, Json


class OpenCode(Agent):
    name = "opencode"
    api: Api = Anthropic()
    read_note = Call("demo_read_note", {})

    def launch(self, start: Start) -> Launch:
        argv = [installed("opencode-linux-*/bin/opencode"), "run", start.prompt]
        argv += ["--model", "anthropic/claude-sonnet-4-5"]
        options = {"baseURL": f"{start.url}/v1", "apiKey": KEY}
        config = {
            "provider": {"anthropic": {"options": options}},
            "snapshot": False,
            "mcp": {"demo": {"type": "local", "command": [sys.executable, MCP_SCRIPT]}},
        }
        env = {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_MODELS_FETCH": "true",
            "OPENCODE_DISABLE_AUTOUPDATE": "true",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "true",
            # It tries to install its plugin kit beside any plugin.
            "npm_config_offline": "true",
        }
        return Launch(argv, env)

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "A scripted step"})

    def write(self, path: Path, text: str) -> Call:
        return Call("write", {"filePath": str(path), "content": text})


class OpenCode2(OpenCode):
    read_note = Call("execute", {"code": "return await tools.demo.read_note({})"})

    def launch(self, start: Start) -> Launch:
        first = super().launch(start)
        program = installed("@opencode/cli-linux-*/bin/opencode")
        return Launch([program, *first.argv[1:], "--standalone", "--auto"], first.env)

    def shell(self, command: str) -> Call:
        return Call("shell", {"command": command})

    def write(self, path: Path, text: str) -> Call:
        return Call("write", {"path": str(path), "content": text})


class Kilo(OpenCode):
    name = "kilo"
    api = ChatCompletions()

    def launch(self, start: Start) -> Launch:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{start.url}/v1", "apiKey": KEY},
            "models": {"mock": {"name": "mock", "tool_call": True}},
        }
        config = {
            "model": "mock/mock",
            "enabled_providers": ["mock"],
            "provider": {"mock": provider},
            "snapshot": False,
            "mcp": {"demo": {"type": "local", "command": [sys.executable, MCP_SCRIPT]}},
        }
        env = {
            "KILO_CONFIG_CONTENT": json.dumps(config),
            "KILO_DISABLE_MODELS_FETCH": "1",
            "KILO_DISABLE_AUTOUPDATE": "1",
            "KILO_DISABLE_DEFAULT_PLUGINS": "1",
            "KILO_TELEMETRY_LEVEL": "off",
            "npm_config_offline": "true",
        }
        return Launch(
            [installed("@kilocode/cli-linux-*/bin/kilo"), "run", "--auto", start.prompt], env
        )


class Pi(Agent):
    name = "pi"
    api = ChatCompletions()
    read_note = Call("mcp__demo__read_note", {})

    def launch(self, start: Start) -> Launch:
        folder = start.home / ".pi/agent"
        add_settings(folder / "models.json", {"providers": {"mock": pi_provider(start)}})
        server = {"command": sys.executable, "args": [MCP_SCRIPT], "exposure": "direct"}
        add_settings(folder / "mcp.json", {"mcpServers": {"demo": server}})
        argv = ["node", installed("@earendil-works/pi-coding-agent/dist/bundle/cli.js")]
        argv += ["--provider", "mock", "--model", "mock", "--approve", "-p", start.prompt]
        return Launch(argv, {"PI_OFFLINE": "1"})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command})

    def write(self, path: Path, text: str) -> Call:
        return Call("write", {"path": str(path), "content": text})


class PiWithScripts(Pi):
    def launch(self, start: Start) -> Launch:
        usual = super().launch(start)
        return Launch([*usual.argv, "--tools", "bash,codemode,mcp__demo__read_note"], usual.env)


class PiWithUser(Pi):
    def launch(self, start: Start) -> Launch:
        usual = super().launch(start)
        user = [sys.executable, str(Path(MCP_SCRIPT).with_name("pi_user.py")), start.prompt]
        return Launch([*user, *usual.argv[: usual.argv.index("-p")], "--mode", "rpc"], usual.env)


def pi_provider(start: Start) -> dict[str, object]:
    models = [{"id": "mock", "name": "mock"}]
    return {
        "baseUrl": f"{start.url}/v1",
        "api": "openai-completions",
        "apiKey": KEY,
        "models": models,
    }


class OpenClawCompletions(ChatCompletions):
    """OpenClaw takes the underscore out of a call's id."""

    def results(self, body: Json) -> Iterator[tuple[str, object]]:
        for call_id, result in super().results(body):
            yield call_id.replace("call0", "call_0"), result


class OpenClaw(Pi):
    name = "openclaw"
    api = OpenClawCompletions()
    read_note = Call("tool_call", {"id": "demo__read_note", "args": {}})

    def launch(self, start: Start) -> Launch:
        defaults = {
            "workspace": str(start.project),
            "model": {"primary": "mock/mock"},
            "skipBootstrap": True,
        }
        own: dict[str, object] = {
            "models": {"providers": {"mock": pi_provider(start)}},
            "agents": {"defaults": defaults},
            "mcp": {"servers": MCP_SERVERS["mcpServers"]},
        }
        add_settings(start.home / ".openclaw/openclaw.json", own)
        argv = ["node", installed("openclaw/openclaw.mjs"), "agent", "--local", "--agent", "main"]
        return Launch([*argv, "--message", start.prompt], {})

    def shell(self, command: str) -> Call:
        return Call("exec", {"command": command})


class Cline(Agent):
    name = "cline"
    api = ChatCompletions()
    read_note = Call("demo__read_note", {})

    def launch(self, start: Start) -> Launch:
        add_settings(start.home / ".cline/data/settings/cline_mcp_settings.json", MCP_SERVERS)
        sign_in = f"auth --provider openai-compatible --apikey {KEY} --modelid mock"
        sign_in += f" --baseurl {start.url}/v1"
        # By default it gives up after three failed calls in a row.
        script = f'"$0" {sign_in} && exec "$0" --act --retries 99 --auto-approve true "$1"'
        argv = ["sh", "-c", script, installed("@cline/cli-linux-*/bin/cline"), start.prompt]
        return Launch(argv, {"CLINE_NO_AUTO_UPDATE": "1", "CLINE_SESSION_BACKEND_MODE": "local"})

    def shell(self, command: str) -> Call:
        return Call("run_commands", {"commands": [command]})

    def write(self, path: Path, text: str) -> Call:
        return Call("editor", {"path": str(path), "new_text": text})
