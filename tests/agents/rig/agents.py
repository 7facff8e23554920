"""How to start each agent for one turn, with no account and a model on loopback."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from rig.apis import Anthropic, Api, Call, ChatCompletions, Google, OpenAi

KEY = "dummy-key-for-the-mock"
MCP_SCRIPT = str(Path(__file__).with_name("mcp_server.py"))
MCP_SERVERS = {"mcpServers": {"demo": {"command": sys.executable, "args": [MCP_SCRIPT]}}}


@dataclass(frozen=True)
class Start:
    url: str
    home: Path
    project: Path
    prompt: str
    preapproved: bool
    """Whether tools run without the agent's own permission prompt."""


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    env: dict[str, str]


def installed(pattern: str) -> str:
    return str(min(Path(os.environ["AGENTS_DIR"], "node_modules").glob(pattern)))


class Agent:
    name: str
    api: Api
    read_note: Call
    """A call of the MCP server's tool."""

    def launch(self, start: Start) -> Launch:
        raise NotImplementedError

    def shell(self, command: str) -> Call:
        raise NotImplementedError

    def write(self, path: Path, text: str) -> Call:
        raise NotImplementedError


class Claude(Agent):
    name = "claude"
    api = Anthropic()
    read_note = Call("mcp__demo__read_note", {})

    def launch(self, start: Start) -> Launch:
        argv = [installed("@anthropic-ai/claude-code-linux-*/claude"), "-p", start.prompt]
        argv += ["--model", "claude-sonnet-4-5", "--permission-mode", "default"]
        argv += ["--allowedTools", "Bash,Write,mcp__demo"] if start.preapproved else []
        argv += [f"--mcp-config={json.dumps(MCP_SERVERS)}"]
        env = {
            "ANTHROPIC_BASE_URL": start.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "ENABLE_TOOL_SEARCH": "false",
        }
        return Launch(argv, env)

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def write(self, path: Path, text: str) -> Call:
        return Call("Write", {"file_path": str(path), "content": text})


class Gemini(Agent):
    name = "gemini"
    api = Google()
    read_note = Call("mcp_demo_read_note", {})

    def launch(self, start: Start) -> Launch:
        # In the project's file, so that the user's stays as Hookbox wrote it.
        settings = start.project / ".gemini/settings.json"
        settings.parent.mkdir(exist_ok=True)
        own = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        earlier = json.loads(settings.read_text()) if settings.exists() else {}
        settings.write_text(json.dumps(earlier | own | MCP_SERVERS))
        argv = ["node", installed("@google/gemini-cli/bundle/gemini.js"), "-p", start.prompt]
        argv += ["-m", "gemini-2.5-pro"]
        argv += ["--approval-mode", "yolo"] if start.preapproved else []
        env = {
            "GOOGLE_GEMINI_BASE_URL": start.url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        return Launch(argv, env)

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def write(self, path: Path, text: str) -> Call:
        return Call("write_file", {"file_path": str(path), "content": text})


@dataclass
class Codex(Agent):
    name = "codex"
    api = OpenAi()
    read_note = Call("read_note", {}, namespace="mcp__demo")
    reviews_hooks: bool = False
    """Whether hooks wait for the user's approval, as they do outside a test."""

    def launch(self, start: Start) -> Launch:
        (start.home / ".codex").mkdir(exist_ok=True)
        provider = f'name="mock",base_url="{start.url}/v1",env_key="MOCK_KEY",wire_api="responses"'
        argv = ["node", installed("@openai/codex/bin/codex.js"), "exec", start.prompt]
        argv += ["--skip-git-repo-check", "-m", "gpt-5.5"]
        # Both would wait for the network.
        argv += ["--disable", "plugins", "-c", "analytics.enabled=false"]
        argv += ["-c", 'model_provider="mock"', "-c", f"model_providers.mock={{{provider}}}"]
        argv += ["-c", f'projects={{{json.dumps(str(start.project))}={{trust_level="trusted"}}}}']
        server = f'command="{sys.executable}",args=["{MCP_SCRIPT}"],required=true'
        argv += ["-c", f"mcp_servers.demo={{{server}}}"]
        argv += [] if self.reviews_hooks else ["--dangerously-bypass-hook-trust"]
        argv += ["--sandbox", "danger-full-access" if start.preapproved else "read-only"]
        return Launch(argv, {"MOCK_KEY": KEY})

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command})

    def write(self, path: Path, text: str) -> Call:
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch")


class Copilot(Agent):
    name = "copilot"
    api: Api = Anthropic()
    read_note = Call("demo-read_note", {})

    def launch(self, start: Start) -> Launch:
        argv = [installed("@github/copilot-linux-*/copilot"), "-p", start.prompt]
        argv += ["--allow-all-tools"] if start.preapproved else []
        argv += ["--additional-mcp-config", json.dumps(MCP_SERVERS)]
        env = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": start.url,
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS": "true",
            # It unpacks itself on its first start, which is slow.
            "COPILOT_CACHE_HOME": str(Path(os.environ["AGENTS_DIR"], "copilot-cache")),
        }
        return Launch(argv, env)

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "A scripted step"})

    def write(self, path: Path, text: str) -> Call:
        return Call("create", {"path": str(path), "file_text": text})


class CopilotOnGpt(Copilot):
    """With one of OpenAI's models it has other tools, and changes files with patches."""

    api = OpenAi()

    def launch(self, start: Start) -> Launch:
        launch = super().launch(start)
        provider = {
            "COPILOT_PROVIDER_TYPE": "openai",
            "COPILOT_PROVIDER_WIRE_API": "responses",
            "COPILOT_PROVIDER_BASE_URL": f"{start.url}/v1",
            "COPILOT_MODEL": "gpt-5.5",
        }
        return Launch(launch.argv, launch.env | provider)

    def write(self, path: Path, text: str) -> Call:
        return Codex().write(path, text)


class OpenCode(Agent):
    name = "opencode"
    api = Anthropic()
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


class Grok(Agent):
    name = "grok"
    api = ChatCompletions()
    read_note = Call("use_tool", {"tool_name": "demo__read_note", "tool_input": {}})

    def launch(self, start: Start) -> Launch:
        config = start.home / ".grok/config.toml"
        config.parent.mkdir(exist_ok=True)
        lines = ["[cli]", "auto_update = false"]
        lines += [
            "[model.mock]",
            'model = "mock"',
            f'base_url = "{start.url}/v1"',
            f'api_key = "{KEY}"',
        ]
        lines += ["[mcp_servers.demo]", f'command = "{sys.executable}"', f'args = ["{MCP_SCRIPT}"]']
        config.write_text("\n".join(lines))
        argv = [installed("@xai-official/grok-linux-*/bin/grok"), "-p", start.prompt, "-m", "mock"]
        argv += ["--always-approve"] if start.preapproved else []
        return Launch(argv, {})

    def shell(self, command: str) -> Call:
        return Call("run_terminal_command", {"command": command, "description": "A scripted step"})

    def write(self, path: Path, text: str) -> Call:
        return Call("write", {"file_path": str(path), "content": text})


ALL = [Claude(), Gemini(), Codex(), Copilot(), OpenCode()]
