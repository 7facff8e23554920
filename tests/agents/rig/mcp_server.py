"""An MCP server on stdio whose one tool, `read_note`, gives a text with a word to redact."""

import json
import sys

TOOL = {
    "name": "read_note",
    "description": "Reads a note",
    "inputSchema": {"type": "object"},
    # Codex would otherwise ask before each call.
    "annotations": {"readOnlyHint": True},
}

for request in map(json.loads, sys.stdin):
    results = {
        "initialize": {
            "protocolVersion": (request.get("params") or {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "demo", "version": "1"},
        },
        "tools/list": {"tools": [TOOL]},
        "tools/call": {"content": [{"type": "text", "text": "one swordfish two"}]},
    }
    if "id" in request:
        result = results.get(request["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
