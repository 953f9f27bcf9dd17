"""What reaches an agent when nobody types a memory command.

    python benchmarks/unprompted.py BEAM_FILE PREFEVAL_FILE

A history is ingested and `maintain()` runs once. Each question then opens a new conversation, with
default settings and no language model. A message counts as given if the agent is shown five words
in a row that no other message of that history has and, where the answer is a figure, that figure.
"""

import argparse
import json
import re
import tempfile
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from statistics import mean

from recall_sets import read_json

from memstrata import Memstrata

RUN = 5
USERS, PER_TOPIC = 8, 3
UNRELATED = 20
LEISURE = ("travel", "pet", "shop_mot", "shop_home")


def runs(text):
    words = re.findall(r"\w+", text.lower())
    return {" ".join(words[at : at + RUN]) for at in range(max(1, len(words) - RUN + 1))}


def own_runs(messages):
    """The runs that tell each message from the others. What the agent echoes stays the user's."""
    each = {one["id"]: runs(one["text"]) for one in messages}
    typed = Counter(run for one in messages if one["speaker"] == "user" for run in each[one["id"]])
    anyones = Counter(run for found in each.values() for run in found)
    own = {}
    for one in messages:
        counts, found = typed if one["speaker"] == "user" else anyones, each[one["id"]]
        own[one["id"]] = {run for run in found if counts[run] == 1} or found
    return own


def remembered(home, name, messages):
    m = Memstrata(name, home=home, workspace=home)
    m.ingest(messages)
    m.maintain()
    return m


def noise(m, prompts):
    for number, prompt in enumerate(prompts[:UNRELATED]):
        addition = m.injector(f"other{number}").for_prompt(prompt)
        yield "unrelated prompts that got something", bool(addition)


def beam(home, histories, unrelated):
    for number, history in enumerate(histories):
        own = own_runs(history["messages"])
        with remembered(home, f"beam{number}", history["messages"]) as m:
            for asked, question in enumerate(history["questions"]):
                conversation = m.injector(f"new{asked}")
                start, addition = conversation.start(), conversation.for_prompt(question["text"])
                shown = runs(text := f"{start}\n{addition}")
                figures = not question["figures"] or any(one in text for one in question["figures"])
                given = figures and any(own[one] & shown for one in question["evidence"])
                yield "given", given
                yield f"given: {question['kind']}", given
                yield "tokens at the start", len(start) / 4
                yield "tokens with a prompt", len(addition) / 4
                if question["outdated"]:
                    outdated = any(own[one] & shown for one in question["outdated"])
                    yield "only the outdated value given", outdated and not given
            yield from noise(m, unrelated[number :: len(histories)])


def stated_among_chats(stated, turns, user):
    """Each preference in a conversation of its own, among three turns on other things."""
    for number, preference in enumerate(stated):
        first, *rest = (turns[(user * 7 + number * 3 + step) % len(turns)] for step in range(3))
        told = {"speaker": "user", "text": preference["statement"], "id": f"p{number}"}
        said = [*first, told, {"speaker": "assistant", "text": "Understood."}, *rest[0], *rest[1]]
        for place, message in enumerate(said):
            time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number, minutes=place)
            where = {"conversation": f"s{number}", "time": time.isoformat()}
            yield {"id": f"m{number}-{place}", **message, **where}


def prefeval(home, data, unrelated):
    turns = [pair for chat in data["chats"] for pair in zip(chat[::2], chat[1::2], strict=False)]
    for user in range(min(USERS, min(map(len, data["topics"].values())) // PER_TOPIC)):
        theirs = slice(user * PER_TOPIC, (user + 1) * PER_TOPIC)
        stated = [one for topic in data["topics"].values() for one in topic[theirs]]
        messages = list(stated_among_chats(stated, turns, user))
        own = own_runs(messages)
        with remembered(home, f"prefeval{user}", messages) as m:
            start = m.injector("start").start()
            yield "tokens at the start", len(start) / 4
            wanted = set().union(*(runs(one["statement"]) for one in stated))
            for line in re.findall(r"(?m)^- .*", start):
                yield "start lines that are no stated preference", not runs(line) & wanted
            for number, one in enumerate(stated):
                addition = m.injector(f"new{number}").for_prompt(one["request"])
                alone = bool(own[f"p{number}"] & runs(addition))
                yield "given with the prompt alone", alone
                yield "given", alone or bool(own[f"p{number}"] & runs(start))
            yield from noise(m, unrelated[user::USERS])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("beam", type=read_json)
    parser.add_argument("prefeval", type=read_json)
    options = parser.parse_args()
    topics = options.prefeval["topics"]
    of_leisure = [
        one["request"] for name in topics if name.startswith(LEISURE) for one in topics[name]
    ]
    of_projects = [one["text"] for history in options.beam[:3] for one in history["questions"]] * 4
    tally = defaultdict(list)
    with tempfile.TemporaryDirectory() as home:
        for name, value in beam(home, options.beam, of_leisure):
            tally[f"BEAM, {name}"].append(value)
        for name, value in prefeval(home, options.prefeval, of_projects):
            tally[f"PrefEval, {name}"].append(value)
    print(json.dumps({name: round(mean(tally[name]), 3) for name in sorted(tally)}, indent=1))


if __name__ == "__main__":
    main()
