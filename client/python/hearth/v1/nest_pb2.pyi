from hearth.v1 import column_pb2 as _column_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
NEST_OPERATION_ADD: NestOperation
NEST_OPERATION_AND: NestOperation
NEST_OPERATION_CONSTANT: NestOperation
NEST_OPERATION_CONVERT: NestOperation
NEST_OPERATION_DIVIDE: NestOperation
NEST_OPERATION_END: NestOperation
NEST_OPERATION_EQUAL: NestOperation
NEST_OPERATION_GET: NestOperation
NEST_OPERATION_LESS: NestOperation
NEST_OPERATION_LESS_OR_EQUAL: NestOperation
NEST_OPERATION_LOAD: NestOperation
NEST_OPERATION_LOOP: NestOperation
NEST_OPERATION_MAX: NestOperation
NEST_OPERATION_MIN: NestOperation
NEST_OPERATION_MULTIPLY: NestOperation
NEST_OPERATION_MULTIPLY_HIGH: NestOperation
NEST_OPERATION_NOT_EQUAL: NestOperation
NEST_OPERATION_OR: NestOperation
NEST_OPERATION_PARAMETER: NestOperation
NEST_OPERATION_REINTERPRET: NestOperation
NEST_OPERATION_REMAINDER: NestOperation
NEST_OPERATION_REQUIRE: NestOperation
NEST_OPERATION_RESULT: NestOperation
NEST_OPERATION_SELECT: NestOperation
NEST_OPERATION_SET: NestOperation
NEST_OPERATION_SHIFT_LEFT: NestOperation
NEST_OPERATION_SHIFT_RIGHT: NestOperation
NEST_OPERATION_SQUARE_ROOT: NestOperation
NEST_OPERATION_STORE: NestOperation
NEST_OPERATION_SUBTRACT: NestOperation
NEST_OPERATION_UNSPECIFIED: NestOperation
NEST_OPERATION_XOR: NestOperation
NEST_TYPE_F32: NestType
NEST_TYPE_F64: NestType
NEST_TYPE_I16: NestType
NEST_TYPE_I32: NestType
NEST_TYPE_I64: NestType
NEST_TYPE_I8: NestType
NEST_TYPE_U16: NestType
NEST_TYPE_U32: NestType
NEST_TYPE_U64: NestType
NEST_TYPE_U8: NestType
NEST_TYPE_UNSPECIFIED: NestType
NEST_WAY_DECLINED: NestWay
NEST_WAY_PARALLEL: NestWay
NEST_WAY_SEQUENTIAL: NestWay
NEST_WAY_UNSPECIFIED: NestWay

class NestArray(_message.Message):
    __slots__ = ["bytes", "first_offset", "memory", "start_bytes"]
    BYTES_FIELD_NUMBER: _ClassVar[int]
    FIRST_OFFSET_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    START_BYTES_FIELD_NUMBER: _ClassVar[int]
    bytes: int
    first_offset: int
    memory: int
    start_bytes: int
    def __init__(self, memory: _Optional[int] = ..., start_bytes: _Optional[int] = ..., bytes: _Optional[int] = ..., first_offset: _Optional[int] = ...) -> None: ...

class NestCall(_message.Message):
    __slots__ = ["arrays", "budget_nanos", "check_only", "memories", "nest", "parameters"]
    ARRAYS_FIELD_NUMBER: _ClassVar[int]
    BUDGET_NANOS_FIELD_NUMBER: _ClassVar[int]
    CHECK_ONLY_FIELD_NUMBER: _ClassVar[int]
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    NEST_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    arrays: _containers.RepeatedCompositeFieldContainer[NestArray]
    budget_nanos: int
    check_only: bool
    memories: _containers.RepeatedCompositeFieldContainer[NestMemory]
    nest: _column_pb2.StructureRef
    parameters: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, nest: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., parameters: _Optional[_Iterable[int]] = ..., memories: _Optional[_Iterable[_Union[NestMemory, _Mapping]]] = ..., arrays: _Optional[_Iterable[_Union[NestArray, _Mapping]]] = ..., budget_nanos: _Optional[int] = ..., check_only: bool = ...) -> None: ...

class NestCreate(_message.Message):
    __slots__ = ["steps"]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    steps: _containers.RepeatedCompositeFieldContainer[NestStep]
    def __init__(self, steps: _Optional[_Iterable[_Union[NestStep, _Mapping]]] = ...) -> None: ...

class NestMemory(_message.Message):
    __slots__ = ["values", "writable", "zeros"]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    WRITABLE_FIELD_NUMBER: _ClassVar[int]
    ZEROS_FIELD_NUMBER: _ClassVar[int]
    values: _column_pb2.Column
    writable: bool
    zeros: int
    def __init__(self, values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., zeros: _Optional[int] = ..., writable: bool = ...) -> None: ...

class NestPart(_message.Message):
    __slots__ = ["parallel_loops", "statements"]
    PARALLEL_LOOPS_FIELD_NUMBER: _ClassVar[int]
    STATEMENTS_FIELD_NUMBER: _ClassVar[int]
    parallel_loops: _containers.RepeatedScalarFieldContainer[int]
    statements: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, statements: _Optional[_Iterable[int]] = ..., parallel_loops: _Optional[_Iterable[int]] = ...) -> None: ...

class NestStep(_message.Message):
    __slots__ = ["a", "b", "c", "number", "operation", "type", "when"]
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    C_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    OPERATION_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    WHEN_FIELD_NUMBER: _ClassVar[int]
    a: int
    b: int
    c: int
    number: int
    operation: NestOperation
    type: NestType
    when: int
    def __init__(self, operation: _Optional[_Union[NestOperation, str]] = ..., type: _Optional[_Union[NestType, str]] = ..., a: _Optional[int] = ..., b: _Optional[int] = ..., c: _Optional[int] = ..., number: _Optional[int] = ..., when: _Optional[int] = ...) -> None: ...

class NestVerdict(_message.Message):
    __slots__ = ["estimated_nanos", "parts", "reason", "way"]
    ESTIMATED_NANOS_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    WAY_FIELD_NUMBER: _ClassVar[int]
    estimated_nanos: int
    parts: _containers.RepeatedCompositeFieldContainer[NestPart]
    reason: str
    way: NestWay
    def __init__(self, way: _Optional[_Union[NestWay, str]] = ..., reason: _Optional[str] = ..., estimated_nanos: _Optional[int] = ..., parts: _Optional[_Iterable[_Union[NestPart, _Mapping]]] = ...) -> None: ...

class NestType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class NestOperation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class NestWay(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
