"""A throwaway home folder and project, in which Hookbox and the agents run."""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from rig.agents import Agent, Start
from rig.apis import Json
from rig.model import Model, Step

TURN_SECONDS = 240
# Some kernels put idle tunnel devices in every network namespace.
LOCAL_DEVICES = ("lo", "tunl", "sit", "gre", "erspan", "ip6", "ip_vti")


@dataclass(frozen=True)
class Turn:
    model: Model
    screen: str
    """All that the agent printed."""


class Machine:
    def __init__(self, root: Path) -> None:
        if any(not name.startswith(LOCAL_DEVICES) for _, name in socket.if_nameindex()):
            raise RuntimeError("agents run only with loopback alone; start tests/agents/run")
        self.home, self.project = root / "home", root / "my project"
        self.project.mkdir()
        # Codex refuses a home inside the temporary folder.
        (self.home / "tmp").mkdir(parents=True)
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOOKBOX_SYSTEM_SETTINGS": str(root / "etc/hookbox/settings.json"),
        }
        self.write(root / "etc/hookbox/settings.json", {})
        self.executable = Path(os.environ["HOOKBOX"])
        self.private_etc: Path | None = None
        # Shared, so that each plugin is compiled once.
        cache = Path(os.environ["AGENTS_DIR"], "hookbox-cache")
        cache.mkdir(mode=0o700, exist_ok=True)
        (self.home / ".cache").mkdir()
        (self.home / ".cache/hookbox").symlink_to(cache)

    def run(self, *argv: str, check: bool = True) -> str:
        ran = subprocess.run(argv, env=self.env, cwd=self.project, capture_output=True, text=True)
        if check and ran.returncode:
            raise RuntimeError(f"{argv} failed: {ran.stdout}{ran.stderr}")
        return ran.stdout

    def hookbox(self, *args: str, check: bool = True) -> str:
        return self.run(str(self.executable), *args, check=check)

    def move_hookbox(self, folder: Path) -> Path:
        """From now on, uses copies of both executables in this folder."""
        folder.mkdir()
        for name in ("hookbox", "hookbox-full"):
            shutil.copy(self.executable.with_name(name), folder)
        self.executable = folder / "hookbox"
        return folder

    def write(self, path: Path, content: str | Json) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def manage(self, files: Mapping[str, str | Json]) -> None:
        """From now on, agents see an /etc of their own with these files in it."""
        self.private_etc = self.home.parent / "private-etc"
        self.private_etc.mkdir()
        for name in ("passwd", "group", "hosts", "nsswitch.conf"):
            shutil.copy(Path("/etc", name), self.private_etc)
        for name, content in files.items():
            self.write(self.private_etc / name, content)
        del self.env["HOOKBOX_SYSTEM_SETTINGS"]

    def policy(self, **events: list[Json]) -> None:
        """Makes these the user's hooks, beside the built-in guards."""
        hooks = {event: [{"hooks": entries}] for event, entries in events.items()}
        self.write(self.home / ".config/hookbox/settings.json", {"hooks": hooks})

    def unknown_tools(self, agent: Agent, names: Iterable[str]) -> list[str]:
        """Logs a call of each tool, and returns those that `doctor` then lists as unknown."""
        log = self.home / ".local/state/hookbox/log.jsonl"
        line = json.loads(log.read_text().splitlines()[-1])
        with log.open("a") as file:
            file.writelines(f"{json.dumps(line | {'tool': name})}\n" for name in names)
        found = re.search(r"does not know.*: (.*)", self.hookbox("doctor", agent.name, check=False))
        return found[1].split(", ") if found else []

    def has(self, name: str) -> bool:
        return (self.project / name).exists()

    def turn(
        self,
        agent: Agent,
        script: Mapping[str, Step],
        prompt: str = "Run the scripted turn.",
        preapproved: bool = True,
        subfolder: str = "",
        lingers_until: Path | None = None,
    ) -> Turn:
        """With `lingers_until`, what the agent leaves running has a minute to make that file."""
        folder = self.project / subfolder
        # A file and no pipe, so that nothing that lingers can hold the turn open.
        with Model(agent.api, script) as model, tempfile.TemporaryFile("w+") as screen:
            launch = agent.launch(Start(model.url, self.home, folder, prompt, preapproved))
            argv = launch.argv
            if lingers_until:
                wait = '"$@"; for _ in $(seq 600); do [ -s "$0" ] && break; sleep 0.1; done'
                argv = ["sh", "-c", wait, str(lingers_until), *argv]
            if self.private_etc:
                # `--mount-proc` below has given it a mount namespace of its own.
                mount = 'mount --bind "$0" /etc && exec "$@"'
                argv = ["sh", "-c", mount, str(self.private_etc), *argv]
            try:
                subprocess.run(
                    # Its own process namespace ends whatever the agent leaves running.
                    ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc", *argv],
                    env=self.env | launch.env,
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    stdout=screen,
                    stderr=screen,
                    timeout=TURN_SECONDS,
                )
            finally:
                model.shutdown()
                screen.seek(0)
                printed = screen.read()
                print(printed)
            return Turn(model, printed)


def puppet(**script: object) -> Json:
    """A hook of the one scripted plugin, `tests/guests/puppet`."""
    grants = dict.fromkeys(["approve", "modifyInput", "modifyOutput", "context"], True)
    return {"type": "wasm", "module": os.environ["PUPPET"], "config": script, "grants": grants}
