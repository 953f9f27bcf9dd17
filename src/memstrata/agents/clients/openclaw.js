// Groups and channels hold other people, and an incognito chat is not to be kept.
const NOT_PRIVATE = /:(group|channel):|:incognito-|:whatsapp:.*@g\.us|:discord:.*guild-/i
const NOT_TYPED = /:(subagent|cron):/i
const MOST_SESSIONS = 200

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
    const turns = new Map()

    api.on("before_prompt_build", async (event, ctx) => {
      if (!ctx.sessionId || !isPrivate(ctx)) return
      const block = blocks.get(ctx.sessionId) ?? (await send("SessionStart", ctx))
      blocks.set(ctx.sessionId, block)
      if (blocks.size > MOST_SESSIONS) blocks.delete(blocks.keys().next().value)
      if (!isTyped(ctx)) return { appendSystemContext: block }
      turns.set(ctx.sessionId, ctx.runId)
      const prompt = event.currentUserMessage ?? event.prompt
      const prependContext = await send("UserPromptSubmit", ctx, { prompt })
      return { appendSystemContext: block, prependContext }
    })

    api.on("agent_end", async ({ messages }, ctx) => {
      const last = messages.at(-1)
      if (!turns.delete(ctx.sessionId) || last?.role !== "assistant") return
      const content = typeof last.content === "string" ? [{ text: last.content }] : last.content
      const answer = content.map((block) => block.text ?? "").join("\n").trim()
      if (answer !== "NO_REPLY") await send("Stop", ctx, { last_assistant_message: answer })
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
