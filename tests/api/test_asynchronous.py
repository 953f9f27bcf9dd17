import asyncio
import threading
from contextlib import contextmanager

import pytest

from memstrata import AsyncMemstrata, TimedOutError, UsageError


@contextmanager
def another_writer(ctx):
    holding, done = threading.Event(), threading.Event()

    def hold():
        with ctx.store.write(turn="stack"):
            holding.set()
            done.wait()

    thread = threading.Thread(target=hold)
    thread.start()
    holding.wait()
    try:
        yield
    finally:
        done.set()
        thread.join()


def test_a_call_that_waits_lets_others_run_and_times_out(m, ctx):
    m.remember("The door code is in the safe.")

    async def scenario():
        async with AsyncMemstrata(timeout=2) as memory:
            await memory.list()
            with another_writer(ctx):
                writing = asyncio.create_task(memory.user("ana").add("Hello"))
                await asyncio.sleep(0)
                assert len(await memory.list()) == 1
                assert not writing.done()
                with pytest.raises(TimedOutError, match="add took over 2 seconds"):
                    await writing

    asyncio.run(scenario())


def test_many_users_write_at_once():
    async def scenario():
        async with AsyncMemstrata() as memory:
            users = [memory.user(number) for number in range(8)]
            await asyncio.gather(*(one.add(f"I am {one.id}") for one in users for _ in range(3)))
            for one in users:
                found = {(said.position, said.content) for said in await one.list("raw")}
                assert found == {(place, f"I am {one.id}") for place in range(3)}

    asyncio.run(scenario())


@pytest.mark.parametrize("timeout", [0, -1, "5"])
def test_a_timeout_is_a_positive_number(timeout):
    with pytest.raises(UsageError, match="timeout"):
        AsyncMemstrata(timeout=timeout)
