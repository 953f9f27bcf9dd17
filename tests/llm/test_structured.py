from dataclasses import dataclass

import pytest

from memstrata.learning.pipeline_steps import TRANSITIONS
from memstrata.llm.dialogue import ReplyError
from memstrata.llm.structured import Shape


@dataclass
class Item:
    text: str
    tags: tuple[str, ...] = ()


@dataclass
class Found:
    items: list[Item]


GOOD = '{"items": [{"text": "a {b} ```"}]}'


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f"Sure! From [1a2b] and {{the rest}} I get:\n{GOOD}\nAnything else?",
        f'With nothing I would say {{"items": []}}, but here: {GOOD}',
        f'<think>Is it {{"items": [ or not?</think>{GOOD}',
        '[{"text": "a {b} ```", "tags": null}]',
    ],
)
def test_json_is_found_in_fences_and_chatter(reply):
    assert Shape(Found).read(reply) == Found([Item("a {b} ```")])


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (" \n", "empty"),
        ("I cannot help with that.", "no JSON"),
        ('{"items": [{"text": "a"}, {"text": "b', "cut off"),
        ('{"items": [{"text": "a", "tags":\n[]\n', "cut off"),
        ('{"items": [{"words": "a"}]}', "items.0.text: Field required"),
        ('{"items":' * 100_000, "malformed"),
    ],
    ids=range(6),
)
def test_an_unusable_reply_says_why(reply, message):
    with pytest.raises(ReplyError, match=message):
        Shape(Found).read(reply)


@pytest.mark.parametrize("transition", TRANSITIONS, ids=lambda one: one.name)
def test_schemas_are_strict_at_every_level(transition):
    outer = Shape(transition.form).schema
    for schema in (outer, outer["properties"]["items"]["items"]):
        assert schema["additionalProperties"] is False
        assert schema["required"] == list(schema["properties"])
        assert not any("default" in field for field in schema["properties"].values())
