from hearth.v1 import column_pb2 as _column_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
FOLD_AND: Fold
FOLD_MAX: Fold
FOLD_MIN: Fold
FOLD_OR: Fold
FOLD_PRODUCT: Fold
FOLD_SUM: Fold
FOLD_UNSPECIFIED: Fold
FORMULA_ABSOLUTE: Formula
FORMULA_ADD: Formula
FORMULA_AND: Formula
FORMULA_DIVIDE: Formula
FORMULA_EQUAL: Formula
FORMULA_GREATER: Formula
FORMULA_GREATER_OR_EQUAL: Formula
FORMULA_LESS: Formula
FORMULA_LESS_OR_EQUAL: Formula
FORMULA_MAX: Formula
FORMULA_MIN: Formula
FORMULA_MULTIPLY: Formula
FORMULA_NEGATE: Formula
FORMULA_NOT_EQUAL: Formula
FORMULA_OR: Formula
FORMULA_REMAINDER: Formula
FORMULA_SHIFT_LEFT: Formula
FORMULA_SHIFT_RIGHT: Formula
FORMULA_SQUARE_ROOT: Formula
FORMULA_SUBTRACT: Formula
FORMULA_UNSPECIFIED: Formula
FORMULA_XOR: Formula

class Segments(_message.Message):
    __slots__ = ["heads", "offsets", "row_length"]
    HEADS_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    ROW_LENGTH_FIELD_NUMBER: _ClassVar[int]
    heads: _column_pb2.Column
    offsets: _column_pb2.Column
    row_length: int
    def __init__(self, heads: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., offsets: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., row_length: _Optional[int] = ...) -> None: ...

class VectorCast(_message.Message):
    __slots__ = ["type", "values"]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    type: _column_pb2.ElementType
    values: _column_pb2.Column
    def __init__(self, values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., type: _Optional[_Union[_column_pb2.ElementType, str]] = ...) -> None: ...

class VectorChoose(_message.Message):
    __slots__ = ["flags", "if_false", "if_true"]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    IF_FALSE_FIELD_NUMBER: _ClassVar[int]
    IF_TRUE_FIELD_NUMBER: _ClassVar[int]
    flags: _column_pb2.Column
    if_false: _column_pb2.Column
    if_true: _column_pb2.Column
    def __init__(self, flags: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., if_true: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., if_false: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class VectorCompact(_message.Message):
    __slots__ = ["flags", "values"]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    flags: _column_pb2.Column
    values: _column_pb2.Column
    def __init__(self, values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., flags: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class VectorCompute(_message.Message):
    __slots__ = ["a", "b", "formula"]
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    FORMULA_FIELD_NUMBER: _ClassVar[int]
    a: _column_pb2.Column
    b: _column_pb2.Column
    formula: Formula
    def __init__(self, formula: _Optional[_Union[Formula, str]] = ..., a: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., b: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class VectorCreate(_message.Message):
    __slots__ = ["length", "type", "values"]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    length: int
    type: _column_pb2.ElementType
    values: _column_pb2.Column
    def __init__(self, type: _Optional[_Union[_column_pb2.ElementType, str]] = ..., length: _Optional[int] = ..., values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class VectorExpand(_message.Message):
    __slots__ = ["counts", "values"]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    counts: _column_pb2.Column
    values: _column_pb2.Column
    def __init__(self, values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., counts: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class VectorFill(_message.Message):
    __slots__ = ["length", "type", "value"]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    length: _column_pb2.Column
    type: _column_pb2.ElementType
    value: _column_pb2.Column
    def __init__(self, length: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., value: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., type: _Optional[_Union[_column_pb2.ElementType, str]] = ...) -> None: ...

class VectorGather(_message.Message):
    __slots__ = ["indices", "source"]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    indices: _column_pb2.Column
    source: _column_pb2.Column
    def __init__(self, source: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., indices: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class VectorIota(_message.Message):
    __slots__ = ["length", "start", "step", "type"]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    length: _column_pb2.Column
    start: _column_pb2.Column
    step: _column_pb2.Column
    type: _column_pb2.ElementType
    def __init__(self, length: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., start: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., step: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., type: _Optional[_Union[_column_pb2.ElementType, str]] = ...) -> None: ...

class VectorLength(_message.Message):
    __slots__ = ["values"]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _column_pb2.Column
    def __init__(self, values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class VectorMerge(_message.Message):
    __slots__ = ["a_keys", "a_values", "b_keys", "b_values", "descending"]
    A_KEYS_FIELD_NUMBER: _ClassVar[int]
    A_VALUES_FIELD_NUMBER: _ClassVar[int]
    B_KEYS_FIELD_NUMBER: _ClassVar[int]
    B_VALUES_FIELD_NUMBER: _ClassVar[int]
    DESCENDING_FIELD_NUMBER: _ClassVar[int]
    a_keys: _column_pb2.Column
    a_values: _column_pb2.Column
    b_keys: _column_pb2.Column
    b_values: _column_pb2.Column
    descending: bool
    def __init__(self, a_keys: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., b_keys: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., a_values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., b_values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., descending: bool = ...) -> None: ...

class VectorPart(_message.Message):
    __slots__ = ["length", "offset", "values"]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    length: _column_pb2.Column
    offset: _column_pb2.Column
    values: _column_pb2.Column
    def __init__(self, values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., offset: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., length: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class VectorRandom(_message.Message):
    __slots__ = ["first_block", "length", "seed", "stream", "type"]
    FIRST_BLOCK_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    first_block: _column_pb2.Column
    length: _column_pb2.Column
    seed: int
    stream: _column_pb2.Column
    type: _column_pb2.ElementType
    def __init__(self, length: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., type: _Optional[_Union[_column_pb2.ElementType, str]] = ..., seed: _Optional[int] = ..., stream: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., first_block: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class VectorRead(_message.Message):
    __slots__ = ["slice"]
    SLICE_FIELD_NUMBER: _ClassVar[int]
    slice: _column_pb2.VectorSlice
    def __init__(self, slice: _Optional[_Union[_column_pb2.VectorSlice, _Mapping]] = ...) -> None: ...

class VectorReduce(_message.Message):
    __slots__ = ["fold", "segments", "values"]
    FOLD_FIELD_NUMBER: _ClassVar[int]
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    fold: Fold
    segments: Segments
    values: _column_pb2.Column
    def __init__(self, values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., fold: _Optional[_Union[Fold, str]] = ..., segments: _Optional[_Union[Segments, _Mapping]] = ...) -> None: ...

class VectorScan(_message.Message):
    __slots__ = ["backward", "exclusive", "fold", "segments", "values"]
    BACKWARD_FIELD_NUMBER: _ClassVar[int]
    EXCLUSIVE_FIELD_NUMBER: _ClassVar[int]
    FOLD_FIELD_NUMBER: _ClassVar[int]
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    backward: bool
    exclusive: bool
    fold: Fold
    segments: Segments
    values: _column_pb2.Column
    def __init__(self, values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., fold: _Optional[_Union[Fold, str]] = ..., segments: _Optional[_Union[Segments, _Mapping]] = ..., exclusive: bool = ..., backward: bool = ...) -> None: ...

class VectorScatter(_message.Message):
    __slots__ = ["base", "indices", "values"]
    BASE_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    base: _column_pb2.Column
    indices: _column_pb2.Column
    values: _column_pb2.Column
    def __init__(self, base: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., indices: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class VectorSearch(_message.Message):
    __slots__ = ["after_equal", "descending", "keys", "sorted"]
    AFTER_EQUAL_FIELD_NUMBER: _ClassVar[int]
    DESCENDING_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    SORTED_FIELD_NUMBER: _ClassVar[int]
    after_equal: bool
    descending: bool
    keys: _column_pb2.Column
    sorted: _column_pb2.Column
    def __init__(self, sorted: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., keys: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., descending: bool = ..., after_equal: bool = ...) -> None: ...

class VectorSort(_message.Message):
    __slots__ = ["descending", "keys", "values"]
    DESCENDING_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    descending: bool
    keys: _column_pb2.Column
    values: _column_pb2.Column
    def __init__(self, keys: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., descending: bool = ...) -> None: ...

class VectorSplit(_message.Message):
    __slots__ = ["values", "way_count", "ways"]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    WAYS_FIELD_NUMBER: _ClassVar[int]
    WAY_COUNT_FIELD_NUMBER: _ClassVar[int]
    values: _column_pb2.Column
    way_count: int
    ways: _column_pb2.Column
    def __init__(self, values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., ways: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., way_count: _Optional[int] = ...) -> None: ...

class VectorSpmv(_message.Message):
    __slots__ = ["columns", "offsets", "values", "x"]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    columns: _column_pb2.Column
    offsets: _column_pb2.Column
    values: _column_pb2.Column
    x: _column_pb2.Column
    def __init__(self, offsets: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., columns: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., x: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class VectorSummedArea(_message.Message):
    __slots__ = ["row_length", "values"]
    ROW_LENGTH_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    row_length: int
    values: _column_pb2.Column
    def __init__(self, values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., row_length: _Optional[int] = ...) -> None: ...

class VectorTridiagonal(_message.Message):
    __slots__ = ["diagonal", "lower", "right", "size", "upper"]
    DIAGONAL_FIELD_NUMBER: _ClassVar[int]
    LOWER_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    UPPER_FIELD_NUMBER: _ClassVar[int]
    diagonal: _column_pb2.Column
    lower: _column_pb2.Column
    right: _column_pb2.Column
    size: int
    upper: _column_pb2.Column
    def __init__(self, lower: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., diagonal: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., upper: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., right: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., size: _Optional[int] = ...) -> None: ...

class VectorWrite(_message.Message):
    __slots__ = ["offset", "values", "vector"]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    VECTOR_FIELD_NUMBER: _ClassVar[int]
    offset: _column_pb2.Column
    values: _column_pb2.Column
    vector: _column_pb2.StructureRef
    def __init__(self, vector: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., offset: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class Formula(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Fold(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
