"""The cookbook's tasks, with real tools on real agents, while command hooks are switched off."""

import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from rig import agents
from rig.agents.base import installed
from rig.machine import Machine

COOKBOOK = (Path(__file__).parents[2] / "docs/cookbook.md").read_text()
TEST = "from maths import add\n\n\ndef test_add():\n    assert add(2, 2) == 4\n"


def recipe(title):
    section = COOKBOOK.split(f"\n## {title}\n")[1]
    settings = section.split("```jsonc\n")[1].split("```")[0]
    assert len(settings.splitlines()) <= 10
    return settings


def serve_notices(file):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            with file.open("ab") as notices:
                notices.write(self.rfile.read(int(self.headers["Content-Length"])) + b"\n")
            self.send_response(204)
            self.end_headers()

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


@pytest.fixture(
    scope="module",
    params=[agents.Claude(), agents.Codex(), agents.Gemini()],
    ids=lambda agent: agent.name,
)
def run(request, tmp_path_factory):
    agent, root = request.param, tmp_path_factory.mktemp("tasks").resolve()
    machine, notices = Machine(root), root / "notices"
    project, server = machine.project, serve_notices(notices)
    machine.run("git", "init", "--quiet")
    # Prettier is the project's own, and ruff and pytest are on PATH.
    shutil.copytree(installed("prettier"), project / "node_modules/prettier")
    (project / "node_modules/.bin").mkdir()
    (project / "node_modules/.bin/prettier").symlink_to("../prettier/bin/prettier.cjs")
    machine.env["PATH"] += f":{os.environ['AGENTS_DIR']}/venv/bin"
    machine.write(project / "test_maths.py", TEST)

    # The three recipes are in three layers, so that each file is just as the page has it.
    system = recipe("Format each edited file").replace("{", '{ "commandHooks": false,', 1)
    notifier = recipe("A notice when the agent is waiting")
    notifier = notifier.replace("https://ntfy.sh", f"http://127.0.0.1:{server.server_port}")
    machine.write(root / "etc/hookbox/settings.json", system)
    machine.write(machine.home / ".config/hookbox/settings.json", notifier)
    machine.write(project / ".hookbox/settings.json", recipe("Tests pass before the turn ends"))
    machine.hookbox("install", agent.name)
    machine.hookbox("trust", "--yes")

    script = {
        "typescript": agent.write(project / "a.ts", "const   a={b:1}"),
        "python": agent.write(project / "maths.py", "def add(a,b):  return a-b"),
        "broken": agent.write(project / "broken.ts", "const = ;"),
        "finish": lambda model: None,
        "finish again": lambda model: None,
        # Within one second, Python takes its old bytecode for a file of the same size.
        "mend": agent.shell("sed -i 's/a - b/sum([a,b])/' maths.py"),
    }
    model = machine.turn(agent, script, lingers_until=notices).model
    server.shutdown()
    return SimpleNamespace(name=agent.name, machine=machine, model=model, notices=notices)


def test_prettier_and_ruff_format_the_edited_files(run):
    assert (run.machine.project / "a.ts").read_text() == "const a = { b: 1 };\n"
    mended = (run.machine.project / "maths.py").read_text()
    assert mended == "def add(a, b):\n    return sum([a, b])\n"


def test_a_formatters_failure_reaches_the_model(run):
    assert run.model.saw("SyntaxError")


def test_failing_tests_keep_the_turn_going_until_they_pass(run):
    assert run.model.saw("assert 0 == 4")
    log = run.machine.hookbox("log", "--json", "-n", "0", "--event", "AfterAgent")
    ends = ['"verdict":"deny"' in line for line in log.splitlines() if '"pytest -q"' in line]
    assert ends == [True, True, False]


def test_the_notifier_hears_of_the_end_of_the_turn_and_only_of_that(run):
    assert run.notices.read_text() == f"{run.name} has finished in my project\n"


def test_the_doctor_has_nothing_against_the_tasks(run):
    report = run.machine.hookbox("doctor", run.name, check=False)
    assert "a confined test process" in report
    assert "never runs" not in report


def test_a_failing_npm_script_is_not_blamed_on_a_missing_grant(tmp_path):
    machine = Machine(tmp_path.resolve())
    machine.write(machine.project / "package.json", {"scripts": {"test": "sleep 1; exit 3"}})
    hook = {"type": "command", "command": "npm test", "grants": {"write": ["."]}}
    machine.policy(BeforeTool=[hook])
    shown = machine.hookbox("try", "--run-commands", "ls")
    assert "exited with code 3" in shown
    assert "grant" not in shown
