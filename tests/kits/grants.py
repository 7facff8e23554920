"""The TypeScript and Python kits' own code for grants, tried with the plugins in errand/."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from machine import MODULE, Machine, expect

GRANTS = {"env": ["TEAM"], "write": ["out"]}


class Echo(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(201)
        self.send_header("X-Seen", f"{self.path} {self.headers['X-Tag']}")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def build(machine: Machine, source: str, grants: dict[str, list[str]]) -> None:
    errand = Path(__file__).parent / "errand" / Path(source).name
    facts = errand.with_stem("facts")
    machine.write(f"src/{facts.name}", facts.read_text())
    text = errand.read_text()
    # Without the grant, a use of `fetch` fails TypeScript's build.
    machine.write(source, text if "http" in grants else text.replace("fetch(", "unused("))
    description = json.loads((machine.folder / "plugin.json").read_text())
    machine.write("plugin.json", json.dumps({**description, "grants": grants}))
    machine.run("hookbox plugin build")
    machine.use_plugin(grants=grants, timeout=60_000)


def tells(machine: Machine, errand: str, message: str) -> None:
    decision = machine.decide(errand)
    expect(decision == {"verdict": "no-opinion", "message": message}, f"{errand}: {decision}")


def fails(machine: Machine, errand: str, cause: str) -> None:
    decision = machine.decide(errand)
    expect(decision["verdict"] == "deny" and cause in decision["reason"], f"{errand}: {decision}")


def run_local_errands(machine: Machine) -> None:
    machine.environment |= {"TEAM": "tools", "TOKEN": "hidden"}
    tells(machine, "env TEAM", "tools")
    tells(machine, "env TOKEN", "unset")
    # More than one call may hand over, and then more files than may be open at once.
    tells(machine, "write out/large 600000", "written")
    tells(machine, "read out/large 1", "600000")
    tells(machine, "write out/small 2", "written")
    tells(machine, "read out/small 300", "600")
    fails(machine, "read plugin.json 1", "plugin.json")
    fails(machine, "count", "expected text")
    expect(machine.decide("random") != machine.decide("random"), "two events drew one number")


def without_http(machine: Machine, source: str) -> None:
    build(machine, source, GRANTS)
    run_local_errands(machine)
    imports = json.loads(machine.run(f"hookbox plugin inspect {MODULE} --json"))["imports"]
    expect(not any("http" in name for name in imports), f"it imports {imports}")


def with_http(machine: Machine, source: str) -> None:
    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        build(machine, source, {**GRANTS, "http": [host]})
        run_local_errands(machine)
        tells(machine, f"post http://{host}/é?q=1 100000", "201 /%C3%A9?q=1 a 100000")
        fails(machine, f"post http://localhost:{server.server_port}/ 1", "`http` grant")
        server.shutdown()
