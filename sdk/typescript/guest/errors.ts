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

/** The bindings would trap on another type or a lone surrogate, with no place in the source. */
export function text(value: unknown): string {
  if (typeof value !== "string") {
    throw new TypeError(`expected text, not ${typeof value}`);
  }
  return value.toWellFormed();
}

export function optionalText(value: unknown): string | undefined {
  return value === undefined || value === null ? undefined : text(value);
}

/** The bindings would trap on any other word. */
export function oneOf<Word extends string>(words: readonly Word[], word: Word): Word {
  if (!words.includes(word)) {
    throw new TypeError(`expected one of ${words.join(", ")}, not ${word}`);
  }
  return word;
}

/** An import's error comes bare or as an error's payload, depending on the engine. */
export function errorText(error: unknown): string {
  const { payload, message } = Object(error);
  return String(payload ?? message ?? error);
}
