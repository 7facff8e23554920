// Sends `console` to the hook's trace. The guest has no terminal.

import { host } from "./host.ts";

function print(...values: unknown[]): void {
  const show = (value: unknown) =>
    typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value);
  host.log(values.map(show).join(" "));
}

export default { log: print, info: print, warn: print, error: print, debug: print };
