// The real host's `Services`. QuickJS gives `null` for an absent value, where the types say `undefined`.

import * as programs from "hookbox:hook/programs@0.1.0";
import * as scripts from "hookbox:hook/scripts@0.1.0";
import * as secrets from "hookbox:hook/secrets@0.1.0";
import * as stakes from "hookbox:hook/stakes@0.1.0";
import * as undo from "hookbox:hook/undo@0.1.0";
import { indexesOf } from "../src/places.ts";
import { LOSS_KINDS, type Loss, type Script, type Services } from "../src/services.ts";
import { commandIndex, toCommands, toGap, toWord } from "./commands.ts";
import { errorText, oneOf, text } from "./errors.ts";

/** The text that the places of known values point into. */
let toolOutput = "";

export function setToolOutput(output: string): void {
  toolOutput = output;
}

export const services: Services = {
  exists: (path) => stakes.exists(text(path)) ?? undefined,
  isCommitted: (path) => stakes.isCommitted(text(path)),
  isAgentsOwn: (path) => stakes.isAgentsOwn(text(path)),
  noteFolder: (path) => undo.noteFolder(text(path)),
  scripts: () => scripts.follow().map(toScript),
  appended: (index) => scripts.appended(commandIndex(index)).map(toWord),
  hasSyntaxError: () => scripts.hasSyntaxError(),
  willRedact: () => secrets.willRedact(),
  knowsSecretsOf: (path) => secrets.knowsFile(text(path)),
  holdsPrivateKey: (path) => secrets.holdsPrivateKey(text(path)) ?? undefined,

  run(name, args = [], stdin = "") {
    const output = programs.run(text(name), args.map(text), text(stdin));
    return { ...output, refusal: output.refusal ?? undefined };
  },

  keep(losses) {
    return undo.keep(losses.map(fromLoss)).map((report) => ({
      ...report,
      checkpoint: report.checkpoint ?? undefined,
      reason: report.reason ?? undefined,
    }));
  },

  startTurn() {
    try {
      undo.startTurn();
    } catch (error) {
      throw new Error(errorText(error));
    }
  },

  secretsInOutput() {
    const { found, unread } = secrets.inOutput();
    const indexOf = indexesOf(
      toolOutput,
      found.flatMap(({ start, end }) => [start, end]),
    );
    return {
      found: found.map(({ start, end, name }) => ({
        start: indexOf(start),
        end: indexOf(end),
        name,
      })),
      unread,
    };
  },
};

function fromLoss({ kind, path, name = "" }: Loss): undo.Loss {
  const tag = oneOf(LOSS_KINDS, kind);
  if (tag === "reset") {
    return { tag, val: { path: text(path), commit: text(name) } };
  }
  if (tag === "branch" || tag === "stash") {
    return { tag, val: { folder: text(path), name: text(name) } };
  }
  return { tag, val: text(path) };
}

function toScript(raw: scripts.Script): Script {
  const [caller, ...commands] = toCommands([raw.caller, ...raw.steps.map((step) => step.command)]);
  const steps = raw.steps.map((step, index) => ({
    command: commands[index],
    input: step.input ? toWord(step.input) : undefined,
    appended: step.appended.map(toWord),
    isCertain: step.isCertain,
  }));
  return { ...raw, caller, steps, gaps: raw.gaps.map(toGap) };
}
