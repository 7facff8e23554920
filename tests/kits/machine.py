"""A throwaway home folder, in which only the toolchains know of the real one."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target")).resolve()
TOOLCHAIN_PREFIXES = ("CARGO", "RUSTUP", "NPM_", "NODE_", "PIP_", "PYENV", "SSL_")
MODULE = "example.wasm"
EVENTS = [
    *("SessionStart", "SessionEnd", "PreCompress", "Notification", "BeforeAgent", "AfterAgent"),
    *("BeforeModel", "AfterModel", "BeforeToolSelection", "BeforeTool", "AfterTool"),
]


class Mismatch(Exception):
    """A check has failed."""


def expect(holds: object, message: str) -> None:
    if not holds:
        raise Mismatch(message)


def find_hookbox() -> Path:
    if named := os.environ.get("HOOKBOX"):
        return Path(named).resolve(strict=True)
    subprocess.run(["cargo", "build", "--quiet", "-p", "hookbox"], cwd=REPOSITORY, check=True)
    return TARGET / "debug/hookbox"


def toolchain_environment() -> dict[str, str]:
    real = Path.home()
    defaults = {
        "CARGO_HOME": real / ".cargo",
        "RUSTUP_HOME": real / ".rustup",
        "NPM_CONFIG_CACHE": real / ".npm",
        "NPM_CONFIG_USERCONFIG": real / ".npmrc",
        "PIP_CONFIG_FILE": real / ".config/pip/pip.conf",
    }
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name.upper().startswith(TOOLCHAIN_PREFIXES) or name.upper().endswith("_PROXY")
    }
    # The SDK's dependencies are compiled once, not on every run.
    shared = {"CARGO_TARGET_DIR": str(TARGET / "kits/cargo")}
    return {**{name: str(path) for name, path in defaults.items()}, **inherited, **shared}


class Machine:
    def __init__(self, home: Path, hookbox: Path) -> None:
        self.home = home
        self.folder = home / "project"
        self.folder.mkdir(parents=True)
        self.environment = {
            "PATH": f"{hookbox.parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(home),
            "XDG_CACHE_HOME": str(TARGET / "kits/cache"),
        }

    def attempt(self, command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        is_bare = command.startswith(("hookbox install", "hookbox run"))
        return subprocess.run(
            ["sh", "-c", command],
            cwd=self.folder,
            env=self.environment if is_bare else {**self.environment, **toolchain_environment()},
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )

    def run(self, command: str, stdin: str = "") -> str:
        """The standard output of a command that must succeed."""
        ran = self.attempt(command, stdin)
        expect(ran.returncode == 0, f"`{command}` failed:\n{ran.stdout}{ran.stderr}")
        return ran.stdout

    def write(self, name: str, text: str) -> None:
        path = self.home / name[2:] if name.startswith("~/") else self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def use_plugin(self, **keys: object) -> None:
        """Has the plugin run on every portable event, through the settings in hooks.json."""
        groups = [{"hooks": [{"type": "wasm", "module": f"./{MODULE}", **keys}]}]
        self.write("hooks.json", json.dumps({"hooks": dict.fromkeys(EVENTS, groups)}))

    def decide(self, command: str, **fields: object) -> Any:
        """The decision on a shell command. `fields` are those of the generic event."""
        tool = {"name": "run_shell_command", "arguments": {"command": command}}
        event = json.dumps({"event": "BeforeTool", "tool": tool, **fields})
        return json.loads(self.run("hookbox run --agent generic --config hooks.json", event))
