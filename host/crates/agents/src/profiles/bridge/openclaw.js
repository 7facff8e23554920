import { changedResult, judge, withoutText } from "./bridge.js";

/** This is OpenClaw's longest wait for a handler, so the bridge's own timeout comes first. */
const PATIENT = { timeoutMs: 600_000 };

function register(api) {
  // Two events need a run's prompt and the answer to it, so both are kept here.
  const prompts = new Map();

  /** The folder in which a session's tools work. No event before a tool says which it is. */
  function folder({ agentId, sessionKey, workspaceDir }) {
    const { agent } = api.runtime;
    const session = sessionKey ? agent.session.getSessionEntry({ agentId, sessionKey }) : undefined;
    const { entries, defaults } = api.config.agents ?? {};
    const chosen = session?.spawnedCwd ?? entries?.[agentId]?.cwd ?? defaults?.cwd;
    const workspace = workspaceDir ?? session?.spawnedWorkspaceDir;
    return chosen ?? workspace ?? agent.resolveAgentWorkspaceDir(api.config, agentId);
  }

  function send(event, context, payload) {
    const cwd = payload.cwd ?? folder(context);
    return judge(event, { session_id: context.sessionId, ...payload, cwd });
  }

  async function judgePrompt({ prompt }, context) {
    const earlier = prompts.get(context.runId);
    // By the second event, the context that plugins gave is a part of the prompt.
    if (earlier && prompt.includes(earlier.prompt)) return earlier.answer;
    const answer = await send("chat.message", context, { prompt });
    if (context.runId) prompts.set(context.runId, { prompt, answer });
    return answer;
  }

  const handlers = {
    async before_tool_call({ toolName, toolKind, toolCallId, params }, context) {
      // The event fires again for the tool that this one calls.
      if (toolName === "tool_call") return;
      // In code mode, `exec` takes JavaScript.
      const tool_name = toolKind === "code_mode_exec" ? toolKind : toolName;
      const call = { tool_name, tool_call_id: toolCallId, tool_input: params };
      const answer = await send("tool.execute.before", context, call);
      if (answer.deny) return { block: true, blockReason: answer.deny };
      if (!answer.tool_input) return;
      // OpenClaw lays the new arguments over the old ones.
      const cleared = Object.fromEntries(Object.keys(params).map((key) => [key, undefined]));
      return { params: { ...cleared, ...answer.tool_input } };
    },

    async before_prompt_build(event, context) {
      const answer = await judgePrompt(event, context);
      if (answer.context) return { appendContext: answer.context };
    },

    async before_agent_run(event, context) {
      const { deny } = await judgePrompt(event, context);
      return deny ? { outcome: "block", reason: deny, message: deny } : { outcome: "pass" };
    },

    async before_agent_finalize({ lastAssistantMessage }, context) {
      const turn = { last_assistant_message: lastAssistantMessage };
      await send("session.idle", context, turn);
    },

    agent_end(_event, context) {
      prompts.delete(context.runId);
    },
  };
  for (const [event, handler] of Object.entries(handlers)) api.on(event, handler, PATIENT);

  /** If this throws, OpenClaw withholds the result. */
  async function afterTool({ toolName, toolCallId, args, cwd, isError, result }, context) {
    // This fires for `tool_call` alone, and not for the tool that it called.
    const isWrapped = toolName === "tool_call";
    const details = isWrapped ? result.details?.result?.details : result.details;
    const answer = await send("tool.execute.after", context, {
      cwd,
      tool_name: isWrapped ? (result.details?.tool?.name ?? args.id) : toolName,
      tool_call_id: isWrapped ? undefined : toolCallId,
      tool_input: isWrapped ? args.args : args,
      tool_response: result.content,
      exit_code: details?.exitCode,
      is_error: isError,
    });
    const changed = changedResult(result.content, answer);
    if (!changed) return;
    const kept = changed.isReplaced ? withoutText(result.details) : result.details;
    return { result: { ...result, content: changed.content, details: kept } };
  }
  api.registerAgentToolResultMiddleware(afterTool, { runtimes: ["openclaw"] });
}

export default { id: "hookbox", name: "Hookbox", register };
