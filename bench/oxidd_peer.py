"""Runs a plan with OxiDD, as a peer of `hearth_bench bdd`. peer.h describes the dialogue."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

from oxidd.bcdd import (  # type: ignore[import-not-found, unused-ignore]
    BCDDFunction,
    BCDDManager,
)

Operator = Callable[[BCDDFunction, BCDDFunction], BCDDFunction]
Step = tuple[Operator, int, int, int]

# In the order of Plan::Operator.
OPERATORS: list[Operator] = [
    BCDDFunction.__and__,
    BCDDFunction.__or__,
    BCDDFunction.__xor__,
    BCDDFunction.imp,
]
NODES_PER_CACHE_ENTRY = 8
# OxiDD's store of nodes cannot grow, and the part that is not used costs nothing.
STORE_HEADROOM = 4
LEAST_STORE_NODES = 1 << 26
NODE_BYTES = 16


@dataclass
class Plan:
    table_nodes: int
    threads: int
    variable_count: int
    slot_count: int
    outputs: list[int]
    steps: list[Step]


def read_plan(descriptor: int) -> Plan:
    with open(descriptor, encoding="ascii") as file:
        sizes, outputs, *rows = ([int(word) for word in line.split()] for line in file)
    table_nodes, threads, variable_count, slot_count = sizes
    steps = [(OPERATORS[op], f, g, result) for op, f, g, result in rows]
    return Plan(table_nodes, threads, variable_count, slot_count, outputs, steps)


def new_manager(plan: Plan) -> BCDDManager:
    # Leaves malloc with pages that are in place, for the start of the store.
    bytearray(plan.table_nodes * NODE_BYTES)
    manager = BCDDManager(
        max(plan.table_nodes * STORE_HEADROOM, LEAST_STORE_NODES),
        plan.table_nodes // NODES_PER_CACHE_ENTRY,
        plan.threads,
    )
    manager.add_vars(plan.variable_count)
    return manager


def first_slots(plan: Plan, manager: BCDDManager) -> list[BCDDFunction]:
    slots = [manager.false(), manager.true()]
    for variable in range(plan.variable_count):
        slots += [manager.var(variable), manager.not_var(variable)]
    return slots + [manager.false()] * (plan.slot_count - len(slots))


def time_steps(steps: list[Step], slots: list[BCDDFunction]) -> float:
    start = time.perf_counter()
    for operator, f, g, result in steps:
        slots[result] = operator(slots[f], slots[g])
    return time.perf_counter() - start


def time_interpreter(plan: Plan, manager: BCDDManager) -> float:
    """Times the same loop over calls that enter the library and do no work."""
    idle: Operator = BCDDFunction.__eq__  # type: ignore[assignment, unused-ignore]
    same = manager.false()
    steps = [(idle, 0, 0, 1) for _ in plan.steps]
    return time_steps(steps, [same, same])


def repetition(plan: Plan) -> bool:
    """Returns whether another is wanted."""
    manager = new_manager(plan)
    slots = first_slots(plan, manager)
    print("start", flush=True)
    print("seconds", time_steps(plan.steps, slots), flush=True)
    if input() == "again":
        return True
    outputs = [slots[output] for output in plan.outputs]
    slots.clear()
    manager.gc()
    print("nodes", manager.num_inner_nodes())
    print("models", sum(output.sat_count(plan.variable_count) for output in outputs))
    print("interpreter_seconds", time_interpreter(plan, manager))
    print("end", flush=True)
    return False


def main() -> None:
    plan = read_plan(int(sys.argv[1]))
    while repetition(plan):
        pass


if __name__ == "__main__":
    main()
