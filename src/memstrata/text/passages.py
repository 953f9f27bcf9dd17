"""Cutting a text into passages: a few sentences each, with code and pasted output set apart."""

from collections.abc import Iterator

from memstrata.text.sentences import Sentence, sentences_in

PROSE_SIZE = 400
CODE_SIZE = 700
"""The most that a passage holds, in bytes of UTF-8. An embedding model reads that much whole."""
_SLIGHT = 120
"""A run of less than this says too little alone, so a command stays with its explanation."""

Passage = Sentence


def passages_in(text: str) -> list[Passage]:
    """Spans in order, which together hold all of `text` but white space. There is at least one."""
    passages: list[Passage] = []
    size = 0
    for piece in _pieces(text):
        more = _size(text[piece.start : piece.end])
        if passages and _joins(text, passages[-1], size, piece, more):
            last = passages[-1]
            is_code = last.is_code if size >= more else piece.is_code
            passages[-1], size = Passage(last.start, piece.end, is_code), size + more + 1
        else:
            passages.append(piece)
            size = more
    return passages or [Passage(0, len(text), False)]


def _joins(text: str, last: Passage, size: int, piece: Sentence, more: int) -> bool:
    if size + more > (CODE_SIZE if last.is_code and piece.is_code else PROSE_SIZE):
        return False
    if last.is_code != piece.is_code:
        return size < _SLIGHT or (piece.is_code and more < _SLIGHT)
    new_paragraph = text.count("\n", last.end, piece.start) > 1
    return last.is_code or not new_paragraph or size < PROSE_SIZE / 2


def _pieces(text: str) -> Iterator[Sentence]:
    """Sentences of prose and runs of code, none larger than a passage."""
    run: Sentence | None = None
    for sentence in sentences_in(text):
        span = text[run.start : sentence.end] if run and sentence.is_code else None
        if run and span and _size(span) <= CODE_SIZE:
            run = run._replace(end=sentence.end)
            continue
        if run:
            yield from _cut(text, run)
        run = sentence if sentence.is_code else None
        if not run:
            yield from _cut(text, sentence)
    if run:
        yield from _cut(text, run)


def _cut(text: str, span: Sentence) -> Iterator[Sentence]:
    """In even parts, at spaces where there are any."""
    start, end, is_code = span
    parts = -(-_size(text[start:end]) // (CODE_SIZE if is_code else PROSE_SIZE))
    for left in range(parts, 1, -1):
        middle = start + (end - start) // left
        cut = text.find(" ", middle, min(end, middle + _SLIGHT // 2))
        yield Sentence(start, middle if cut < 0 else cut, is_code)
        start = middle if cut < 0 else cut + 1
    yield Sentence(start, end, is_code)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
