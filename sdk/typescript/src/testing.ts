// Events and a host for plain unit tests, with no WebAssembly involved.

import { FakeServices } from "./fake-services.ts";
import type {
  Analysis,
  CallDetails,
  Checkout,
  Command,
  Event,
  EventKind,
  FileKind,
  Found,
  Host,
  Scope,
  ToolCall,
  TouchedPath,
  Word,
} from "./index.ts";
import { type Parsed, parse } from "./parse.ts";

/** The home folder of the events made here. */
export const HOME = "/home/user";
/** The project root and working folder of the events made here. */
export const PROJECT = "/home/user/project";

/** An event with nothing but its kind and `fields`. */
export function event(kind: EventKind, fields: Partial<Event> = {}): Event {
  const name = kind.replace(/(?:^|-)(.)/g, (_, first: string) => first.toUpperCase());
  const places = { projectRoot: PROJECT, cwd: PROJECT, home: HOME };
  return { kind, name, agent: "generic", session: "test-session", ...places, ...fields };
}

/** A tool is about to run. */
export function tool(name: string, input: unknown, fields: Partial<ToolCall> = {}): Event {
  const call: ToolCall = {
    name,
    nativeName: name,
    arguments: JSON.stringify(input),
    shell: "posix",
    urls: [],
    paths: [],
    isError: false,
    ...fields,
  };
  return event("before-tool", { tool: call });
}

/** A shell command is about to run. */
export function shell(command: string): Event {
  return tool("run_shell_command", { command }, { command });
}

/** A file is about to be read. */
export function read(path: string): Event {
  return tool("read_file", { file_path: path }, { paths: [touched("read", path)] });
}

/** A file is about to be written. */
export function write(path: string, text: string): Event {
  const paths = [touched("write", path)];
  return tool("write_file", { file_path: path, content: text }, { paths, text });
}

/** An address is about to be fetched. */
export function fetch(url: string): Event {
  return tool("web_fetch", { url }, { urls: [url] });
}

/** The tool of `before` has run and given this output. */
export function after(before: Event, output: string): Event {
  return event("after-tool", { tool: before.tool && { ...before.tool, output } });
}

/** A command for `FakeHost.statedCommands`. */
export function command(program: Word, args: Word[] = [], fields: Partial<Command> = {}): Command {
  return {
    program,
    written: program,
    args,
    cwd: PROJECT,
    assignments: [],
    redirects: [],
    machine: "local",
    mounts: [],
    hasWindowsPaths: false,
    paths: [],
    urls: [],
    ...fields,
  };
}

function touched(access: TouchedPath["access"], written: string): TouchedPath {
  return { access, written, resolved: new FakeHost().resolve(written) };
}

/**
 * A `Host` that keeps everything in memory. Set its fields to what the test is about. Run a plugin
 * that asks for commands through `judge`, with `hookbox` on PATH or its path in `HOOKBOX`.
 */
export class FakeHost extends FakeServices implements Host {
  /** What `payload` returns. */
  payloadText = "{}";
  /** Symlinks for `resolve` to follow, from absolute path to absolute path. */
  readonly links = new Map<string, string>();
  readonly environment = new Map<string, string>();
  /** Files' text by absolute path. */
  readonly files = new Map<string, string>();
  /** What `approvedFiles` returns. */
  readonly approved: string[] = [];
  /** What `projectRoots` returns after the project's own root. */
  readonly worktrees: string[] = [];
  /** What `agentFiles` returns for each kind. */
  readonly filesOfAgents = new Map<FileKind, string[]>();
  /** The absolute paths for which `isFolder` holds. */
  readonly folders: string[] = [];
  /** The branch of the project's repository. With none, there is no repository. */
  branch: string | undefined;
  /** What `changedFiles` returns. With any, the repository is dirty. */
  changed: string[] = [];
  /** What `details` returns. */
  callDetails: CallDetails = {};
  /** If set, these take the place of the event's commands. */
  statedCommands: Command[] | undefined;
  /** The rule that the plugin has named for the latest event. */
  rule: string | undefined;
  /** The event that `judge` was last given. */
  event: Event | undefined;
  readonly logged: string[] = [];
  readonly state = { session: new Map<string, string>(), project: new Map<string, string>() };

  /** Has the plugin judge an event, with the facts of that event. */
  judge<Answer>(plugin: { onEvent(event: Event, host: Host): Answer }, event: Event): Answer {
    this.event = event;
    this.rule = undefined;
    return plugin.onEvent(event, this);
  }

  log(message: string): void {
    this.logged.push(message);
  }

  payload(): string {
    return this.payloadText;
  }

  resolve(path: string): string {
    const expanded = path.replace(/^~(?=\/|$)/, HOME);
    let resolved = expanded.startsWith("/") ? "" : (this.event?.cwd ?? PROJECT);
    for (const part of expanded.split("/").filter((part) => part !== "" && part !== ".")) {
      resolved = part === ".." ? resolved.replace(/\/[^/]*$/, "") : `${resolved}/${part}`;
      resolved = this.links.get(resolved) ?? resolved;
    }
    return resolved || "/";
  }

  ownFolders(): string[] {
    const bases = [".config", ".cache", ".local/state"];
    return [...bases.map((base) => `${HOME}/${base}/hookbox`), "/etc/hookbox"];
  }

  approvedFiles(): string[] {
    return this.approved;
  }

  projectRoots(): string[] {
    return [this.event?.projectRoot ?? PROJECT, ...this.worktrees];
  }

  agentFiles(kind: FileKind): string[] {
    return this.filesOfAgents.get(kind) ?? [];
  }

  relocations(paths: string[]): [string, string][] {
    const wanted = paths.map((path) => new FakeHost().resolve(path));
    const isNear = (link: string, path: string) =>
      `${path}/`.startsWith(`${link}/`) || link.slice(0, link.lastIndexOf("/")) === path;
    return [...this.links].filter(([link]) => wanted.some((path) => isNear(link, path)));
  }

  isFolder(path: string): boolean {
    return this.folders.includes(this.resolve(path));
  }

  analyse(): Analysis {
    return this.#parse().analysis;
  }

  commands(): Command[] {
    return this.statedCommands ?? this.analyse().commands;
  }

  input(index: number): Word | undefined {
    return this.#parse().inputs[index];
  }

  runs(pattern: string): Found | undefined {
    return this.#parse(pattern).found;
  }

  details(): CallDetails {
    return this.callDetails;
  }

  nameRule(id: string): void {
    this.rule = id;
  }

  git(path = "."): Checkout | undefined {
    const resolved = `${this.resolve(path)}/`;
    const roots = this.projectRoots().filter((root) => resolved.startsWith(`${root}/`));
    const [root] = roots.sort((a, b) => b.length - a.length);
    if (root === undefined || this.branch === undefined) {
      return undefined;
    }
    return { root, branch: this.branch };
  }

  isDirty(path = "."): boolean {
    return this.changedFiles(path).length > 0;
  }

  changedFiles(path = "."): string[] {
    return this.git(path) ? this.changed : [];
  }

  getState(scope: Scope, key: string): string | undefined {
    return this.state[scope].get(key);
  }

  setState(scope: Scope, key: string, value: string | undefined): void {
    if (value === undefined) {
      this.state[scope].delete(key);
    } else {
      this.state[scope].set(key, value);
    }
  }

  env(name: string): string | undefined {
    return this.environment.get(name);
  }

  readFile(path: string): string | undefined {
    return this.files.get(path);
  }

  writeFile(path: string, text: string): void {
    this.files.set(path, text);
  }

  #parse(pattern?: string): Parsed {
    if (!this.event && !this.statedCommands) {
      throw new Error("a plugin that asks for commands is tested through `FakeHost.judge`");
    }
    return parse({
      event: this.event ?? shell(""),
      links: this.links,
      folders: this.folders,
      branches: Object.fromEntries(this.projectRoots().map((root) => [root, this.branch])),
      stated: this.statedCommands,
      pattern,
    });
  }
}
