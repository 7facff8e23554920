// The real host's commands, in the kit's types.

import * as wit from "hookbox:hook/commands@0.1.0";
import {
  type Analysis,
  type Command,
  type Found,
  type Gap,
  PartialWord,
  type Word,
} from "../src/commands.ts";
import { convertPlaces } from "../src/places.ts";
import { errorText, text } from "./errors.ts";

/** The text that places point into. */
let shellText = "";

export function setShellText(text: string): void {
  shellText = text;
}

export function analyse(): Analysis {
  const { commands, gaps, understood, exact } = wit.analyse();
  return {
    commands: toCommands(commands),
    gaps: gaps.map(toGap),
    understood,
    exact,
  };
}

/** The bindings would wrap any other number round to some command's index. */
export function commandIndex(index: number): number {
  if (index !== index >>> 0) {
    throw new RangeError(`expected a command's index, not ${index}`);
  }
  return index;
}

export function input(index: number): Word | undefined {
  const word = wit.input(commandIndex(index));
  return word ? toWord(word) : undefined;
}

export function runs(pattern: string): Found | undefined {
  const checked = text(pattern);
  let found: wit.Found | undefined;
  try {
    found = wit.runs(checked);
  } catch (error) {
    throw new Error(errorText(error));
  }
  return found ? { isCertain: found.isCertain, commands: toCommands(found.commands) } : undefined;
}

export function toGap(gap: wit.Gap): Gap {
  return { kind: gap.tag, detail: textOf(gap) };
}

export function toCommands(raw: wit.Command[]): Command[] {
  const commands = raw.map(toCommand);
  convertPlaces(shellText, commands);
  return commands;
}

function toCommand(raw: wit.Command): Command {
  const mounts = raw.machine.tag === "new-container" ? raw.machine.val : [];
  return {
    program: toWord(raw.program),
    written: toWord(raw.written),
    args: raw.args.map(toWord),
    cwd: toWord(raw.cwd),
    cwdIfCdFailed: raw.cwdIfCdFailed ? toWord(raw.cwdIfCdFailed) : undefined,
    assignments: raw.assignments.map(({ name, value }) => ({ name, value: toWord(value) })),
    redirects: raw.redirects.map(({ writes, target }) => ({ writes, target: toWord(target) })),
    machine: raw.machine.tag,
    mounts: mounts.map((at) => ({ inside: toWord(at.inside), outside: toWord(at.outside) })),
    hasWindowsPaths: raw.hasWindowsPaths,
    paths: raw.paths.map((path) => ({
      ...path,
      written: toWord(path.written),
      resolved: toWord(path.resolved),
    })),
    urls: raw.urls.map(toWord),
    place: raw.place ?? undefined,
  };
}

export function toWord(word: wit.Word): Word {
  if (word.tag === "known") {
    return word.val;
  }
  return new PartialWord(word.val.map((piece) => ({ kind: piece.tag, text: textOf(piece) })));
}

/** QuickJS gives `null` for an absent value, where the types say `undefined`. */
function textOf(variant: { tag: string; val?: string }): string | undefined {
  return variant.val ?? undefined;
}
