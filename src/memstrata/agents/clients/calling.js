import { execFile } from "node:child_process"

// Sends one event to `memstrata hook`, and gives its text for the model. It never fails.
function hook(name, session, cwd, fields = {}, env = process.env) {
  return new Promise((resolve) => {
    const [program, ...args] = LAUNCH.hook
    const options = { env, timeout: 20_000, windowsHide: true }
    const child = execFile(program, args, options, (_error, output) => {
      try {
        resolve(JSON.parse(output).hookSpecificOutput.additionalContext)
      } catch {
        resolve("")
      }
    })
    child.stdin?.on("error", () => {})
    child.stdin?.end(JSON.stringify({ hook_event_name: name, session_id: session, cwd, ...fields }))
  }).catch(() => "")
}
