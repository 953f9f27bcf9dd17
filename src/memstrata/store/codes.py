"""A shortlist of the vectors nearest to another, from their signs alone.

A vector's code is one bit a dimension, an eighth of its size. Codes are stored in blocks, where a
passage's number gives its place, so a process reads a whole shelf in a few rows.
"""

import os
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from memstrata.store.database import Connection, Database
from memstrata.store.least import least
from memstrata.store.shelves import ROOM, Shelf

BLOCK = 1024
_WORD = 8
"""Bytes. Bits are compared a word at a time."""
_RUN = 32_768
"""Codes compared at once: few enough to stay in the processor's cache."""
_RECODED_AT_ONCE = 8192
_TOKEN = "SELECT token FROM search_generation"
_MOST_SHELVES = 512
"""Those that were searched last are held. An app may have some for each of a million users."""
_ROUGH = 6
"""At least this many times a shortlist's length is taken by counting the bits that differ."""


def coded(vectors: Sequence[bytes]) -> NDArray[np.uint8]:
    """A row of whole words for each vector."""
    rows = np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1)
    codes = np.packbits(rows > 0, axis=1)
    lacking = -codes.shape[1] % _WORD
    return np.pad(codes, ((0, 0), (0, lacking))) if lacking else codes


def save(connection: Connection, model: int, vectors: Mapping[int, bytes]) -> None:
    """Inside the write that stores the vectors."""
    blocks: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
    for seq, code in zip(vectors, coded(list(vectors.values())), strict=True):
        blocks[seq // BLOCK][seq % BLOCK] = code.tobytes()
    for block, codes in blocks.items():
        sql = "DELETE FROM search_codes WHERE model = ? AND block = ? RETURNING codes"
        data = bytearray().join(
            old for (old,) in connection.execute(sql, (model, block)).fetchall()
        )
        for place, bits in codes.items():
            start = place * len(bits)
            data.extend(bytes(max(0, start - len(data))))
            data[start : start + len(bits)] = bits
        connection.execute(
            "INSERT INTO search_codes (model, block, codes) VALUES (?, ?, ?)", (model, block, data)
        )


def rebuild(connection: Connection) -> None:
    """Make all codes afresh, inside the caller's write."""
    # A new token tells a process that holds codes to read them all again.
    connection.execute("UPDATE search_generation SET token = ?", (int.from_bytes(os.urandom(7)),))
    connection.execute("DELETE FROM search_codes")
    sql = "SELECT model, seq, vector FROM search_vectors WHERE seq > ? ORDER BY seq LIMIT ?"
    after = 0
    while rows := connection.execute(sql, (after, _RECODED_AT_ONCE)).fetchall():
        for model, made in groupby(sorted(rows), key=lambda row: row[0]):
            save(connection, model, {seq: vector for _, seq, vector in made})
        after = rows[-1][1]


def closest_first(vector: bytes, others: Mapping[int, bytes]) -> list[int]:
    """The keys of `others`, by the exact angle of their vectors to `vector`."""
    seqs = sorted(others, reverse=True)
    data = b"".join([others[seq] for seq in seqs])
    rows = np.frombuffer(data, np.int8).reshape(len(seqs), len(vector)).astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(min=1)
    query = np.frombuffer(vector, np.int8).astype(np.float32)
    closeness = np.einsum("ij,j->i", rows, query) / lengths
    return [seqs[at] for at in np.argsort(-closeness, kind="stable").tolist()]


@dataclass(slots=True)
class _Held:
    planes: NDArray[np.uint64]
    """A row for each word of a code, and a column for each place on the shelf."""
    last_id: int = 0


class Codes:
    """The codes of the shelves that this process has searched. Safe across threads.

    The code of a removed passage stays until `compact`. It can only lengthen a shortlist.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._source: tuple[int, int] | None = None
        self._held: dict[int, _Held] = {}

    def shortlist(
        self,
        model: int,
        vector: bytes,
        shelf: Shelf,
        limit: int,
        among: Sequence[int] | None = None,
    ) -> Sequence[int]:
        """Passages of the shelf, or of those `among` it, that have nearly all the `limit` nearest.

        The more there are, the more come close by chance, so both stages grow with their number.
        """
        every = range(shelf.first, shelf.last + 1) if among is None else among
        count = limit + limit // 2 + round(len(every) ** 0.3)
        if len(every) <= 2 * count:
            return every
        rough = max(_ROUGH * count, round(len(every) ** 0.54))
        code, sums = _as_query(vector)
        base = shelf.id * ROOM
        with self._lock:
            planes = self._catch_up(model, base, shelf.last, len(code))
        if among is None:
            first = shelf.first - base
            places = first + least(
                _differing(planes[:, first : shelf.last - base + 1], code), rough
            )
        else:
            places = np.array(among, np.int64) - base
            places = places[least(_differing(planes[:, places], code), rough)]
        # The query's own sizes, against the others' signs, order them far better than signs alone.
        codes = np.ascontiguousarray(planes[:, places].T).view(np.uint8)
        scores = sums.take(codes + 256 * np.arange(codes.shape[1], dtype=np.int32)).sum(1)
        return (base + places[least(-scores, count)]).tolist()  # type: ignore[no-any-return]

    def _catch_up(self, model: int, base: int, last: int, words: int) -> NDArray[np.uint64]:
        memo = self._db.memo
        if (model, last) in memo:
            return memo[model, last]  # type: ignore[no-any-return]
        token = memo[Codes] = memo.get(Codes) or self._db.value(_TOKEN)
        if self._source != (token, model):
            self._source, self._held = (token, model), {}
        held = self._held.pop(base, None) or _Held(np.zeros((words, 0), np.uint64))
        if len(self._held) >= _MOST_SHELVES:
            del self._held[next(iter(self._held))]
        self._held[base] = held
        # Past `last` too, so that `last_id` never passes over a block.
        blocks = (model, base // BLOCK, (base + ROOM) // BLOCK - 1)
        rows = self._db.rows(
            "SELECT id, block, codes FROM search_codes"
            # `+ 0` keeps the plan on the index of blocks.
            " WHERE model = ? AND block BETWEEN ? AND ? AND id + 0 > ?",
            (*blocks, held.last_id),
        )
        needed = max([last // BLOCK, *(block for _, block, _ in rows)]) * BLOCK + BLOCK - base
        if needed > held.planes.shape[1]:
            grown = np.zeros((words, needed + needed // 8), np.uint64)
            grown[:, : held.planes.shape[1]] = held.planes
            held.planes = grown
        for row_id, block, data in rows:
            codes = np.frombuffer(data, np.uint64).reshape(-1, words)
            held.planes[:, block * BLOCK - base :][:, : len(codes)] = codes.T
            held.last_id = max(held.last_id, row_id)
        memo[model, last] = held.planes
        return held.planes


def _differing(planes: NDArray[np.uint64], code: NDArray[np.uint64]) -> NDArray[np.uint16]:
    counts = np.zeros(planes.shape[1], np.uint16)
    for start in range(0, len(counts), _RUN):
        run = counts[start : start + _RUN]
        for plane, word in zip(planes[:, start : start + _RUN], code, strict=True):
            run += np.bitwise_count(plane ^ word)
    return counts


@lru_cache(maxsize=4)
def _as_query(vector: bytes) -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
    """Its code and, for each byte of a code and each of its values, its sum over the set bits."""
    [code] = coded([vector])
    query = np.zeros(8 * len(code), np.float32)
    query[: len(vector)] = np.frombuffer(vector, np.int8)
    return code.view(np.uint64), (query.reshape(-1, 8) @ _BITS).astype(np.int32).ravel()


_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0).astype(np.float32)
