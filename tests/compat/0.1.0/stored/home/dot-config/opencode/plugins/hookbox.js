// Written by `hookbox install opencode`, which also replaces it. `hookbox uninstall` removes it.
import { spawn } from "node:child_process";

const COMMANDS = {"tool.execute.before":{"words":["/tmp/hookbox-compat/bin/hookbox","run","--agent","opencode","--event","tool.execute.before","--deadline","630000"],"timeout":640000},"tool.execute.after":{"words":["/tmp/hookbox-compat/bin/hookbox","run","--agent","opencode","--event","tool.execute.after","--deadline","630000"],"timeout":640000},"chat.message":{"words":["/tmp/hookbox-compat/bin/hookbox","run","--agent","opencode","--event","chat.message","--deadline","630000"],"timeout":640000},"session.created":{"words":["/tmp/hookbox-compat/bin/hookbox","run","--agent","opencode","--event","session.created","--deadline","630000"],"timeout":640000},"session.idle":{"words":["/tmp/hookbox-compat/bin/hookbox","run","--agent","opencode","--event","session.idle","--deadline","630000"],"timeout":640000},"session.deleted":{"words":["/tmp/hookbox-compat/bin/hookbox","run","--agent","opencode","--event","session.deleted","--deadline","630000"],"timeout":640000},"experimental.session.compacting":{"words":["/tmp/hookbox-compat/bin/hookbox","run","--agent","opencode","--event","experimental.session.compacting","--deadline","630000"],"timeout":640000},"permission.asked":{"words":["/tmp/hookbox-compat/bin/hookbox","run","--agent","opencode","--event","permission.asked","--deadline","630000"],"timeout":640000}};

/** Runs Hookbox on one event. If it fails, the answer is a refusal. */
function judge(event, payload) {
  const { words, timeout } = COMMANDS[event];
  const answered = new Promise((resolve, reject) => {
    const child = spawn(words[0], words.slice(1), { timeout, stdio: ["pipe", "pipe", "ignore"] });
    const chunks = [];
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.on("error", reject);
    child.stdin.on("error", reject);
    child.on("close", (code, signal) => {
      if (code === 0) resolve(Buffer.concat(chunks).toString());
      else reject(new Error(`it ended with ${signal ?? `exit code ${code}`}`));
    });
    child.stdin.end(JSON.stringify({ hook_event_name: event, ...payload }));
  });
  return answered.then(JSON.parse).catch((error) => ({
    deny: `Hookbox could not check this: ${error.message}. The user can run \`hookbox doctor\`.`,
    failed: true,
  }));
}

export const Hookbox = async ({ client, directory }) => {
  let servers = [];

  async function ask(event, session, payload = {}) {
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
      // As they are spelt in the names of their tools.
      servers = Object.keys(mcp ?? {}).map((name) => name.replace(/[^\w-]/g, "_"));
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const call = { tool_name: tool, tool_input: args };
      const answer = await ask("tool.execute.before", sessionID, call);
      if (answer.deny) throw new Error(answer.deny);
      if (answer.tool_input) {
        // OpenCode keeps using the object that it passed in.
        for (const key of Object.keys(args)) delete args[key];
        Object.assign(args, answer.tool_input);
      }
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!result) return;
      // An MCP tool's result is a list of blocks.
      const key = Array.isArray(result.content) ? "content" : "output";
      const call = { tool_name: tool, tool_input: args, tool_response: result[key] };
      const answer = await ask("tool.execute.after", sessionID, call);
      if (answer.failed) throw new Error(answer.deny);
      if (answer.tool_response !== undefined) {
        result[key] = answer.tool_response;
        // These are copies of the old output.
        delete result.structuredContent;
        if (result.metadata?.output) result.metadata.output = result.output;
      }
      for (const text of [answer.deny, answer.context].filter(Boolean)) {
        if (key === "content") result.content.push({ type: "text", text });
        else if (!result.output.includes(text)) result.output += `\n\n${text}`;
      }
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      const texts = parts.filter((part) => part.type === "text");
      const prompt = texts.map((part) => part.text).join("\n");
      const answer = await ask("chat.message", sessionID, { prompt });
      if (answer.deny) throw new Error(answer.deny);
      if (answer.context && texts.length > 0) texts.at(-1).text += `\n\n${answer.context}`;
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      await ask("experimental.session.compacting", sessionID);
    },

    event: async ({ event }) => {
      if (Object.hasOwn(COMMANDS, event.type)) await ask(event.type, event.properties.sessionID);
    },
  };
};
