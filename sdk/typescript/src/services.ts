// Programs, undo, scripts and known secrets. The files in wit/ document each field.

import type { Command, Gap, Word } from "./commands.ts";

/** How a program ended. */
export interface ProgramOutput {
  exitCode: number;
  stdout: string;
  stderr: string;
  /** Whether the middle of a stream is left out. */
  isCut: boolean;
  /** What the hook's grants kept it from doing. */
  refusal?: string;
}

export const LOSS_KINDS = [
  "delete",
  "overwrite",
  "revert",
  "unstage",
  "reset",
  "untracked",
  "ignored",
  "branch",
  "stash",
  "worktree",
] as const;

/** One way to lose work. */
export interface Loss {
  kind: (typeof LOSS_KINDS)[number];
  path: string;
  /** The commit of a `reset`, or the branch or stash. */
  name?: string;
}

/** What is at stake in a loss, and what was kept. */
export interface Report {
  stake: "nothing" | "kept" | "whole-tree" | "other-repository" | "too-much" | "failed" | "unknown";
  checkpoint?: string;
  names: string[];
  count: number;
  isScratch: boolean;
  reason?: string;
}

/** One command of a script. */
export interface Step {
  command: Command;
  input?: Word;
  appended: Word[];
  isCertain: boolean;
}

/** One run of a script file, a package script or a make target. */
export interface Script {
  kind: "file" | "package-script" | "make-target";
  file: string;
  name: string;
  isRewritten: boolean;
  caller: Command;
  steps: Step[];
  gaps: Gap[];
}

/** The known secrets in the tool's output, and sentences on what was not looked for. */
export interface KnownValues {
  found: { start: number; end: number; name: string }[];
  unread: string[];
}

/** This part of `Host` runs programs, keeps copies, and looks into scripts and secrets. */
export interface Services {
  /** Runs the program that the grant `run` has under this name, with further arguments. */
  run(name: string, args?: string[], stdin?: string): ProgramOutput;
  /** Whether anything is at the path, or `undefined` if Hookbox cannot tell. */
  exists(path: string): boolean | undefined;
  /** Whether the file is just as the checked-out commit has it. */
  isCommitted(path: string): boolean;
  /** Whether the path lies in a folder that the agent made in this session. */
  isAgentsOwn(path: string): boolean;
  /** Keeps what the losses would cost, and reports on each. It needs the grant `undo`. */
  keep(losses: Loss[]): Report[];
  /** Has the uncommitted work kept, or throws. It needs the grant `undo`. */
  startTurn(): void;
  /** Says that the call is about to make this folder. It needs the grant `undo`. */
  noteFolder(path: string): void;
  /** The scripts that the event's shell text runs, with their commands. */
  scripts(): Script[];
  /** The files that the command at this index of `commands()` only adds to. */
  appended(index: number): Word[];
  /** Whether Bash and zsh would both refuse the event's shell text. */
  hasSyntaxError(): boolean;
  /** Where the values of `.env` files and secret variables stand in the tool's output. */
  secretsInOutput(): KnownValues;
  /** Whether those values will be redacted from this call's output. */
  willRedact(): boolean;
  /** Whether a call that names this file has the file's secrets among its known values. */
  knowsSecretsOf(path: string): boolean;
  /** Whether a `.pem` file in the project holds a private key, or `undefined` for another path. */
  holdsPrivateKey(path: string): boolean | undefined;
}
