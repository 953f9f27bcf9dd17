import json

from hypothesis import given
from hypothesis import strategies as st

from memstrata.domain.budget import tokens
from memstrata.domain.quoting import quoted
from memstrata.llm.batching import packed, pages


@given(st.lists(st.text(max_size=80)), st.integers(5, 60), st.integers(1, 5))
def test_batches_keep_every_item_in_order_and_within_bounds(items, room, most):
    batches = list(packed(items, str, room, most))
    assert [item for batch in batches for item in batch] == items
    for batch in batches:
        assert len(batch) <= most
        assert len(batch) == 1 or tokens("\n".join(batch)) <= room


@given(st.text(max_size=600), st.integers(5, 60))
def test_pages_hold_all_of_the_text_and_each_fits(text, room):
    lines = list(pages(text, quoted, room))
    assert "".join(map(json.loads, lines)) == text
    assert all(tokens(line) <= room for line in lines)
