import asyncio
import subprocess
import sys
import threading

import numpy as np
import pytest

import hearth
import hearth.aio


@pytest.fixture(params=["address", "socket_address"])
def run(request, daemon, namespace):
    """As a decorator, runs a coroutine function on a client."""

    async def with_client(steps):
        address = getattr(daemon, request.param)
        async with hearth.aio.connect(address, namespace=namespace) as client:
            await asyncio.wait_for(steps(client), 120)

    return lambda steps: asyncio.run(with_client(steps))


def test_structures_work_when_awaited(run, root, tmp_path):
    @run
    async def steps(client):
        keys = np.arange(100_000)
        async with await client.queue("jobs") as queue:
            await queue.push(keys[::-1])
            async with await queue.claim(10) as claim:
                assert claim.keys.tolist() == list(range(10))
            assert np.array_equal((await queue.pop(10**6)).keys, keys[10:])
        a, b = await (await client.bdd(2)).variables()
        assert await (await (a & await (~b))).count() == 1
        assert await (await (await client.vector(keys) * 2)).reduce() == 2 * keys.sum()
        assert (await client.reach(root / "examples/counter.bench")).states == 6
        await client.save(tmp_path / "saved")
        assert await client.load(tmp_path / "saved", overwrite=True) == 1


def test_syntax_that_would_block_the_loop_says_what_to_await(run):
    @run
    async def steps(client):
        queue, array = await client.queue(), await client.array()
        for use in (lambda: len(queue), lambda: array[1], queue.__enter__):
            with pytest.raises(TypeError, match=r"await|async with"):
                use()


def test_hundreds_of_waiting_calls_take_no_threads_and_keep_out_no_push(run, holdings):
    @run
    async def steps(client):
        queue, threads = await client.queue(), threading.active_count()
        pops = [asyncio.create_task(queue.pop(wait=120)) for _ in range(200)]
        while len(holdings().jobs) < 200:
            await asyncio.sleep(0.01)
        assert threading.active_count() < threads + 5
        await asyncio.gather(*(queue.push(key) for key in range(200)))
        assert sorted(each.keys[0] for each in await asyncio.gather(*pops)) == list(range(200))


def test_a_cancelled_task_stops_its_work_and_a_timeout_is_the_tasks_own(run, holdings):
    @run
    async def steps(client):
        queue = await client.queue()

        async def impatient():
            with hearth.timeout(0.01):
                await queue.pop(wait=3600)

        pop = asyncio.create_task(queue.pop(wait=3600))
        with pytest.raises(hearth.DeadlineExceededError):
            await impatient()
        while not holdings().jobs:
            await asyncio.sleep(0.01)
        pop.cancel()
        with pytest.raises(asyncio.CancelledError):
            await pop
        await queue.push(1)
        assert await queue.size() == 1


def test_a_private_daemon_can_be_awaited(programs, backend):
    async def steps():
        client = await hearth.aio.local(backend=backend, memory="64MiB", threads=2)
        assert (await client.info()).backend == backend
        await client.close()

    asyncio.run(steps())


def test_a_type_checker_tells_the_two_clients_apart(tool, root, tmp_path):
    (source := tmp_path / "typed.py").write_text("""
import hearth, hearth.aio

def blocking(queue: hearth.Queue) -> int:
    a, b = hearth.connect().bdd(2).variables()
    f: hearth.Function = a & ~b
    total: hearth.Vector = hearth.local().vector([1]) + 1
    queue.pop("many")  # type: ignore[arg-type]
    return queue.push([1]) + f.count() + len(total)

async def awaited(queue: hearth.aio.Queue) -> int:
    async with hearth.aio.connect(namespace="a") as client:
        a, b = await (await client.bdd(2)).variables()
        f: hearth.aio.Function = await (a & b)
        size: int = queue.size()  # type: ignore[assignment]
        return await queue.push([1]) + await f.count() + size
""")
    python = ["--python-executable", sys.executable, "--python-version"]
    python.append("{}.{}".format(*sys.version_info))
    command = [tool("mypy"), "--strict", "--follow-imports=silent", *python, source]
    checked = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=600)
    assert checked.returncode == 0, checked.stdout
