// Where commands stand in the shell text.

import type { Command, Place } from "./commands.ts";

/**
 * The text with the program's word of each command replaced by `replacement`, which is shell text.
 * It gives `undefined` if one of the commands has no place, since that one would run unchanged.
 */
export function rewritePrograms(
  text: string,
  commands: readonly Command[],
  replacement: string,
): string | undefined {
  const places: Place[] = [];
  for (const { place } of commands) {
    if (!place) {
      return undefined;
    }
    places.push(place);
  }
  let rewritten = "";
  let done = 0;
  for (const { start, programEnd } of places.sort((a, b) => a.start - b.start)) {
    // A loop gives one place many times, and a substitution can lie inside another program's word.
    if (start >= done) {
      rewritten += text.slice(done, start) + replacement;
      done = programEnd;
    }
  }
  return rewritten + text.slice(done);
}

/** Turns the commands' places from bytes of UTF-8 into indexes. */
export function convertPlaces(text: string, commands: readonly Command[]): void {
  const places = commands.flatMap((command) => command.place ?? []);
  const offsets = places.flatMap((place) => [place.start, place.programEnd, place.end]);
  const indexOf = indexesOf(text, offsets);
  for (const place of places) {
    for (const key of ["start", "programEnd", "end"] as const) {
      place[key] = indexOf(place[key]);
    }
  }
}

/** Gives the index in the text of any of these offsets in its UTF-8, after one pass over it. */
export function indexesOf(text: string, offsets: number[]): (offset: number) => number {
  const indexes = new Map<number, number>();
  const nonAscii = /[\u0080-\uffff]/g;
  let next = nonAscii.exec(text);
  let extraBytes = 0;
  for (const offset of Uint32Array.from(offsets).sort()) {
    while (next && next.index + extraBytes < offset) {
      extraBytes += bytesOf(text.charCodeAt(next.index)) - 1;
      next = nonAscii.exec(text);
    }
    indexes.set(offset, offset - extraBytes);
  }
  return (offset) => indexes.get(offset) as number;
}

/** The bytes of UTF-8 for a code unit that is not ASCII. A pair of surrogates takes four. */
function bytesOf(unit: number): number {
  const isSurrogate = unit >= 0xd800 && unit <= 0xdfff;
  return unit < 0x800 || isSurrogate ? 2 : 3;
}
