// The records of wit/hook.wit, which documents each field. guest/conformance.ts holds them to it.

export type EventKind =
  | "session-start"
  | "session-end"
  | "pre-compress"
  | "before-agent"
  | "after-agent"
  | "before-model"
  | "after-model"
  | "before-tool-selection"
  | "before-tool"
  | "after-tool"
  | "notification"
  | "other";

/** The portable view of one event. */
export interface Event {
  kind: EventKind;
  /** The kind as settings spell it, or for `other` the agent's own name for the event. */
  name: string;
  agent: string;
  session: string;
  projectRoot: string;
  cwd: string;
  home: string;
  detail?: string;
  prompt?: string;
  reply?: string;
  model?: ModelCall;
  tool?: ToolCall;
}

/** One use of a tool. */
export interface ToolCall {
  /** The portable name, such as `run_shell_command`. */
  name: string;
  nativeName: string;
  mcpServer?: string;
  /** JSON text, in the agent's own shape. */
  arguments: string;
  command?: string;
  shell: "posix" | "powershell" | "cmd";
  urls: string[];
  /** The new text that the tool writes into files. */
  text?: string;
  /** The paths in the tool's arguments. Those inside `command` are not listed. */
  paths: TouchedPath[];
  output?: string;
  isError: boolean;
}

/** A file or folder that a tool call names. */
export interface TouchedPath {
  access: "read" | "write" | "delete";
  written: string;
  /** Absolute, with `..` and symlinks followed. */
  resolved: string;
}

/** One exchange with the language model. `request` and `response` are JSON text. */
export interface ModelCall {
  name: string;
  request?: string;
  response?: string;
}
