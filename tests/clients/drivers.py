"""Each real client, pointed at the scripted model, in a scratch home and with a made-up key."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.clients.model import Reply

INSTALLED = Path(os.environ.get("CLIENTS", ""))
MEMSTRATA = Path(sys.executable).with_name("memstrata")
SECONDS = 150
"""For one run of a client. On an idle machine it takes a tenth of that."""


class Machine:
    """A home folder with one repository in it, as a user would have."""

    def __init__(self, top, model):
        self.model = model
        self.home = top / "user"
        self.project = self.home / "my shöp"
        self.project.mkdir()
        self.env = {
            "PATH": f"{INSTALLED}/node_modules/.bin:{INSTALLED}/tools/bin:/usr/bin:/bin",
            "HOME": str(self.home),
            "TMPDIR": str(top / "work"),
            "NODE_COMPILE_CACHE": str(INSTALLED / "compiled"),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "MEMSTRATA_EMBEDDER": "none",
            # Not where it would be by default, so a server that misses this opens another store.
            "XDG_DATA_HOME": str(self.home / "data"),
        }
        self.git("init")
        self.git("commit", "--allow-empty", "-m", "Start")

    def run(self, *words, cwd=None, env=None):
        """Output goes to a file: a pipe would be held open by whatever the client leaves behind."""
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
            process = subprocess.Popen(
                list(map(str, words)),
                cwd=cwd or self.project,
                env=self.env | {"PWD": str(cwd or self.project)} | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=errors,
                start_new_session=True,
            )
            try:
                process.wait(SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
            out.seek(0)
            errors.seek(0)
            printed, self.errors = out.read(), errors.read()
        assert process.wait() == 0, printed + self.errors
        return printed

    def git(self, *args):
        self.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *args)

    def memstrata(self, *args, **options):
        return self.run(MEMSTRATA, *args, **options)

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def captured(self, cwd=None):
        """Who said what, oldest first."""
        rows = json.loads(self.memstrata("list", "--kind", "raw", "--json", cwd=cwd))
        return [(row["speaker"], row["content"]) for row in reversed(rows) if row["conversation"]]

    def captured_soon(self, count):
        """A client may end while its last hook is still running."""
        deadline = time.monotonic() + 20
        while len(said := self.captured()) < count and time.monotonic() < deadline:
            time.sleep(0.5)
        return said

    def hook_errors(self):
        return "".join(log.read_text() for log in self.home.rglob("hooks.log"))


class Driver:
    name = ""

    def __init__(self, machine):
        self.machine, self.env = machine, {}
        self.folder = machine.project
        self.configure(machine, machine.model.url)
        machine.memstrata("setup", self.name)

    def ask(self, prompt, *script, flags=(), cwd=None):
        """Run one turn, and return the requests that the model got."""
        model = self.machine.model
        model.script, model.requests = list(script), []
        words = self.command(prompt, flags)
        self.printed = self.machine.run(*words, cwd=cwd or self.folder, env=self.env)
        assert model.requests, self.printed + self.machine.errors
        return model.requests

    def call(self, tool, **args):
        """The steps by which the model calls one of our tools."""
        return [Reply(tool=tool, args=args)]

    def offers(self, request, tool):
        return any(name.endswith(tool) for name in request.tools)


class ClaudeCode(Driver):
    name = "claude-code"

    def configure(self, machine, url):
        self.env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "made-up"}
        self.env |= {"DISABLE_AUTOUPDATER": "1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}

    def command(self, prompt, flags):
        return ["claude", "-p", prompt, *flags, "--allowedTools", "mcp__memstrata"]


class Codex(Driver):
    name = "codex"

    def configure(self, machine, url):
        self.env = {"SCRIPTED_KEY": "made-up"}
        settings = f"""\
model_provider = "scripted"
check_for_update_on_startup = false
# By default it waits one second for a server, and offers its tools from the next request on.
mcp_optional_startup_grace_ms = 60000
analytics.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects."{machine.project}"]
trust_level = "trusted"
"""
        machine.write(".codex/config.toml", settings)

    def command(self, prompt, flags):
        # In place of the dialog in which a user trusts the hooks that this test installed.
        return ["codex", "exec", "--json", "--dangerously-bypass-hook-trust", *flags, prompt]

    def call(self, tool, **args):
        code = f"text((await tools.mcp__memstrata__{tool}({json.dumps(args)})).content[0].text)"
        return [Reply(tool="exec", args=code)]

    def offers(self, request, tool):
        return f"mcp__memstrata__{tool}" in request.text or super().offers(request, tool)


class Gemini(Driver):
    name = "gemini"

    def configure(self, machine, url):
        self.env = {"GEMINI_API_KEY": "made-up", "GOOGLE_GEMINI_BASE_URL": url}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "model": {"name": "gemini-2.5-pro"},
        }
        machine.write(".gemini/settings.json", "// Mine.\n" + json.dumps(settings, indent=2))
        machine.write(".gemini/trustedFolders.json", {str(machine.home): "TRUST_FOLDER"})

    def command(self, prompt, flags):
        return ["gemini", "-p", prompt, *flags, "--allowed-mcp-server-names", "memstrata"]


class OpenCode(Driver):
    name = "opencode"

    def configure(self, machine, url):
        off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        self.env = {f"OPENCODE_DISABLE_{name}": "1" for name in off}
        self.env["npm_config_offline"] = "true"
        provider = {"npm": "@ai-sdk/openai-compatible", "models": {"m": {}}}
        provider["options"] = {"baseURL": f"{url}/v1", "apiKey": "made-up"}
        settings = {"model": "scripted/m", "share": "disabled", "provider": {"scripted": provider}}
        machine.write(".config/opencode/opencode.json", settings)

    def command(self, prompt, flags):
        # It puts quotes around an argument that holds a space.
        return ["opencode", "run", *flags, *prompt.split()]


class OpenClaw(Driver):
    name = "openclaw"

    def configure(self, machine, url):
        provider = {"baseUrl": f"{url}/v1", "apiKey": "made-up", "api": "openai-completions"}
        provider["models"] = [{"id": "m", "name": "m"}]
        settings = f"""\
{{
  // Its workspace is the repository.
  agents: {{ defaults: {{ workspace: "~/my shöp", model: "scripted/m", skipBootstrap: true }} }},
  models: {{ providers: {{ scripted: {json.dumps(provider)} }} }},
  plugins: {{ allow: ["memstrata"] }},
}}
"""
        machine.write(".openclaw/openclaw.json", settings)

    def command(self, prompt, flags):
        flags = flags or ["--session-key", f"agent:main:{os.urandom(4).hex()}"]
        return ["openclaw", "agent", "--local", *flags, "--message", prompt]

    def call(self, tool, **args):
        return [Reply(tool="tool_call", args={"id": f"memstrata__{tool}", "args": args})]

    def offers(self, request, tool):
        """It keeps every server's tools behind a search, so the instructions must name ours."""
        return f"`{tool}`" in request.text
