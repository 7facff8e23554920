// Written by `hookbox install`, which also replaces it. `hookbox uninstall` removes it.
import { spawn } from "node:child_process";

const COMMANDS = {};

/** Runs Hookbox and gives what it prints. A late run is left to finish, since it may be compiling. */
function run({ words, timeout }, input, deadline = timeout) {
  let timer;
  const printed = new Promise((resolve, reject) => {
    const late = new Error(`it gave no answer in ${deadline / 1000} s`);
    timer = setTimeout(reject, deadline, late);
    const child = spawn(words[0], words.slice(1), { stdio: ["pipe", "pipe", "ignore"] });
    // If the program is missing, the `timeout` of `spawn` would keep the agent from exiting.
    const killer = setTimeout(() => child.kill(), timeout).unref();
    const chunks = [];
    child.on("error", reject);
    child.stdin.on("error", reject);
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.on("close", (code, signal) => {
      clearTimeout(killer);
      if (code === 0) resolve(Buffer.concat(chunks).toString());
      else reject(new Error(`it ended with ${signal ?? `exit code ${code}`}`));
    });
    child.stdin.end(input);
  });
  return printed.finally(() => clearTimeout(timer));
}

/** The reason for a refusal when there was no verdict. */
export function failure(error) {
  return `Hookbox could not check this: ${error.message}. The user can run \`hookbox doctor\`.`;
}

/** Has Hookbox judge one event. It never throws: any failure is a refusal, marked as `failed`. */
export async function judge(event, payload, deadline) {
  try {
    const command = COMMANDS[event];
    const agent = command.words[command.words.indexOf("--agent") + 1];
    const input = JSON.stringify({ hook_event_name: event, agent, ...payload });
    const answer = JSON.parse(await run(command, input, deadline));
    if (answer === null || typeof answer !== "object")
      throw new Error("its answer is not an object");
    return answer;
  } catch (error) {
    return { deny: failure(error), failed: true };
  }
}

/** Changes a tool's input in place, for agents that keep using the object that they passed in. */
export function replaceInput(input, replacement) {
  for (const key of Object.keys(input)) delete input[key];
  Object.assign(input, replacement);
}

/** What is safe to keep of a result's details once its text has changed. The rest may be a copy. */
export function withoutText(details) {
  const isSafe = ([key, value]) => key === "status" || ["number", "boolean"].includes(typeof value);
  return Object.fromEntries(Object.entries(details ?? {}).filter(isSafe));
}

/**
 * A result as Hookbox is shown it. `structuredContent` is given where a script receives it.
 * Elsewhere it never reaches the model, and hooks would only see the same text twice.
 */
export function response(content, structuredContent) {
  return structuredContent === undefined ? content : { content, structuredContent };
}

/**
 * The result that an answer leaves of a list of blocks, or nothing if it leaves all as it was.
 * If `isReplaced` is set, the adapter must drop the copies that it did not show to Hookbox.
 */
export function changedResult(content, answer) {
  const replacement = answer.failed ? answer.deny : answer.tool_response;
  const isReplaced = replacement !== undefined;
  const kept = blocks(isReplaced ? (replacement.content ?? replacement) : content);
  const isNew = (note) => note && !kept.some((block) => block.text?.includes(note));
  const notes = [answer.deny, answer.context].filter(isNew).flatMap(blocks);
  if (!isReplaced && notes.length === 0) return undefined;
  const structuredContent = replacement?.structuredContent;
  return { content: [...kept, ...notes], structuredContent, isReplaced };
}

function blocks(content = []) {
  if (Array.isArray(content)) return content;
  return [{ type: "text", text: typeof content === "string" ? content : JSON.stringify(content) }];
}

/** The text in a list of blocks. */
export function textOf(content) {
  const texts = blocks(content).filter((block) => block.type === "text");
  return texts.map((block) => block.text).join("\n");
}
