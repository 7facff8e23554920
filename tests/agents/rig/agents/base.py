"""What the suite needs to know of an agent."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rig.apis import Api, Call

KEY = "dummy-key-for-the-mock"
MCP_SCRIPT = str(Path(__file__).parents[1] / "mcp_server.py")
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


def add_settings(file: Path, keys: Mapping[str, object]) -> None:
    """Adds root keys to a JSON file, which may hold Hookbox's entries already."""
    file.parent.mkdir(parents=True, exist_ok=True)
    earlier = json.loads(file.read_text()) if file.exists() else {}
    file.write_text(json.dumps(earlier | dict(keys)))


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
