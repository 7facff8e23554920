// The component's entry: joins the plugin's class to the WIT's exports.

import type * as wit from "hookbox:hook/types@0.1.0";
import Hook from "hookbox:plugin";
import type { Outcome, Plugin } from "../src/index.ts";
import { describe, type SourceLines } from "./errors.ts";
import { host } from "./host.ts";

/** The build defines these. */
declare const HOOKBOX_SOURCE_LINES: SourceLines;
declare const HOOKBOX_ASYNC: boolean;

const VERDICTS: readonly unknown[] = ["no-opinion", "approve", "ask", "deny"];

let plugin: Plugin;

export function configure(config: string): void {
  try {
    plugin = new Hook(JSON.parse(config));
  } catch (error) {
    fail(error);
  }
}

export function onEvent(event: wit.Event): wit.Outcome | Promise<wit.Outcome> {
  try {
    dropNulls(event, event.tool, event.model);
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

/** The bindings would trap on anything else, with no word of the cause. */
function checked(outcome: Outcome): wit.Outcome {
  if (!VERDICTS.includes(outcome?.verdict)) {
    throw new TypeError(`onEvent must return an outcome, such as pass(), not ${outcome}`);
  }
  const text = (value?: string) => (value === undefined ? value : String(value).toWellFormed());
  return {
    ...outcome,
    halt: Boolean(outcome.halt),
    reason: text(outcome.reason),
    context: text(outcome.context),
    message: text(outcome.message),
  };
}
