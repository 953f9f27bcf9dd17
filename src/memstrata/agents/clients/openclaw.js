// Groups and channels hold other people, and an incognito chat is not to be kept.
const NOT_PRIVATE = /:(group|channel):|:incognito-|:whatsapp:.*@g\.us|:discord:.*guild-/i
const NOT_TYPED = /:(subagent|cron):/i
const MOST_SESSIONS = 200

const textOf = ({ content }) =>
  (typeof content === "string" ? content : content.map(({ text }) => text ?? "").join("\n")).trim()

export default {
  id: "memstrata",
  name: "memstrata",
  register(api) {
    // The server is given only these variables, and the hooks must open the store that it opens.
    const inherited = Object.entries(process.env).filter(([name]) => !/^(MEMSTRATA_|XDG_)/.test(name))
    const env = { ...Object.fromEntries(inherited), ...api.config?.mcp?.servers?.memstrata?.env }
    const send = (name, ctx, fields) =>
      hook(name, ctx.sessionId, ctx.workspaceDir, { turn_id: ctx.runId, ...fields }, env)
    const isPrivate = (ctx) => !NOT_PRIVATE.test(ctx.sessionKey ?? "")
    const isTyped = (ctx) =>
      !NOT_TYPED.test(ctx.sessionKey ?? "") &&
      (ctx.trigger ?? "user") === "user" &&
      (ctx.inputProvenance?.kind ?? "external_user") === "external_user"
    const blocks = new Map()
    const typedTurns = new Set()

    api.on("before_prompt_build", async (event, ctx) => {
      if (!ctx.sessionId || !isPrivate(ctx)) return
      const block = blocks.get(ctx.sessionId) ?? (await send("SessionStart", ctx))
      blocks.set(ctx.sessionId, block)
      if (blocks.size > MOST_SESSIONS) blocks.delete(blocks.keys().next().value)
      if (!isTyped(ctx)) return { appendSystemContext: block }
      typedTurns.add(ctx.sessionId)
      const prompt = event.currentUserMessage ?? event.prompt
      const prependContext = await send("UserPromptSubmit", ctx, { prompt })
      return { appendSystemContext: block, prependContext }
    })

    api.on("agent_end", async ({ messages }, ctx) => {
      if (!typedTurns.delete(ctx.sessionId)) return
      // The calls that tools made are listed after the answer.
      const turn = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1)
      const answer = turn.filter(({ role }) => role === "assistant").map(textOf).findLast(Boolean)
      if (answer && answer !== "NO_REPLY") await send("Stop", ctx, { last_assistant_message: answer })
    })

    api.on("after_compaction", async (_event, ctx) => {
      if (blocks.delete(ctx.sessionId)) await send("PreCompact", ctx)
    })

    api.on("before_tool_call", ({ toolName }, ctx) => {
      if (toolName.startsWith("memstrata__") && !isPrivate(ctx)) {
        return { block: true, blockReason: "Memory is for private chats only." }
      }
    })
  },
}
