"""Gets the reply to one numbered program, and sends it again for as long as that is safe."""

from __future__ import annotations

import contextlib
import time
from typing import TYPE_CHECKING

from hearth import _errors
from hearth._connection.channel import MOST_MESSAGE_BYTES
from hearth._connection.lease import Lease
from hearth._connection.placement import Placement
from hearth._connection.reply import Reply
from hearth._connection.retry import Retry
from hearth._connection.ring import SLOT_BYTES
from hearth._connection.waiter import Waiter
from hearth._deadline import time_left
from hearth._program.draft import Draft
from hearth.v1 import program_pb2, service_pb2

if TYPE_CHECKING:
    from hearth._connection.session import Session

# How long the daemon gets to say how a stopped program ended. An instruction that has committed
# must finish, so less would turn more successes into unknown outcomes.
_STOP_SECONDS = 3
_REFUSALS = {"UNAVAILABLE", "OVERLOADED", "UNAUTHENTICATED", "PERMISSION_DENIED"}


def left_no_effect(program: Draft, reply: Reply) -> bool:
    if reply.failure is None or reply.results:
        return False
    # The first instruction may have failed in a later round than its first.
    return not (reply.failure.HasField("instruction") and program._instructions[0].in_loop)


async def exchange(session: Session, waiter: Waiter, placement: Placement) -> Reply:
    program, lease = placement.program, placement.lease
    # One that only reads can run twice, so the daemon need not keep its reply. But two runs must
    # not write to one room.
    sequence = lease.next_sequence() if program._has_effects or placement.room else 0
    interrupted = False
    retry: Retry | None = None
    try:
        while True:
            try:
                reply = Reply(await _send(session, waiter, placement, sequence))
            except _errors.UnavailableError as error:
                interrupted |= error._may_have_arrived
                retry = retry or Retry(session, waiter)
                if await retry.again():
                    continue
                raise
            if reply.reason == "UNAVAILABLE" and left_no_effect(program, reply):
                retry = retry or Retry(session, waiter)
                if await retry.again():
                    continue
            if interrupted and reply.failure is not None:
                # This attempt may have been refused while an earlier one still runs.
                placement.spoil()
                if program._has_effects and _is_refusal(reply, session, lease):
                    raise _errors.error_for(reply.reason, reply.failure.message)
            reply.was_interrupted = interrupted
            return reply
    except _errors.Error as error:
        placement.spoil()
        if interrupted and program._has_effects:
            message = f"{error}; the request may or may not have taken effect"
            raise _errors.OutcomeUnknownError(message) from None
        raise
    except GeneratorExit:
        placement.spoil()
        raise
    except BaseException:
        # Ctrl-C, or a cancelled task. The end of the call stops the program too, but only some time
        # later, and a delete that still waited could take what the caller inserts next.
        placement.spoil()
        if sequence != 0:
            request = service_pb2.CancelRequest(lease=lease.id, sequence=sequence)
            with contextlib.suppress(_errors.Error):
                await session.channel.call(
                    waiter, "Cancel", request.SerializeToString(), _STOP_SECONDS
                )
        raise
    finally:
        if sequence != 0:
            lease.settle(sequence)


async def _send(session: Session, waiter: Waiter, placement: Placement, sequence: int) -> bytes:
    session.check_usable()
    seconds = time_left()
    header = program_pb2.Program(
        sequence=sequence,
        timeout_micros=int(seconds * 1e6) + 1 if seconds < 1e9 else 0,
        atomic=placement.program._atomic,
        **placement.lease.acknowledgement(),
    )
    request = b"".join([header.SerializeToString(), *placement.pieces])
    if len(request) > MOST_MESSAGE_BYTES:
        raise _errors.LimitExceededError(
            f"the program has {len(request)} bytes, and the limit on a message is 256 MiB"
        )
    seconds += _STOP_SECONDS
    # An event loop cannot wait on the ring.
    ring = placement.lease.ring
    if ring is not None and waiter.blocking and len(request) <= SLOT_BYTES:
        reply = ring.ask(request, time.monotonic() + seconds)
        if reply is not None:
            return reply
    return await session.channel.call(waiter, "Execute", request, seconds)


def _is_refusal(reply: Reply, session: Session, lease: Lease) -> bool:
    """Whether it says nothing of what an earlier attempt did."""
    if reply.failure is None or reply.results:
        return False
    # A daemon that has restarted gives the results of whatever it has kept of a program, for as
    # long as the lease would have lasted. One whose lease has ended forgets them.
    if reply.reason == "LEASE_LOST":
        return session.closed or not lease.cannot_have_expired()
    return reply.reason in _REFUSALS and not reply.failure.HasField("instruction")
