// Runs the errand that the shell command names, and tells the user the result.

import { type Event, type Host, type Outcome, type Plugin, pass } from "hookbox-sdk";
import { report } from "./facts.ts";

console.log("This runs in the build, which has no host.");

const tell = (message: unknown): Outcome => ({ ...pass(), message: String(message) });

export default class Errand implements Plugin {
  onEvent(event: Event, host: Host): Outcome | Promise<Outcome> {
    if (event.tool?.command?.startsWith("#")) {
      return report(event.tool.command, event.tool.output ?? "", host);
    }
    const [errand, name, count] = (event.tool?.command ?? "").split(" ");
    const path = `${event.projectRoot}/${name}`;
    switch (errand) {
      case "env":
        return tell(name in process.env ? process.env[name] : "unset");
      case "write":
        host.writeFile(path, "é".repeat(Number(count)));
        return tell("written");
      case "read":
        return tell(Array.from(Array(Number(count)), () => host.readFile(path)).join("").length);
      case "random":
        return tell(Math.random());
      case "count":
        host.setState("session", "count", 1 as never);
        return tell("done");
      default:
        return post(name, "é".repeat(Number(count)));
    }
  }
}

async function post(url: string, body: string): Promise<Outcome> {
  const reply = await fetch(url, { method: "POST", headers: { "X-Tag": "a" }, body });
  return tell(`${reply.status} ${reply.headers.get("x-seen")} ${(await reply.text()).length}`);
}
