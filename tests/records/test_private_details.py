import pytest

from memstrata.records.private_details import mentions, private_details


@pytest.mark.parametrize(
    ("erased", "other"),
    [
        ("My phone is +1 (415) 555-0134.", "ring 4155550134 after six"),
        ("Tel. 06 12 34 56 78", "son numéro : +33612345678"),
        ("call 555-0134", "I tried 555 0134 12 times"),
        ("card 4111 1111 1111 1234", "4111-1111-1111-1234 expires soon"),
        ("IBAN DE89 3704 0044 0532 0130 00", "account DE89370400440532013000"),
        ("Write to Mira.K@example.org", "her mail (mira.k@example.org) bounced"),
        ("I live at 12 Elm Street", "Deliver to 12 elm st., rear door"),
        ("Wohnt in der Lindenstraße 7", "Lindenstr. 7, zweiter Stock"),
        ("The door code is 4821", "type 4821 and push"),
        ("Booking QX7R2M", "cancel qx7r2m please"),
    ],
)
def test_a_detail_is_found_in_other_words(erased, other):
    assert mentions(other, private_details(erased))


@pytest.mark.parametrize(
    "text",
    [
        "Released on 2026-03-01 at 10:30, and again on 1/12/2026",
        "The API listens on port 8080 of 127.0.0.1",
        "Use SHA256 and Python 3.11.7 on x86_64",
        "The limit is 10 000 000 rows, and pi is 3.1415926",
        "Clone git@example.com:shop.git; exit code 137",
    ],
)
def test_everyday_numbers_and_names_are_no_detail(text):
    assert private_details(text) == set()


def test_a_neighbouring_number_is_another_detail():
    assert not mentions("call +1 415 555 0199", private_details("call +1 415 555 0134"))
