"""Text that a harness, or memstrata itself, puts among the things that were said."""

import re

from memstrata.domain.quoting import BLOCK_NOTE, BLOCK_TAG

_OWN_TAGS = (
    # Claude Code
    "system-reminder|session-start-hook|user-prompt-submit-hook|task-notification"
    "|command-name|command-message|command-args|ide_selection|ide_opened_file|ide_diagnostics"
    "|local-command-stdout|local-command-stderr|local-command-caveat"
    "|bash-input|bash-stdout|bash-stderr|persisted-output"
    # Codex
    "|environment_context|user_instructions|user_shell_command|turn_aborted"
    "|subagent_notification"
)
# These are everyday XML too, so they count only in a message that starts with one.
_PLAIN_TAGS = "tick|goal|skill|image"
_HARNESS_TAGS = f"{_OWN_TAGS}|{_PLAIN_TAGS}"
_HARNESS_MESSAGE = (
    r"\[Request interrupted by user|# AGENTS\.md instructions|</image>\Z"
    rf"|<(?:{_HARNESS_TAGS})(?: [^<>\n]*)?>(?:\n|\Z)"
)


def without_our_block(text: str) -> str:
    """`text` without what we injected, so that a memory never comes back as fresh evidence."""
    if f"<{BLOCK_TAG}>" not in text:
        return text
    text = _without_elements(text, f"<(/?)({BLOCK_TAG})>")
    # A client may cut a long block short, which leaves it with no closing tag.
    cut_short = rf"<{BLOCK_TAG}>\s*{re.escape(BLOCK_NOTE)}(?:\n- \[.*)*"
    return re.sub(cut_short, "", text)


def spoken(text: str) -> str:
    """What a person or an agent said in one block of a transcript, which may be nothing."""
    text = without_our_block(text)
    if "</command-args>" in text:
        text = _with_command_as_typed(text)
    if "</" in text:
        names = _HARNESS_TAGS if re.match(f"\\s*<(?:{_PLAIN_TAGS})>", text) else _OWN_TAGS
        text = _without_elements(text, f"<(/?)({names})>")
    text = text.strip()
    # The first character spares the prompt hook the compiling of this pattern.
    return "" if text.startswith(("[", "#", "<")) and re.match(_HARNESS_MESSAGE, text) else text


def _with_command_as_typed(text: str) -> str:
    """The arguments of a slash command are the user's own words. Its name alone says nothing."""
    before, _, rest = text.partition("<command-args>")
    typed, _, after = rest.partition("</command-args>")
    if not typed.strip():
        return text
    name = re.search(r"<command-name>([^<]*)</command-name>", text)
    return f"{before}{name[1] if name else ''} {typed.strip()}{after}"


def _without_elements(text: str, tags: str) -> str:
    """Cut from each opening tag to its closing one. A tag with no partner is only a mention."""
    spans: list[tuple[int, int]] = []
    opened: dict[str, int] = {}
    for tag in re.finditer(tags, text):
        closes, name = tag.groups()
        if not closes:
            opened[name] = tag.start()
        elif name in opened:
            spans.append((opened.pop(name), tag.end()))
    kept, done = [], 0
    for start, end in sorted(spans):
        kept.append(text[done:start])
        done = max(done, end)
    return "".join([*kept, text[done:]])
