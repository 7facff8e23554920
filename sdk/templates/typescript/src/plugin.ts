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

  onEvent(event: Event, host: Host): Outcome {
    for (const pattern of this.forbidden) {
      // This sees through options, wrappers and variables, and ignores a mere mention.
      if (host.runs(pattern)) {
        return deny(`Leave \`${pattern}\` to CI.`);
      }
    }
    const commandPaths = host.commands().flatMap((command) => command.paths);
    const migrations = `${event.projectRoot}/migrations/`;
    for (const path of [...(event.tool?.paths ?? []), ...commandPaths]) {
      if (path.access !== "read" && `${path.resolved}/`.startsWith(migrations)) {
        return ask("This migration may already have run.");
      }
    }
    return pass();
  }
}
