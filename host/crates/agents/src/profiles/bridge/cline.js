import { failure, judge, textOf } from "./bridge.js";

/** After 3 s, Cline goes on as if the plugin had no objection. */
const DEADLINE = 2500;

let common = {};
/** Why each call was refused, by its id. Cline reports the refusal as the tool's result. */
const refusals = new Map();

const send = (event, payload) => judge(event, { ...common, ...payload }, DEADLINE);

/** One field of several answers, as one text. */
function joined(answers, field) {
  const texts = new Set(answers.map((answer) => answer[field]).filter(Boolean));
  return [...texts].join("\n\n") || undefined;
}

/**
 * The inputs that a call is judged as. Each command of `run_commands` gets a shell of its own, so
 * it is judged on its own. Cline takes the list in many forms.
 */
function parts(tool_name, input) {
  if (tool_name !== "run_commands") return [input];
  return [input.commands ?? input].flat().map((entry) => {
    if (entry.args?.length > 0) return { command: [entry.command, ...entry.args] };
    return { command: entry.command ?? entry.cmd ?? entry };
  });
}

function commandEntry({ command }) {
  return Array.isArray(command) ? { command: command[0], args: command.slice(1) } : command;
}

async function beforeTool({ toolCall, input }) {
  const tool_name = toolCall.toolName;
  const call = { tool_name, tool_call_id: toolCall.toolCallId };
  const inputs = parts(tool_name, input);
  const answers = await Promise.all(
    inputs.map((tool_input) => send("tool.execute.before", { ...call, tool_input })),
  );
  const reason = joined(answers, "deny");
  if (reason) {
    refusals.set(toolCall.toolCallId, reason);
    return { skip: true, stop: answers.some((answer) => answer.halt), reason };
  }
  const judged = answers.map((answer, index) => answer.tool_input ?? inputs[index]);
  // The list is always handed back, so that Cline runs just what was judged.
  const whole = tool_name === "run_commands" ? { commands: judged.map(commandEntry) } : judged[0];
  return { input: whole, appendContext: joined(answers, "context") };
}

async function afterTool({ toolCall, input, result }) {
  const refusal = refusals.get(toolCall.toolCallId);
  refusals.delete(toolCall.toolCallId);
  if (refusal && refusal === result.output?.error) return;

  const tool_name = toolCall.toolName;
  const inputs = parts(tool_name, input);
  const isSplit = tool_name === "run_commands" && Array.isArray(result.output);
  const outputs = isSplit ? result.output : [result.output];
  const answers = await Promise.all(
    outputs.map((tool_response, index) => {
      const is_error = result.isError || [tool_response].flat().some((x) => x?.success === false);
      return send("tool.execute.after", {
        tool_name,
        tool_call_id: toolCall.toolCallId,
        tool_input: inputs[index],
        tool_response,
        is_error,
      });
    }),
  );
  const judged = answers.map((answer, index) =>
    answer.failed ? { error: answer.deny } : (answer.tool_response ?? outputs[index]),
  );
  const reason = joined(answers, "deny");
  return {
    result: { ...result, output: isSplit ? judged : judged[0] },
    appendContext: [reason, joined(answers, "context")].filter(Boolean).join("\n\n"),
    stop: answers.some((answer) => answer.halt),
    reason,
  };
}

async function beforeRun({ snapshot }) {
  // A subagent's prompt comes from the model, and was judged as a tool's input.
  if (snapshot.parentAgentId) return;
  const text = textOf(snapshot.messages.findLast(({ role }) => role === "user")?.content);
  const prompt = text.replace(/^<user_input[^>]*>(.*)<\/user_input>$/s, "$1");
  const answer = await send("chat.message", { prompt });
  return { stop: Boolean(answer.deny), reason: answer.deny, appendContext: answer.context };
}

async function afterRun({ snapshot, result }) {
  if (snapshot.parentAgentId) return;
  await send("session.idle", { last_assistant_message: result.outputText });
}

/** Cline also goes on after a throw, so a throw is turned into a refusal. */
function orElse(handler, refuse) {
  return (event) => handler(event).catch((error) => refuse(failure(error)));
}

export default {
  name: "hookbox",
  manifest: { capabilities: ["hooks"] },
  setup(_api, { session, cwd }) {
    common = { session_id: session?.sessionId, cwd: cwd ?? process.cwd() };
  },
  hooks: {
    beforeTool: orElse(beforeTool, (reason) => ({ skip: true, reason })),
    afterTool: orElse(afterTool, (error) => ({ result: { output: { error }, isError: true } })),
    beforeRun: orElse(beforeRun, (reason) => ({ stop: true, reason })),
    afterRun,
  },
};
