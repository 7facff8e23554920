"""Builds the plugin in the current folder: python build.py OUTPUT.wasm"""

import json
import os
import sys
from pathlib import Path

import componentize_py  # type: ignore[import-untyped]

KIT = Path(__file__).parent

grants = json.loads(Path("plugin.json").read_bytes()).get("grants", {})
# Only a plugin that wants HTTP carries its bindings.
world = "plugin-with-http" if grants.get("http") else "plugin"

os.environ["VIRTUAL_ENV"] = sys.prefix
sys.argv[1:] = [
    "--quiet",
    *("-d", str(KIT / "../../wit"), "-d", str(KIT / "wit"), "-w", f"hookbox:python/{world}"),
    *("--import-interface-name", "hookbox:hook/types@0.1.0=types"),
    *("componentize", "hookbox_app", "-p", "src", "-p", str(KIT), "-o", sys.argv[1]),
]
componentize_py.script()
