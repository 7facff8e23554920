"""The Python template's policy, as a plain command hook."""

import json
import sys

event = json.load(sys.stdin)
arguments = event["tool_input"]
if any(text in arguments.get("command", "") for text in ("npm publish", "cargo publish")):
    print(json.dumps({"decision": "block", "reason": "Leave that to CI."}))
elif arguments.get("file_path", "").startswith(f"{event['cwd']}/migrations/"):
    print(json.dumps({"decision": "ask", "reason": "This migration may already have run."}))
