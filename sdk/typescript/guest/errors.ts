/** For each line of the bundle, the columns at which a `file:line` of the plugin's own starts. */
export type SourceLines = readonly (readonly [column: number, place: string])[][];

/** An exception's message, and the innermost place in the plugin's own source that led to it. */
export function describe(error: unknown, lines: SourceLines): string {
  const stack = String(Object(error).stack ?? "");
  const frames = [...stack.matchAll(/\bmain\.[jt]s:(\d+)(?::(\d+))?/g)];
  const places = frames.map(([, line, column]) => {
    const parts = lines[Number(line) - 1] ?? [];
    return (parts.findLast(([start]) => start < Number(column)) ?? parts[0])?.[1];
  });
  const place = places.find(Boolean);
  return (place ? `${error} (at ${place})` : String(error)).toWellFormed();
}
