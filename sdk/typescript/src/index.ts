// Write a sandboxed Hookbox hook: make a class that implements `Plugin` the default export of
// src/plugin.ts.

import type { Event } from "./event.ts";
import type { Outcome } from "./outcome.ts";

export type * from "./event.ts";
export * from "./outcome.ts";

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

/** A call to a shell that stays in the folder where each command leaves it. */
export interface ShellCall {
  /** Whether the call names its folder. If not, `event.cwd` is only where the session began. */
  statesFolder: boolean;
  /** The agent's own name for the event. It may announce one call under several names. */
  route: string;
}

/** What Hookbox offers a hook. In unit tests, pass a `FakeHost`. */
export interface Host {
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
  /** The call, if it goes to a shell that stays wherever earlier commands have left it. */
  keptShell(): ShellCall | undefined;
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
