"""Many writers and readers at once, on a stack that none of them has created yet."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from multiprocessing.synchronize import Barrier
from pathlib import Path
from typing import NamedTuple

from fault_checks import LOST, TORN, health
from fault_work import open_stack

from memstrata import ConflictError, Memstrata

WRITERS, READERS = 16, 4
OVERWRITTEN = "an edit overwrote another"


class Crowd(NamedTuple):
    texts: list[str]
    """What the writers were told is stored."""
    edits: int
    reads: int
    torn_reads: int


def run_crowd(folder: Path, home: Path, rounds: int) -> Crowd:
    """An error in any process is raised here."""
    size, stop = WRITERS + READERS, home.with_suffix(".stop")
    together = multiprocessing.Barrier(size)
    with ProcessPoolExecutor(size, initializer=_meet, initargs=[together]) as pool:
        readers = [pool.submit(_read, folder, home, stop, n % 2 == 0) for n in range(READERS)]
        writers = [pool.submit(_write, folder, home, name, rounds) for name in range(WRITERS)]
        wait(writers)
        stop.touch()
    seen = [sound for reader in readers for sound in reader.result()]
    texts = [text for writer in writers for text in writer.result()]
    return Crowd(texts, WRITERS * rounds, len(seen), seen.count(False))


def crowd_problems(folder: Path, home: Path, crowd: Crowd) -> list[str]:
    with open_stack(folder, home) as m:
        stored = sorted(memory.content for memory in m.list(scope="project", limit=None))
        (counter,) = m.list(scope="global")
    faults = {
        LOST: stored != sorted(crowd.texts),
        OVERWRITTEN: int(counter.content) != crowd.edits,
        TORN: crowd.torn_reads,
    }
    return [fault for fault, found in faults.items() if found] + health(folder, home)


def whole_pairs(m: Memstrata) -> bool:
    """Messages are written two to a transaction, so no reader may find one alone."""
    return len(m.list("raw", limit=None)) % 2 == 0


def _meet(together: Barrier) -> None:
    together.wait(timeout=300)


def _write(folder: Path, home: Path, name: int, rounds: int) -> list[str]:
    texts = []
    with open_stack(folder, home) as m:
        with suppress(ConflictError):
            m.records.add("0", "fact", "counter", scope="global")
        for number in range(rounds):
            fact, *pair = (f"Writer {name} {verb} {number}" for verb in ("knows", "asks", "hears"))
            m.remember(fact)
            m.ingest([{"text": text, "conversation": f"talk{name}"} for text in pair])
            texts += [fact, *pair]
            _count_up(m)
    return texts


def _count_up(m: Memstrata) -> None:
    while True:
        (counter,) = m.list(scope="global")
        with suppress(ConflictError):
            m.records.edit(counter.id, str(int(counter.content) + 1), revision=counter.revision)
            return


def _read(folder: Path, home: Path, stop: Path, counts_access: bool) -> list[bool]:
    """Counting an access is a write, so only a reader that does not count is free to run ahead."""
    seen = []
    with open_stack(folder, home) as m:
        while not stop.exists():
            m.search("what the writer knows", track_access=counts_access)
            m.load_text(track_access=counts_access)
            seen.append(whole_pairs(m))
    return seen
