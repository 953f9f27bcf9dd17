const REFUSAL = /^The user rejected permission .*? with the following feedback: (.+)/s

export const Memstrata = async ({ directory }) => {
  // The user's copy of this plugin and the project's may both be loaded. The later one acts.
  const copies = (globalThis[Symbol.for("memstrata")] ??= new Map())
  copies.set(directory, LAUNCH)
  const send = async (name, session, fields) =>
    copies.get(directory) === LAUNCH && !subagents.has(session)
      ? hook(name, session, directory, fields)
      : ""
  const blocks = new Map()
  const commands = new Map()
  const subagents = new Set()
  const summaries = new Set()

  return {
    config: async (config) => {
      const { server: command, environment } = LAUNCH
      config.mcp ??= {}
      if (config.mcp.memstrata?.type === "remote") return
      config.mcp.memstrata = { ...config.mcp.memstrata, type: "local", command, environment }
    },

    // The message that follows holds the command's template, which the user did not type.
    "command.execute.before": async ({ command, sessionID, arguments: typed }) => {
      commands.set(sessionID, typed?.trim() ? `/${command} ${typed}` : "")
    },

    "chat.message": async (_input, { message, parts }) => {
      const session = message.sessionID
      if (!blocks.has(session)) blocks.set(session, await send("SessionStart", session))
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const prompt = commands.get(session) ?? typed.map((part) => part.text).join("\n")
      commands.delete(session)
      const text = prompt && (await send("UserPromptSubmit", session, { prompt, turn_id: message.id }))
      if (!text) return
      // Parts are shown to the model in the order of their ids.
      const id = `${parts.at(-1).id}m`
      parts.push({ id, sessionID: session, messageID: message.id, type: "text", text, synthetic: true })
    },

    // This runs for every request, so the block outlasts a compaction.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (blocks.get(sessionID)) system.push(blocks.get(sessionID))
    },

    "experimental.text.complete": async ({ sessionID, messageID, partID }, { text }) => {
      if (summaries.has(messageID)) return
      await send("Stop", sessionID, { last_assistant_message: text, turn_id: partID })
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (tool !== "question") return
      const answers = result.metadata?.answers?.map((picked) => picked.join(", "))
      await send("UserReply", sessionID, { tool_input: args, answers, turn_id: callID })
    },

    event: async ({ event: { type, properties } }) => {
      const { info, part, sessionID } = properties ?? {}
      if (type === "session.created" && info.parentID) {
        subagents.add(info.id)
        blocks.set(info.id, blocks.get(info.parentID))
      }
      if (type === "message.updated" && info.summary === true) summaries.add(info.id)
      if (type === "session.compacted") {
        blocks.set(sessionID, await send("SessionStart", sessionID, { source: "compact" }))
      }
      const reason = type === "message.part.updated" && REFUSAL.exec(part.state?.error ?? "")?.[1]
      if (reason) await send("UserReply", part.sessionID, { prompt: reason, turn_id: part.callID })
    },
  }
}
