"""Finding phone numbers, addresses and codes in a text, however they are written."""

import re
from collections.abc import Iterator

from memstrata.domain.matching import fold

_LOCAL_DIGITS = 7
"""The end of a number, which stays the same with or without a country or an area code."""

_DATE = re.compile(r"(?<![\d./-])(\d{4}([./-])\d\d?\2\d\d?|\d\d?([./-])\d\d?\3\d{4})(?![./-]?\d)")
_NUMBER = re.compile(r"\d+(?:[ ().\u2010-\u2015/-]{1,3}\d+){0,8}")
_QUANTITY = re.compile(r"\d+\.\d+|.{0,10}000")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_ADDRESS = re.compile(
    r"\b(\d{1,5}[a-z]?),? (\w{2,30})(?: \w{2,30})? (?:street|st|road|rd|avenue|ave|lane|ln|blvd)\b"
    r"|\b(\w{2,30}?) ?(?:strasse|str\.|weg|gasse|platz|straat|gatan) (\d{1,4}[a-z]?)\b"
)
_NAMED_CODE = re.compile(
    r"\b(?:pin|code|passcode|password|combination|account|passport|plate)\b"
    r"(?:\W{1,3}[^\W\d]{1,12}){0,4}?\W{1,3}((?=\w{0,40}\d)\w{4,40})\b"
)
_REFERENCE = re.compile(r"\b(?=\w{6,20}\b)[A-Z]*\d+[A-Z]+[A-Z\d]*\b")
"""Such as a booking or a number plate. A name such as SHA256 has no letter after a digit."""


def private_details(text: str) -> set[str]:
    """Phone and account numbers, e-mail and street addresses, and codes, each in one spelling."""
    folded = fold(text)
    codes = [*_NAMED_CODE.findall(folded), *map(fold, _REFERENCE.findall(text))]
    return {*_by_shape(folded), *codes}


def mentions(text: str, details: set[str]) -> bool:
    """Whether `text` holds one of the `private_details`. A code needs no label here."""
    folded = fold(text)
    return not details.isdisjoint([*_by_shape(folded), *re.findall(r"\w+", folded)])


def _by_shape(folded: str) -> Iterator[str]:
    if "@" in folded:
        yield from (address for address in _EMAIL.findall(folded) if not address.startswith("git@"))
    if not re.search(r"\d", folded):
        return
    for parts in _ADDRESS.findall(folded):
        yield " ".join(sorted(filter(None, parts)))
    for number in _NUMBER.findall(_DATE.sub("|", folded)):
        # A count that follows a number looks like its last group.
        for spelled in {number, re.sub(r" \d\d?$", "", number)}:
            digits = re.sub(r"\D", "", spelled)
            if len(digits) >= _LOCAL_DIGITS and not _QUANTITY.fullmatch(spelled):
                yield digits[-_LOCAL_DIGITS:]
