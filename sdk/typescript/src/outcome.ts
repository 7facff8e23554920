export type Verdict = "no-opinion" | "approve" | "ask" | "deny";

/** A replacement for part of the event. Arguments, requests and responses are JSON text. */
export type Rewrite =
  | { tag: "command" | "arguments" | "output" | "model-request" | "model-response"; val: string }
  | { tag: "tool-selection"; val: string[] };

/** A hook's answer. Add to one by spreading it: `{ ...pass(), message: "Checked." }`. */
export interface Outcome {
  verdict: Verdict;
  reason?: string;
  halt: boolean;
  rewrite?: Rewrite;
  /** Text for the model. Needs the grant `context`. */
  context?: string;
  /** Text for the user. */
  message?: string;
}

/** No opinion: the agent's own permission checks apply. */
export function pass(): Outcome {
  return { verdict: "no-opinion", halt: false };
}

/** Skips the user's permission prompt. Needs the grant `approve`. */
export function approve(reason: string): Outcome {
  return { ...pass(), verdict: "approve", reason };
}

/** Has the user confirm. */
export function ask(reason: string): Outcome {
  return { ...pass(), verdict: "ask", reason };
}

/** Stops the action. The reason reaches the model, so say what to do instead. */
export function deny(reason: string): Outcome {
  return { ...pass(), verdict: "deny", reason };
}

/** Ends the agent's turn. */
export function halt(reason: string): Outcome {
  return { ...pass(), halt: true, reason };
}

/** Replaces part of the event. Needs the grant `modifyInput` or `modifyOutput`. */
export function rewrite(rewrite: Rewrite): Outcome {
  return { ...pass(), rewrite };
}
