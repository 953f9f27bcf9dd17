from memstrata.domain.budget import cost
from memstrata.domain.layouts import Selection, TextLayout


def test_an_empty_load_does_not_claim_that_there_are_no_memories():
    layout = TextLayout()
    printed = layout.render(Selection(100, (), (), 0))
    assert "None to load; a search may still find some." in printed
    assert cost(printed + "\n") <= layout.frame_cost(100, 0)
