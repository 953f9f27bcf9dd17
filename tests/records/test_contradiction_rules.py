import pytest

from memstrata.records.contradiction_rules import contradicting_pairs, contradiction


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ("The cache is safe to clear", "The cache is not safe to clear", "negation"),
        ("Always squash commits", "Never squash commits", "negation"),
        ("Staging needs the VPN", "Staging doesn’t need the VPN", "negation"),
        ("We deploy on Fridays", "We no longer deploy on Fridays", "negation"),
        ("Tests are reliable", "The test suite is not reliable", "negation"),
        ("The API listens on port 8080", "The API listens on port 9090", "number"),
        ("Reviews need two approvals", "Reviews need 3 approvals", "number"),
        ("The test suite is fast", "The test suite is slow", "opposite"),
        ("Retries are safe", "Retries are unsafe", "opposite"),
        ("Telemetry is enabled by default", "Telemetry is disabled by default", "opposite"),
        ("Run migrations before deploying", "Run migrations after deploying", "opposite"),
        ("Use global state", "Avoid global state", "opposite"),
        ("Tabs are better than spaces", "Spaces are better than tabs", "opposite"),
        ("Prefer uv over pip", "Prefer pip over uv", "opposite"),
    ],
)
def test_close_pairs_that_disagree(first, second, reason):
    assert contradiction(first, second) == contradiction(second, first) == reason


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Mira leads billing", "Mira administers CI"),
        ("Mira leads billing", "Mira does not administer CI"),
        ("Staging uses port 8080", "Production uses port 9090"),
        ("Retries are not safe", "Retries are unsafe"),
        ("Postgres is faster than MySQL", "MySQL is slower than Postgres"),
        ("Port 80 is open", "Port 22 is not open"),
        ("Reviews need two approvals", "Reviews need 2 approvals"),
        ("The linter is fast", "The database is slow"),
        ("Never use global state", "Avoid global state"),
        ("Tests are reliable", "Tests are reliable"),
        ("No", "Yes"),
    ],
)
def test_pairs_that_agree_or_are_about_different_things(first, second):
    assert contradiction(first, second) is None
    assert contradiction(second, first) is None


def test_a_pair_is_found_among_many_that_share_its_common_words():
    statements = ["The ledger service is stable"]
    statements += [f"The w{number}x service is stable" for number in range(500)]
    statements += ["The ledger service is unstable"]
    assert list(contradicting_pairs(statements)) == [(0, 501, "opposite")]


@pytest.mark.parametrize(
    "pair",
    """
    reliable/unreliable usable/unusable readable/unreadable possible/impossible visible/invisible
    active/inactive mutable/immutable legal/illegal scalable/unscalable testable/untestable
    useful/useless stateful/stateless regular/irregular valid/invalid secure/insecure
    complete/incomplete correctly/incorrectly consistent/inconsistent locked/unlocked set/unset
    connected/disconnected blocking/non-blocking installs/uninstalled formal/informal
    """.split(),  # noqa: SIM905
)
@pytest.mark.parametrize("frame", ["The cache is {}", "Using the old cache layer is {}"])
def test_a_word_disagrees_with_its_negated_form(pair, frame):
    plain, negated = map(frame.format, pair.split("/"))
    assert contradiction(plain, negated) == contradiction(negated, plain) == "opposite"
    assert contradiction(plain.replace(" is ", " is not "), negated) is None


@pytest.mark.parametrize(
    "pair",
    """
    valuable/invaluable flammable/inflammable different/indifferent put/input puts/inputs
    port/import ported/imported portable/importable prove/improve line/inline side/inside
    stall/install play/display covered/discovered patch/dispatch less/unless price/priceless
    """.split(),  # noqa: SIM905
)
def test_a_word_that_only_looks_negated_is_no_opposite(pair):
    first, second = (f"The old cache layer of the shop: {word}" for word in pair.split("/"))
    assert contradiction(first, second) is None
    assert contradiction(second, first) is None
