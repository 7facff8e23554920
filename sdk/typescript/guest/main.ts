// The component's entry: joins the plugin's class to the WIT's exports.

import type * as wit from "hookbox:hook/types@0.1.0";
import Hook from "hookbox:plugin";
import { getInsecureRandomU64 } from "wasi:random/insecure@0.2.12";
import type { Outcome, Plugin, Rewrite } from "../src/index.ts";
import { setShellText } from "./commands.ts";
import { startTrace } from "./console.ts";
import { describe, oneOf, optionalText, type SourceLines, text } from "./errors.ts";
import { host } from "./host.ts";
import { setToolOutput } from "./services.ts";

/** The build defines these. */
declare const HOOKBOX_SOURCE_LINES: SourceLines;
declare const HOOKBOX_ASYNC: boolean;

const VERDICTS = ["no-opinion", "approve", "ask", "deny"] as const;
const TEXT_REWRITES = [
  "command",
  "arguments",
  "output",
  "model-request",
  "model-response",
] as const;

let plugin: Plugin;

export function configure(config: string): void {
  startTrace();
  try {
    plugin = new Hook(JSON.parse(config));
  } catch (error) {
    fail(error);
  }
}

export function onEvent(event: wit.Event): wit.Outcome | Promise<wit.Outcome> {
  try {
    Math.random = random;
    dropNulls(event, event.tool, event.model);
    setShellText(event.tool?.command ?? "");
    setToolOutput(event.tool?.output ?? "");
    const outcome = plugin.onEvent(event, host);
    if (!(outcome instanceof Promise)) {
      return checked(outcome);
    }
    if (!HOOKBOX_ASYNC) {
      throw new TypeError("onEvent may be async only if plugin.json wants the grant `http`");
    }
    return outcome.then(checked).catch(fail);
  } catch (error) {
    return fail(error);
  }
}

/** Both engines turn a thrown string into the export's error. */
function fail(error: unknown): never {
  throw describe(error, HOOKBOX_SOURCE_LINES);
}

/** QuickJS gives `null` for an absent field, where the types say `undefined`. */
function dropNulls(...records: (object | undefined)[]): void {
  for (const record of records) {
    for (const [key, value] of Object.entries(record ?? {})) {
      if (value === null) {
        Reflect.set(record ?? {}, key, undefined);
      }
    }
  }
}

/** The engine's own is seeded in the build, and would give every event the same numbers. */
function random(): number {
  return Number(getInsecureRandomU64() >> 11n) / 2 ** 53;
}

function checked(outcome: Outcome): wit.Outcome {
  if (outcome?.verdict === undefined) {
    throw new TypeError("onEvent must return an outcome, such as pass()");
  }
  return {
    verdict: oneOf(VERDICTS, outcome.verdict),
    reason: optionalText(outcome.reason),
    halt: Boolean(outcome.halt),
    rewrite: outcome.rewrite ? checkedRewrite(outcome.rewrite) : undefined,
    context: optionalText(outcome.context),
    message: optionalText(outcome.message),
  };
}

function checkedRewrite({ tag, val }: Rewrite): wit.Rewrite {
  return tag === "tool-selection"
    ? { tag, val: val.map(text) }
    : { tag: oneOf(TEXT_REWRITES, tag), val: text(val) };
}
