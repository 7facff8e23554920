// The TypeScript template's policy, as a plain command hook.
import { readFileSync } from "node:fs";

const event = JSON.parse(readFileSync(0, "utf8"));
const { command = "", file_path = "" } = event.tool_input;
if (["npm publish", "cargo publish"].some((text) => command.includes(text))) {
  console.log(JSON.stringify({ decision: "block", reason: "Leave that to CI." }));
} else if (file_path.startsWith(`${event.cwd}/migrations/`)) {
  console.log(JSON.stringify({ decision: "ask", reason: "This migration may already have run." }));
}
