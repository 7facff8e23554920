// Write a sandboxed Hookbox hook: make a class that implements `Plugin` the default export of
// src/plugin.ts.

import type { Analysis, Command, Found, Word } from "./commands.ts";
import type { Event } from "./event.ts";
import type { Outcome } from "./outcome.ts";
import type { Services } from "./services.ts";

export * from "./commands.ts";
export type * from "./event.ts";
export * from "./outcome.ts";
export { rewritePrograms } from "./places.ts";
export type * from "./services.ts";

/**
 * A hook. Its constructor gets the settings entry's `config`, and throws to reject it. It has no
 * grants, and may run for each event. Do costly set-up outside the class, which runs in the build.
 */
export interface Plugin {
  /**
   * Judges one event. An exception is a failure, handled by the entry's `onFailure`.
   * Only a plugin that wants the grant `http` may return a promise.
   */
  onEvent(event: Event, host: Host): Outcome | Promise<Outcome>;
}

/** How long a piece of state lives, and which events see it. */
export type Scope = "session" | "project";

/** What a file does for an agent. */
export type FileKind = "settings" | "logins" | "hooks";

/** What the agent says about a call, beyond the event. Each part is absent if it does not say. */
export interface CallDetails {
  /** The agent's id for the tool call, which is the same before and after it. */
  id?: string;
  /** The exit code of a shell command that has run. */
  exitCode?: number;
  /** The agent's own name for its permission mode, such as `plan`. */
  permissionMode?: string;
}

/** One checkout of a git repository. */
export interface Checkout {
  /** Its resolved top folder. A worktree and a submodule each have their own. */
  root: string;
  /** Absent if no branch is checked out. */
  branch?: string;
}

/** What Hookbox offers a hook. In unit tests, pass a `FakeHost`. */
export interface Host extends Services {
  /** Adds a line to the hook's trace, which `hookbox try` shows. So does `console.log`. */
  log(message: string): void;
  /** The event as the agent sent it, as JSON text. */
  payload(): string;
  /** Makes a path absolute from the event's folder, and follows `..` and symlinks. */
  resolve(path: string): string;
  /** The folders that hold Hookbox's own settings, cache, approvals, state and log. */
  ownFolders(): string[];
  /** The files and folders that the approvals of command hooks cover. */
  approvedFiles(): string[];
  /** Where the hook's relative paths start, and then the same folder in each other worktree. */
  projectRoots(): string[];
  /** The usual places of the agents' settings or logins, or the files that the user's hooks run. */
  agentFiles(kind: FileKind): string[];
  /** What a symlink or a variable moves, on the way to a path or directly in it: `[usual, real]`. */
  relocations(paths: string[]): [string, string][];
  /** Whether a path leads to a folder. */
  isFolder(path: string): boolean;
  /** The commands that the event's shell text would run, and how well they are known. */
  analyse(): Analysis;
  /** The commands that the event's shell text would run. A wrapper comes before what it wraps. */
  commands(): Command[];
  /** What a pipe, a here-document or a file feeds the command at this index of `commands()`. */
  input(index: number): Word | undefined;
  /**
   * The commands that match a pattern such as `git commit --no-verify|-n`. It gives `undefined` only
   * if none can match, not even one that could not be followed. It throws if the pattern is malformed.
   */
  runs(pattern: string): Found | undefined;
  /** The call's id and exit code, and the agent's permission mode, where the agent says. */
  details(): CallDetails;
  /** Names the rule that this event's outcome rests on, for the decision and the log. */
  nameRule(id: string): void;
  /** The git checkout that holds a path, by default the event's folder. */
  git(path?: string): Checkout | undefined;
  /** Whether that checkout has changes that are not committed, untracked files included. */
  isDirty(path?: string): boolean;
  /** The paths of those changes within the `read` and `write` folders. It needs such a grant. */
  changedFiles(path?: string): string[];
  /** Reads private state. Reading and then writing within one event is atomic. */
  getState(scope: Scope, key: string): string | undefined;
  /** Sets a key of the private state, or with `undefined` removes it. */
  setState(scope: Scope, key: string, value: string | undefined): void;
  /** A variable that the grant `env` names. */
  env(name: string): string | undefined;
  /** The text of a file in a granted folder, by absolute path, or `undefined` if there is none. */
  readFile(path: string): string | undefined;
  /** Creates or replaces a file in a folder of the grant `write`, by absolute path. */
  writeFile(path: string, text: string): void;
}
