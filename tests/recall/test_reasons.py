import pytest

from memstrata.recall import ranking
from memstrata.recall.reasons import reasons_for

SIGNALS = {
    signal.__name__
    for signal in {**ranking.WITH_VECTORS, **ranking.KEYWORDS_ONLY, **ranking.UNFITTED}
}


def test_every_signal_has_a_plain_reason_and_only_messages_have_context(m):
    m.remember("Use uv")
    m.ingest([{"conversation": "c", "text": "Is uv installed?"}])
    for memory in m.list():
        hit = ranking.Hit(memory, len(SIGNALS), memory.text, 1.0, dict.fromkeys(SIGNALS, 1.0), None)
        reasons = {reason.name: reason for reason in reasons_for(hit)}
        assert [name for name, reason in reasons.items() if reason.meaning == name] == []
        assert sum(reason.share for reason in reasons.values()) == pytest.approx(hit.score)
        assert ("context" in reasons) == (memory.kind == "raw")


def test_a_correction_is_said_to_be_one(m):
    m.remember("The API listens on port 8080.", occurred_at="2025-06-01")
    m.remember("Correction: the port is 9090.", occurred_at="2025-06-02")
    first = m.search("which port does the API listen on?")[0]
    assert "correction" in [reason.name for reason in reasons_for(first)]
