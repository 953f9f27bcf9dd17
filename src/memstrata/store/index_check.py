"""Where the search index and the memories disagree."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from memstrata.domain.memory import Memory
from memstrata.domain.passage import Profile
from memstrata.domain.profiles import profiles_of
from memstrata.store.database import Database, marks
from memstrata.store.index import UNEMBEDDED


def memories_to_check(db: Database) -> list[int]:
    """Every memory that is, or should be, in the index."""
    rows = db.rows(
        "SELECT seq FROM memories WHERE state != 'erased'"
        " UNION SELECT memory FROM search_passages ORDER BY 1"
    )
    return [seq for (seq,) in rows]


def faulty(db: Database, seqs: Sequence[int], memories: Mapping[int, Memory]) -> list[int]:
    """Those of a batch of `seqs` whose rows are not what their `memories` call for."""
    stored: defaultdict[int, list[Profile | None]] = defaultdict(list)
    for memory, agree, *profile in db.rows(
        f"SELECT p.memory, e.model = coalesce(v.model, {UNEMBEDDED}), p.start, p.stop,"
        " p.wording, e.traits, e.substance, e.terms FROM search_passages p"
        " LEFT JOIN search_entries e ON e.seq = p.seq"
        " LEFT JOIN search_vectors v ON v.seq = p.seq"
        f" WHERE p.memory IN ({marks(seqs)}) ORDER BY p.seq",
        seqs,
    ):
        stored[memory].append(Profile(*profile) if agree else None)

    def agrees(seq: int) -> bool:
        found = stored[seq]
        if seq not in memories or memories[seq].state == "erased":
            return not found
        uncut = len(found) == 1 and found[0] is not None and found[0].stop is None
        return uncut or found == profiles_of(memories[seq])

    return [seq for seq in seqs if not agrees(seq)]


def strays(db: Database) -> list[int]:
    """Terms and vectors that belong to no passage."""
    rows = db.rows(
        "SELECT seq FROM search_entries UNION SELECT seq FROM search_vectors"
        " EXCEPT SELECT seq FROM search_passages"
    )
    return [seq for (seq,) in rows]
