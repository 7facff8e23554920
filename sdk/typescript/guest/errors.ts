/** For each line of the bundle, the plugin's own `file:line`, or "" for other code. */
export type SourceLines = readonly string[];

/** An exception's message, and the innermost place in the plugin's own source that led to it. */
export function describe(error: unknown, lines: SourceLines): string {
  const stack = String(Object(error).stack ?? "");
  const frames = [...stack.matchAll(/\bmain\.[jt]s:(\d+)/g)];
  const place = frames.map(([, line]) => lines[Number(line) - 1]).find(Boolean);
  return (place ? `${error} (at ${place})` : String(error)).toWellFormed();
}
