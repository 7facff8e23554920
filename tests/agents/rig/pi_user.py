"""Plays the user of a Pi in RPC mode: gives one prompt, and agrees to what holds `say-yes`.

The arguments are the prompt, and then the command that starts Pi.
"""

import json
import subprocess
import sys

with subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as pi:
    assert pi.stdout
    print(json.dumps({"type": "prompt", "message": sys.argv[1]}), file=pi.stdin, flush=True)
    for event in map(json.loads, pi.stdout):
        if event.get("method") == "confirm":
            answer = {"id": event["id"], "confirmed": "say-yes" in event["message"]}
            print(
                json.dumps({"type": "extension_ui_response", **answer}), file=pi.stdin, flush=True
            )
        elif event["type"] == "agent_settled":
            break
    pi.kill()
