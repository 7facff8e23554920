// Has `hookbox plugin parse` read shell text for the fake host, with the real host's own code.

import { spawnSync } from "node:child_process";
import {
  type Analysis,
  type Command,
  type Found,
  type Gap,
  type Machine,
  type Mount,
  PartialWord,
  type Piece,
  type Word,
} from "./commands.ts";
import type { Event } from "./event.ts";
import { convertPlaces } from "./places.ts";

/** The event, and what the fake host knows of its machine. */
export interface Request {
  event: Event;
  links: Map<string, string>;
  folders: string[];
  /** The branch of each checkout, by its top folder. */
  branches: Record<string, string | undefined>;
  /** Commands that take the place of the event's. */
  stated?: Command[];
  pattern?: string;
}

export interface Parsed {
  analysis: Analysis;
  inputs: (Word | undefined)[];
  found?: Found;
}

/** A case with no value is its name, and any other is an object with that one key. */
type Variant<Kind extends string, Value> = Kind | Partial<Record<Kind, Value>>;

/** What the command prints, once its keys and words are the kit's. */
interface Answer {
  commands: (Omit<Command, "machine" | "mounts"> & { machine: Variant<Machine, Mount[]> })[];
  gaps: Variant<Gap["kind"], string>[];
  understood: boolean;
  exact: boolean;
  inputs: (Word | undefined)[];
  found?: { isCertain: boolean; indexes: number[] };
}

export function parse({ event, links, folders, branches, stated, pattern }: Request): Parsed {
  const text = event.tool?.command?.toWellFormed() ?? "";
  const answer = run({
    text,
    shell: event.tool?.shell,
    is_guess: event.tool?.name !== "run_shell_command",
    home: event.home,
    project_root: event.projectRoot,
    cwd: event.cwd,
    links: Object.fromEntries(links),
    folders,
    branches,
    commands: stated?.map(({ program, args }) => ({
      program: toJson(program),
      args: args.map(toJson),
    })),
    pattern,
  });
  const parsed = answer.commands.map((command) => {
    const [machine, mounts = []] = split(command.machine);
    return { ...command, machine, mounts };
  });
  convertPlaces(text, parsed);
  const commands = stated ?? parsed;
  const gaps = answer.gaps.map(split).map(([kind, detail]) => ({ kind, detail }));
  const { understood, exact, inputs } = answer;
  const found = answer.found && {
    isCertain: answer.found.isCertain,
    commands: answer.found.indexes.map((index) => commands[index]),
  };
  return { analysis: { commands, gaps, understood, exact }, inputs, found };
}

function run(request: object): Answer {
  const program = process.env.HOOKBOX || "hookbox";
  const options = { input: JSON.stringify(request), maxBuffer: Number.POSITIVE_INFINITY };
  const ran = spawnSync(program, ["plugin", "parse"], options);
  if (ran.status === null) {
    const cause = ran.error?.message ?? ran.signal;
    throw new Error(
      `the fake host reads commands with \`${program}\`, which did not run (${cause}). ` +
        "Put `hookbox` on PATH, or its path in the variable HOOKBOX",
    );
  }
  if (ran.status !== 0) {
    const message = String(ran.stderr).trim();
    throw new Error(message.replace(/^error: /, ""));
  }
  return fromJson(JSON.parse(String(ran.stdout))) as Answer;
}

/** Puts keys in camel case, `undefined` for `null`, and a `PartialWord` for its pieces. */
function fromJson(value: unknown): unknown {
  if (typeof value !== "object" || value === null) {
    return value ?? undefined;
  }
  if (Array.isArray(value)) {
    return value.map(fromJson);
  }
  if ("pieces" in value) {
    const pieces = fromJson(value.pieces) as Variant<Piece["kind"], string>[];
    return new PartialWord(pieces.map(split).map(([kind, text]) => ({ kind, text })));
  }
  const camel = (key: string) => key.replace(/_(.)/g, (_, first: string) => first.toUpperCase());
  return Object.fromEntries(Object.entries(value).map(([key, at]) => [camel(key), fromJson(at)]));
}

function toJson(word: Word): unknown {
  if (typeof word === "string") {
    return word;
  }
  return { pieces: word.pieces.map(({ kind, text }) => ({ [kind]: text ?? null })) };
}

function split<Kind extends string, Value>(variant: Variant<Kind, Value>): [Kind, Value?] {
  return typeof variant === "string" ? [variant] : (Object.entries(variant)[0] as [Kind, Value]);
}
