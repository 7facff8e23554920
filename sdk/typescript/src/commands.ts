// What the event's shell text would run. The interface `commands` in wit/hook.wit documents each field.

import type { TouchedPath } from "./event.ts";

/** A word as the program gets it. It is a string if all of it is known. */
export type Word = string | PartialWord;

/** A word of which only the running shell could know all. */
export class PartialWord {
  readonly pieces: Piece[];

  constructor(pieces: Piece[]) {
    this.pieces = pieces;
  }

  /** The known text, with `…` for each other piece. */
  toString(): string {
    return this.pieces.map((piece) => (piece.kind === "text" ? piece.text : "…")).join("");
  }
}

/** A part of a word. */
export interface Piece {
  kind: "text" | "unknown" | "download" | "some-entries" | "all-entries" | "pipe";
  /** The text itself, or the address of a download if there is no doubt about it. */
  text?: string;
}

/** One program that would run. */
export interface Command {
  /** In lower case, without folder or `.exe`. Empty if there are only redirections. */
  program: Word;
  /** The program's word as it is, such as `./bin/Deploy`. */
  written: Word;
  args: Word[];
  cwd: Word;
  /** The folder that it runs in instead if an earlier `cd`, which nothing checks, has failed. */
  cwdIfCdFailed?: Word;
  assignments: Assignment[];
  redirects: Redirect[];
  machine: Machine;
  /** The folders that a new container shares with this machine. */
  mounts: Mount[];
  /** Whether a backslash in its words separates folders. */
  hasWindowsPaths: boolean;
  paths: CommandPath[];
  /** The addresses that it fetches, each with a scheme. */
  urls: Word[];
  /** Absent if the text does not spell the command out. */
  place?: Place;
}

/** Where a command runs. */
export type Machine = "local" | "remote" | "container" | "new-container";

/** A variable that the text gives a command. */
export interface Assignment {
  name: string;
  value: Word;
}

/** A file that the shell opens for a command. */
export interface Redirect {
  writes: boolean;
  target: Word;
}

/** A folder that a new container shares with this machine. */
export interface Mount {
  inside: Word;
  outside: Word;
}

/** A file or folder that a command or one of its redirections names. */
export interface CommandPath {
  access: TouchedPath["access"];
  written: Word;
  /** Absolute. On this machine, symlinks are followed up to the first glob or unknown piece. */
  resolved: Word;
  /** Whether it may be no path at all, like a plain name given to a program that is not known. */
  isGuess: boolean;
}

/** Where a command stands in `event.tool.command`, as indexes for `slice`. */
export interface Place {
  /** The start of the program's word. */
  start: number;
  programEnd: number;
  /** The end of the last argument. */
  end: number;
}

/** Something that would run, and is not among the commands. */
export interface Gap {
  kind: "unread" | "unlisted-paths" | "unknown-code" | "downloaded-code" | "fork-bomb";
  /** The cause of the first two kinds, or the address of downloaded code if it is known. */
  detail?: string;
}

/** The commands that some shell text would run, and how well they are known. */
export interface Analysis {
  /** In running order, with every branch taken and loops unrolled. */
  commands: Command[];
  gaps: Gap[];
  /** Whether there is no gap, and no word of any command has an unknown or downloaded piece. */
  understood: boolean;
  /** Whether the text is only programs with literal words. Approve nothing else. */
  exact: boolean;
}

/** The commands that match a pattern. */
export interface Found {
  /** False if there is no sure match, and only what could not be followed may match. */
  isCertain: boolean;
  /** Those that match or may match. */
  commands: Command[];
}
