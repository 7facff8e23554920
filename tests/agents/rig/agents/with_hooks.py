"""The agents that start Hookbox as a command hook."""

import json
import os
import sys
from dataclasses import dataclass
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
from rig.apis import Anthropic, Api, Call, ChatCompletions, Google, OpenAi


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
    api: Api = Google()
    read_note = Call("mcp_demo_read_note", {})

    def launch(self, start: Start) -> Launch:
        # In the project's file, so that the user's stays as Hookbox wrote it.
        own: dict[str, object] = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        add_settings(start.project / ".gemini/settings.json", own | MCP_SERVERS)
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
        argv += ["--trust"]
        argv += ["--always-approve"] if start.preapproved else []
        return Launch(argv, {})

    def shell(self, command: str) -> Call:
        return Call("run_terminal_command", {"command": command, "description": "A scripted step"})

    def write(self, path: Path, text: str) -> Call:
        return Call("write", {"file_path": str(path), "content": text})


class Qwen(Gemini):
    name = "qwen"
    api = ChatCompletions()
    read_note = Call("mcp__demo__read_note", {})

    def launch(self, start: Start) -> Launch:
        own: dict[str, object] = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        add_settings(start.home / ".qwen/settings.json", own | MCP_SERVERS)
        argv = ["node", installed("@qwen-code/qwen-code/cli-entry.js"), "-p", start.prompt]
        argv += ["--approval-mode", "yolo"] if start.preapproved else []
        env = {"OPENAI_BASE_URL": f"{start.url}/v1", "OPENAI_API_KEY": KEY, "OPENAI_MODEL": "mock"}
        return Launch(argv, env)


class Kimi(Agent):
    name = "kimi"
    api = ChatCompletions()
    read_note = Call("mcp__demo__read_note", {})

    def launch(self, start: Start) -> Launch:
        add_settings(start.home / ".kimi-code/mcp.json", MCP_SERVERS)
        argv = ["node", installed("@moonshot-ai/kimi-code/dist/main.mjs"), "-p", start.prompt]
        env = {
            "KIMI_MODEL_NAME": "mock",
            "KIMI_MODEL_PROVIDER_TYPE": "openai",
            "KIMI_MODEL_BASE_URL": f"{start.url}/v1",
            "KIMI_MODEL_API_KEY": KEY,
            "KIMI_DISABLE_TELEMETRY": "1",
            "KIMI_CODE_NO_AUTO_UPDATE": "1",
        }
        return Launch(argv, env)

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def write(self, path: Path, text: str) -> Call:
        return Call("Write", {"path": str(path), "content": text})


class Hermes(Agent):
    name = "hermes"
    api = ChatCompletions()
    read_note = Call("mcp__demo__read_note", {})

    def launch(self, start: Start) -> Launch:
        model = {"provider": "custom", "default": "mock", "base_url": f"{start.url}/v1"}
        own = {
            "model": model | {"api_key": KEY, "context_length": 200_000},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "mcp_servers": MCP_SERVERS["mcpServers"],
        }
        config = start.home / ".hermes/config.yaml"
        config.parent.mkdir(exist_ok=True)
        # JSON is YAML too, so each key is one more line after Hookbox's entries.
        with config.open("a") as file:
            file.writelines(f"{key}: {json.dumps(value)}\n" for key, value in own.items())
        argv = [str(Path(os.environ["AGENTS_DIR"], "hermes/bin/hermes")), "chat", "-Q"]
        argv += ["--yolo"] if start.preapproved else []
        return Launch([*argv, "-q", start.prompt], {"HERMES_ACCEPT_HOOKS": "1"})

    def shell(self, command: str) -> Call:
        return Call("terminal", {"command": command})

    def write(self, path: Path, text: str) -> Call:
        return Call("write_file", {"path": str(path), "content": text})
