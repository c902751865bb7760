"""Just enough of protobuf's encoding to keep long columns out of its messages, which copy them.

Going out, a column is appended to its instruction as a field of its own, which a parser merges
with the rest. Coming in, the columns are lifted out before the reply is parsed.
"""

from collections.abc import Sequence
from typing import TypeAlias

Piece: TypeAlias = bytes | memoryview

_LENGTH_DELIMITED = 2
_FIXED_BYTES = {1: 8, 5: 4}
_ONE_BYTE = [bytes([number]) for number in range(128)]
# Copying less costs no more than stepping round it.
LEAST_LIFTED_BYTES = 32 << 10


def varint(number: int) -> bytes:
    if number < 128:
        return _ONE_BYTE[number]
    encoded = bytearray()
    while number >= 128:
        encoded.append(number & 127 | 128)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def tag(field: int) -> bytes:
    """Of a field that holds a message or bytes."""
    return varint(field << 3 | _LENGTH_DELIMITED)


def nest(tags: Sequence[bytes], start: bytes, bytes_to_follow: int = 0) -> bytes:
    """The start of a value, as a field of messages that lie within one another."""
    for field in reversed(tags):
        start = field + varint(len(start) + bytes_to_follow) + start
    return start


def _read_varint(data: memoryview, at: int) -> tuple[int, int]:
    number = shift = 0
    while True:
        byte = data[at]
        at += 1
        number |= (byte & 127) << shift
        if byte < 128:
            return number, at
        shift += 7


def lift(
    message: memoryview,
    path: Sequence[int],
    lifted: dict[tuple[int, ...], memoryview],
    place: tuple[int, ...] = (),
) -> bytes:
    """The message without the long values at the end of a path of field numbers.

    Those go into `lifted`, under their place among the repeats of each field on the path.
    """
    pieces: list[Piece] = []
    at = kept_from = repeats = 0
    while at < len(message):
        start = at
        key, at = _read_varint(message, at)
        if key & 7 in _FIXED_BYTES:
            at += _FIXED_BYTES[key & 7]
            continue
        length, at = _read_varint(message, at)
        if key & 7 != _LENGTH_DELIMITED:
            continue
        at += length
        if key >> 3 != path[0]:
            continue
        if length >= LEAST_LIFTED_BYTES:
            value = message[at - length : at]
            pieces.append(message[kept_from:start])
            kept_from = at
            if len(path) == 1:
                lifted[place] = value
            else:
                rest = lift(value, path[1:], lifted, (*place, repeats))
                pieces.append(nest([varint(key)], rest))
        repeats += 1
    return b"".join([*pieces, message[kept_from:]])
