import {
  changedResult,
  failure,
  judge,
  replaceInput,
  response,
  textOf,
  withoutText,
} from "./bridge.js";

function show(context, text) {
  if (context.hasUI) context.ui.notify(text, "warning");
  else console.error(text);
}

async function send(event, context, payload = {}) {
  const session_id = context.sessionManager.getSessionId();
  const common = { session_id, cwd: context.cwd, has_ui: context.hasUI };
  const answer = await judge(event, { ...common, ...payload });
  if (answer.message) show(context, answer.message);
  return answer;
}

const message = (content) => ({ customType: "hookbox", content, display: false });

export default function (pi) {
  // Context waits here until the run starts, which is when Pi takes it.
  const waiting = [];
  let reply;
  let wasContinued = false;

  pi.on("tool_call", async ({ toolName, toolCallId, input }, context) => {
    const answer = await send("tool.execute.before", context, {
      tool_name: toolName,
      tool_call_id: toolCallId,
      tool_input: input,
    });
    if (answer.halt) context.abort();
    if (answer.deny) return { block: true, reason: answer.deny };
    if (answer.ask && !(await context.ui.confirm("Hookbox", answer.ask))) {
      return { block: true, reason: `The user did not allow this: ${answer.ask}` };
    }
    if (answer.tool_input) replaceInput(input, answer.tool_input);
  });

  pi.on("tool_result", async (result, context) => {
    try {
      const forScript = result.parentToolCallId ? result.structuredContent : undefined;
      const answer = await send("tool.execute.after", context, {
        tool_name: result.toolName,
        tool_call_id: result.toolCallId,
        tool_input: result.input,
        tool_response: response(result.content, forScript),
        exit_code: result.structuredContent?.exit_code,
        is_error: result.isError,
      });
      if (answer.halt) context.abort();
      const changed = changedResult(result.content, answer);
      if (!changed) return;
      const { content, structuredContent, isReplaced } = changed;
      if (isReplaced) return { content, structuredContent, details: withoutText(result.details) };
      return { content, structuredContent: result.structuredContent };
    } catch (error) {
      // After a throw, Pi would pass the output on as it is.
      return { content: [{ type: "text", text: failure(error) }], details: {}, isError: true };
    }
  });

  pi.on("input", async ({ text, streamingBehavior }, context) => {
    const answer = await send("chat.message", context, { prompt: text });
    if (answer.deny) {
      show(context, answer.deny);
      return { action: "handled" };
    }
    wasContinued = false;
    if (!answer.context) return;
    if (streamingBehavior) return { action: "transform", text: `${text}\n\n${answer.context}` };
    waiting.push(answer.context);
  });

  pi.on("before_agent_start", () => {
    if (waiting.length > 0) return { message: message(waiting.splice(0).join("\n\n")) };
  });

  pi.on("agent_end", ({ messages }) => {
    reply = textOf(messages.findLast(({ role }) => role === "assistant")?.content);
  });

  pi.on("agent_before_settle", async ({ entries }, context) => {
    const payload = { last_assistant_message: reply, stop_hook_active: wasContinued };
    const answer = await send("session.idle", context, payload);
    // To refuse here is to keep Pi working, which a broken Hookbox would do for ever.
    if (!answer.deny || answer.failed) return;
    wasContinued = true;
    const entry = { type: "custom_message", ...message(answer.deny) };
    return { continue: true, entries: [...entries, entry] };
  });

  pi.on("session_start", async ({ reason }, context) => {
    const answer = await send("session.created", context, { source: reason });
    if (answer.context) waiting.push(answer.context);
  });

  pi.on("session_before_compact", async ({ reason }, context) => {
    const trigger = reason === "manual" ? "manual" : "auto";
    await send("experimental.session.compacting", context, { trigger });
  });

  pi.on("session_shutdown", async ({ reason }, context) => {
    await send("session.deleted", context, { reason });
  });
}
