import { ask, deny, type Event, type Host, type Outcome, type Plugin, pass } from "hookbox-sdk";

export default class Policy implements Plugin {
  private readonly forbidden: string[];

  /** Takes the `config` of the hook's settings entry, and throws to reject it. */
  constructor(config: Record<string, unknown>) {
    const { forbidden = ["npm publish", "cargo publish"], ...unknown } = config;
    for (const key of Object.keys(unknown)) {
      throw new Error(`unknown key \`${key}\`, expected \`forbidden\``);
    }
    if (!Array.isArray(forbidden) || forbidden.some((text) => typeof text !== "string")) {
      throw new Error("`forbidden` must be a list of strings");
    }
    this.forbidden = forbidden;
  }

  onEvent(event: Event, _host: Host): Outcome {
    const command = event.tool?.command ?? "";
    const text = this.forbidden.find((text) => command.includes(text));
    if (text !== undefined) {
      return deny(`Leave \`${text}\` to CI.`);
    }
    const migrations = `${event.projectRoot}/migrations/`;
    for (const path of event.tool?.paths ?? []) {
      if (path.access !== "read" && path.resolved.startsWith(migrations)) {
        return ask("This migration may already have run.");
      }
    }
    return pass();
  }
}
