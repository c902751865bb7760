"""Columns that are too long for a message go through vectors in the daemon, a page at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from hearth._connection.owner import Owner
from hearth._connection.placement import Placement
from hearth._connection.reply import Reply
from hearth._deadline import no_timeout
from hearth._program import Program, draft
from hearth._program.operands import Target
from hearth._values import Numbers

if TYPE_CHECKING:
    from hearth._connection.link import Link


def _page_rows(item_bytes: int = 8) -> int:
    return draft.PAGE_BYTES // item_bytes


def _largest_to_leave_out(sizes: dict[int, int]) -> list[int]:
    """The fewest, so that the rest come to a page."""
    chosen, total = [], sum(sizes.values())
    if total > draft.PAGE_BYTES:
        for place in sorted(sizes, key=sizes.__getitem__, reverse=True):
            if total > draft.PAGE_BYTES:
                chosen.append(place)
                total -= sizes[place]
    return chosen


async def upload(link: Link, values: Numbers) -> tuple[int, Owner]:
    rows = _page_rows(values.itemsize)
    if len(values) <= rows:
        handle = (await link.ask(Program.vector_create, values))[0].item()
        return handle, Owner.of_structure(link.session, handle)
    handle = (await link.ask(Program.vector_create, dtype=values.dtype, length=len(values)))[
        0
    ].item()
    owner = Owner.of_structure(link.session, handle)
    for offset in range(0, len(values), rows):
        await link.ask(Program.vector_write, handle, values[offset : offset + rows], offset)
    return handle, owner


async def stage(link: Link, placement: Placement) -> list[Owner]:
    """The caller keeps the vectors until the program has run."""
    operands, owners = placement.operands, []
    for place in _largest_to_leave_out(dict(enumerate(each.array.nbytes for each in operands))):
        handle, owner = await upload(link, operands[place].array)
        owners.append(owner)
        placement.place_in_vector(operands[place], handle)
    return owners


def may_need_pages(program: Program) -> bool:
    return None in program._returned_sizes().values()


def choose_results(placement: Placement, hopeful: bool) -> set[int]:
    """If `hopeful`, those of unknown length are taken to be short."""
    sizes = placement.results
    chosen = set(_largest_to_leave_out({place: size for place, size in sizes.items() if size}))
    return chosen if hopeful else chosen | {place for place, size in sizes.items() if size is None}


async def download(link: Link, vector: Target, offset: int, length: int) -> Numbers:
    rows = _page_rows()
    (first,) = await link.ask(Program.vector_read, vector, offset, min(length, rows))
    if length <= rows:
        return first
    values = np.empty(length, first.dtype)
    values[:rows] = first
    for start in range(rows, length, rows):
        page = values[start : start + rows]
        (page[:],) = await link.ask(Program.vector_read, vector, offset + start, len(page))
    return values


async def fetch(link: Link, reply: Reply, instructions: set[int]) -> None:
    """Puts the columns that these left in the daemon into the reply."""
    vectors = {
        (instruction, column): (message.vector.vector.handle, message.vector.length)
        for instruction in instructions
        if instruction < len(reply.results)
        for column, message in enumerate(reply.results[instruction].columns)
        if message.HasField("vector")
    }
    owners = [Owner.of_structure(link.session, handle) for handle, _ in vectors.values()]
    # The instructions have taken effect, so giving up at the deadline would lose their results.
    with no_timeout():
        if sum(length for _, length in vectors.values()) > _page_rows():
            for place, (handle, length) in vectors.items():
                reply.arrays[place] = await download(link, handle, 0, length)
        elif vectors:
            program = Program()
            for handle, length in vectors.values():
                program.vector_read(handle, 0, length)
            read = await link.run(program)
            reply.arrays.update((place, read.column(i, 0)) for i, place in enumerate(vectors))
    del owners
