import { changedResult, judge, replaceInput, response, textOf, withoutText } from "./bridge.js";

/** The bus events that Hookbox is told of. */
const NOTICES = ["session.created", "session.idle", "session.deleted", "permission.asked"];

/** An MCP server's name, as it is spelt in the names of its tools. */
const toolPrefix = (name) => name.replace(/[^\w-]/g, "_");

/** The plugin for OpenCode 1 and Kilo. */
async function server({ client, directory }) {
  let servers = [];

  async function send(event, session, payload = {}) {
    const common = { session_id: session, cwd: directory, mcp_servers: servers };
    const answer = await judge(event, { ...common, ...payload });
    if (answer.message) {
      const body = { title: "Hookbox", message: answer.message, variant: "warning" };
      // Without a terminal interface there is nowhere to show it.
      client.tui.showToast({ body }).catch(() => {});
    }
    return answer;
  }

  return {
    config: async ({ mcp }) => {
      servers = Object.keys(mcp ?? {}).map(toolPrefix);
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool_name: tool, tool_call_id: callID, tool_input: args };
      const answer = await send("tool.execute.before", sessionID, call);
      if (answer.deny) throw new Error(answer.deny);
      if (answer.tool_input) replaceInput(args, answer.tool_input);
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (!result) return;
      // An MCP tool's result is a list of blocks.
      const isMcp = Array.isArray(result.content);
      const output = isMcp ? result.content : result.output;
      const answer = await send("tool.execute.after", sessionID, {
        tool_name: tool,
        tool_call_id: callID,
        tool_input: args,
        tool_response: output,
        exit_code: result.metadata?.exit,
      });
      if (answer.failed) throw new Error(answer.deny);
      const changed = changedResult(output, answer);
      if (!changed) return;
      if (isMcp) result.content = changed.content;
      else result.output = textOf(changed.content);
      if (changed.isReplaced) {
        delete result.structuredContent;
        result.metadata = { ...withoutText(result.metadata), output: result.output };
      }
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      const answer = await send("chat.message", sessionID, { prompt: textOf(parts) });
      if (answer.deny) throw new Error(answer.deny);
      const last = parts.findLast((part) => part.type === "text");
      if (answer.context && last) last.text += `\n\n${answer.context}`;
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      await send("experimental.session.compacting", sessionID);
    },

    event: async ({ event }) => {
      if (NOTICES.includes(event.type)) await send(event.type, event.properties.sessionID);
    },
  };
}

/** The plugin for OpenCode 2. */
async function setup({ event, location, mcp, session, tool }) {
  // OpenCode 1 may call this too, with a preview of the interface that has no tools.
  if (!tool?.hook) return;
  // One server holds the sessions of many folders, and each folder has its own copy of the plugin.
  const sessions = new Set();
  // The calls that a script makes have the script's own id.
  const scripts = new Set();

  function send(name, sessionID, payload = {}) {
    const common = { session_id: sessionID, cwd: location.directory, has_ui: false };
    return judge(name, { ...common, ...payload });
  }

  async function sendCall(name, call, payload = {}) {
    const servers = (await mcp.list()).data.map((found) => toolPrefix(found.name));
    const common = { tool_name: call.tool, tool_call_id: call.id, tool_input: call.input };
    return send(name, call.sessionID, { ...common, mcp_servers: servers, ...payload });
  }

  await tool.hook("execute.before", async (call) => {
    const answer = await sendCall("tool.execute.before", call);
    if (answer.deny) throw new Error(answer.deny);
    if (answer.tool_input) call.input = answer.tool_input;
    if (call.tool === "execute") scripts.add(call.id);
  });

  await tool.hook("execute.after", async (call) => {
    if (call.tool === "execute") scripts.delete(call.id);
    const { content, output, metadata } = call.result ?? { content: call.error.message };
    const answer = await sendCall("tool.execute.after", call, {
      tool_response: response(content, scripts.has(call.id) ? output : undefined),
      exit_code: metadata?.exit,
      is_error: call.status === "error",
    });
    const changed = changedResult(content, answer);
    if (!changed) return;
    if (call.status === "error") {
      call.error = new call.error.constructor({ message: textOf(changed.content) });
    } else if (changed.isReplaced) {
      const copy = changed.structuredContent ?? textOf(changed.content);
      call.result = { content: changed.content, output: copy, metadata: withoutText(metadata) };
    } else {
      call.result = { ...call.result, content: changed.content };
    }
  });

  await session.hook("prompt", async ({ sessionID, prompt }) => {
    // The first session is made before any plugin is loaded.
    if (!sessions.has(sessionID)) await send("session.created", sessionID);
    sessions.add(sessionID);
    const answer = await send("chat.message", sessionID, { prompt: prompt.text });
    if (answer.deny) throw new Error(answer.deny);
    if (answer.context) prompt.text += `\n\n${answer.context}`;
  });

  await session.hook("compaction", async ({ sessionID }) => {
    await send("experimental.session.compacting", sessionID);
  });

  async function watch(signal) {
    for await (const { type, data } of event.subscribe({ signal })) {
      const name = type === "session.execution.succeeded" ? "session.idle" : type;
      const isWanted = NOTICES.includes(name) && type !== "session.idle";
      if (isWanted && sessions.has(data.sessionID)) await send(name, data.sessionID);
    }
  }
  const watching = new AbortController();
  // The stream ends with an error when the plugin is unloaded.
  watch(watching.signal).catch(() => {});
  return () => watching.abort();
}

export default { id: "hookbox", server, setup };
