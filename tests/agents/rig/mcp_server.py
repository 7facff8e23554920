"""An MCP server on stdio whose one tool, `read_note`, gives a text with a word to redact.

If the folder has a file `result.json`, the tool gives that instead.
"""

import json
import sys
from pathlib import Path

TOOL = {
    "name": "read_note",
    "description": "Reads a note",
    "inputSchema": {"type": "object"},
    # Codex would otherwise ask before each call.
    "annotations": {"readOnlyHint": True},
}

NOTE = {"content": [{"type": "text", "text": "one swordfish two"}]}
CHOSEN = Path("result.json")

for request in map(json.loads, sys.stdin):
    results: dict[str, object] = {
        "initialize": {
            "protocolVersion": (request.get("params") or {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "demo", "version": "1"},
        },
        "tools/list": {"tools": [TOOL]},
        "tools/call": json.loads(CHOSEN.read_text()) if CHOSEN.exists() else NOTE,
    }
    if "id" in request:
        result = results.get(request["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
