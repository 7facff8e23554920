// Sends `console` to the hook's trace. The guest has no terminal.

import { host } from "./host.ts";

let isRunning = false;

/** Until then, in the build, there is no host, and what is printed is dropped. */
export function startTrace(): void {
  isRunning = true;
}

function print(...values: unknown[]): void {
  if (!isRunning) {
    return;
  }
  const show = (value: unknown) =>
    typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value);
  host.log(values.map(show).join(" "));
}

export default { log: print, info: print, warn: print, error: print, debug: print };
