"""The client's methods that make or open a structure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from hearth._connection import paging
from hearth._connection.link import Link
from hearth._errors import InvalidArgumentError, WrongTypeError
from hearth._mode import M, Modal, operation
from hearth._nests.builder import NestBuilder
from hearth._nests.nest import Nest
from hearth._program import Program
from hearth._program.operands import Operand, Ref, Resident
from hearth._program.tables import TableKind
from hearth._structures.array import Array
from hearth._structures.manager import Manager
from hearth._structures.opening import open_name, open_or_create
from hearth._structures.paths import Graph, Grid
from hearth._structures.queue import Queue
from hearth._structures.selection import Selection
from hearth._structures.structure import Structure
from hearth._structures.table import IdTable, MultiTable, Table
from hearth._structures.vector import Vector, made_by
from hearth._values import BOOL, U8, U64, Numbers, Type, element_type, exact, exact_column


class Packing(NamedTuple):
    optimum: int
    items: Numbers


class Factories(Modal[M]):
    """Where a method takes a `name`, it opens the structure of that name, or else makes and names
    one. An option that is given must match, and one that is not is the default for a new one."""

    _link: Link

    @operation
    async def open(self, name: str) -> Any:
        """The structure, version or function that has the name."""
        return await open_name(self._link, name)

    @operation
    async def queue(
        self,
        name: str | None = None,
        *,
        dtype: DTypeLike | None = None,
        greatest_first: bool | None = None,
        payload_bytes: int | None = None,
    ) -> Queue[M]:
        """Keys are uint64 by default. Payloads are as wide and unsigned, or of `payload_bytes`."""
        wanted = _type_or_none(dtype)
        keys, descends, wide = _or_u64(wanted), bool(greatest_first), payload_bytes or 0

        def create(program: Program) -> Ref:
            return program.queue_create(keys, greatest_first=descends, payload_bytes=wide)

        if name is None:
            return Queue(self._link, (await self._link.ask(create))[0][0], keys, descends, wide)
        options = {
            "dtype": wanted,
            "greatest_first": greatest_first,
            "payload_bytes": payload_bytes,
        }
        queue: Queue[M] = await open_or_create(self._link, name, create, Queue, **options)
        return queue

    @operation
    async def table(
        self,
        name: str | None = None,
        *,
        keys: DTypeLike | None = None,
        values: DTypeLike | None = None,
        capacity: int = 0,
    ) -> Table[M]:
        """Keys and values are uint64 by default."""
        table: Table[M] = await self._table(Table, "map", name, keys, values, capacity)
        return table

    @operation
    async def id_table(
        self, name: str | None = None, *, keys: DTypeLike | None = None, capacity: int = 0
    ) -> IdTable[M]:
        table: IdTable[M] = await self._table(IdTable, "ids", name, keys, None, capacity)
        return table

    @operation
    async def multi_table(
        self,
        name: str | None = None,
        *,
        keys: DTypeLike | None = None,
        values: DTypeLike | None = None,
        capacity: int = 0,
    ) -> MultiTable[M]:
        table: MultiTable[M] = await self._table(
            MultiTable, "multimap", name, keys, values, capacity
        )
        return table

    @operation
    async def array(self) -> Array[M]:
        """The empty version of a new array."""
        handle, empty = await self._link.ask(Program.array_create)
        return Array(Structure(self._link, handle[0]), empty)

    @operation
    async def bdd(self, variables: int | Sequence[str] = 0) -> Manager[M]:
        """A manager with so many variables, or with some of these names."""
        if isinstance(variables, str):
            raise WrongTypeError("give a list of variables' names. To open a manager, use open()")
        if isinstance(variables, int | np.integer):
            return Manager(self._link, (await self._link.ask(Program.bdd_create, variables))[0][0])
        names = list(variables)
        (handle,) = await self._link.ask(Program.bdd_create, len(names))
        manager: Manager[M] = Manager(self._link, handle[0])
        await self._link.ask(Program.bdd_set_names, manager, range(len(names)), names)
        return manager

    @operation
    async def vector(self, values: Operand, dtype: DTypeLike | None = None) -> Vector[M]:
        """A copy of the values, by default in the type that NumPy gives them."""
        is_mask = _is_mask(values) and (dtype is None or np.dtype(dtype) == BOOL)
        column, stored, length = _typed(values, U8 if is_mask else dtype)
        dtype = BOOL if is_mask else stored
        if isinstance(column, Vector):
            (created,) = await self._link.ask(Program.vector_create, column, dtype=stored)
            return Vector(self._link, created[0], dtype, length)
        handle, owner = await paging.upload(self._link, column)
        return Vector(self._link, handle, dtype, length, owner)

    @operation
    async def zeros(self, length: int, dtype: DTypeLike = np.float64) -> Vector[M]:
        (handle,) = await self._link.ask(Program.vector_create, dtype=dtype, length=length)
        return Vector(self._link, handle[0], element_type(dtype), int(length))

    @operation
    async def arange(self, length: int, dtype: DTypeLike = np.int64) -> Vector[M]:
        program = Program()
        values = program.vector_iota(length, dtype=dtype)
        return (await made_by(self._link, program, (values, element_type(dtype))))[0]

    @operation
    async def random(self, length: int, dtype: DTypeLike = np.float64, *, seed: int) -> Vector[M]:
        """Floats from 0 up to 1, or integers of every value."""
        program = Program()
        values = program.vector_random(length, dtype, seed=seed)
        return (await made_by(self._link, program, (values, element_type(dtype))))[0]

    @operation
    async def selection(self, keys: Operand, dtype: DTypeLike | None = None) -> Selection[M]:
        column, dtype, length = _typed(keys, dtype)
        (handle,) = await self._link.ask(Program.selection_create, column, dtype)
        return Selection(self._link, handle[0], dtype, length)

    @operation
    async def graph(
        self, vertices: int, tails: Operand, heads: Operand, weights: Operand = 1
    ) -> Graph[M]:
        """With an arc for each row. Weights are whole numbers."""
        (handle,) = await self._link.ask(Program.graph_create, vertices, tails, heads, weights)
        return Graph(self._link, handle[0], int(vertices))

    @operation
    async def grid(self, terrain: ArrayLike) -> Grid[M]:
        """Of a matrix in which 0 is blocked. A route stays on cells of one number."""
        cells = exact(terrain, U8)
        if cells.ndim != 2:
            raise InvalidArgumentError(f"terrain is a matrix, and this is of {cells.shape}")
        height, width = cells.shape
        (handle,) = await self._link.ask(Program.grid_create, width, height, cells)
        return Grid(self._link, handle[0], width, height)

    @operation
    async def knapsack(self, profits: Operand, weights: Operand, capacity: int) -> Packing:
        """The greatest profit within the capacity, and the rows that make it."""
        optimum, items = await self._link.ask(Program.knapsack_solve, profits, weights, capacity)
        return Packing(int(optimum[0]), items)

    @operation
    async def nest(self, builder: NestBuilder) -> Nest[M]:
        """Registers a loop nest as it is now. The daemon refuses one that is malformed."""
        (handle,) = await self._link.ask(Program.nest_create, builder)
        return Nest(self._link, handle[0], builder)

    async def _table(
        self,
        table: type,
        kind: TableKind,
        name: str | None,
        keys: DTypeLike | None,
        values: DTypeLike | None,
        capacity: int,
    ) -> Any:
        keys, values = _type_or_none(keys), _type_or_none(values)

        def create(program: Program) -> Ref:
            return program.table_create(kind, _or_u64(keys), values, capacity)

        if name is None:
            (handle,) = await self._link.ask(create)
            return table(self._link, handle[0], _or_u64(keys), _or_u64(values))
        return await open_or_create(
            self._link, name, create, table, key_dtype=keys, value_dtype=values
        )


def _type_or_none(dtype: DTypeLike | None) -> Type | None:
    return None if dtype is None else element_type(dtype)


def _or_u64(dtype: Type | None) -> Type:
    return U64 if dtype is None else dtype


def _is_mask(values: Operand) -> bool:
    if isinstance(values, list | tuple):
        return len(values) > 0 and all(isinstance(each, bool | np.bool_) for each in values)
    return getattr(getattr(values, "dtype", None), "kind", None) == "b"


def _typed(values: Operand, dtype: DTypeLike | None) -> tuple[Numbers | Vector[Any], Type, int]:
    wanted = _type_or_none(dtype)
    if isinstance(values, Vector):
        return values, values.dtype if wanted is None else wanted, len(values)
    if isinstance(values, Resident | Ref):
        raise WrongTypeError(f"a {type(values).__name__} is not a column of values")
    column = exact_column(values, wanted)
    return column, column.dtype, len(column)
