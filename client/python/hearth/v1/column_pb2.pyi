from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
ELEMENT_TYPE_F32: ElementType
ELEMENT_TYPE_F64: ElementType
ELEMENT_TYPE_I32: ElementType
ELEMENT_TYPE_I64: ElementType
ELEMENT_TYPE_U32: ElementType
ELEMENT_TYPE_U64: ElementType
ELEMENT_TYPE_U8: ElementType
ELEMENT_TYPE_UNSPECIFIED: ElementType

class BufferRoom(_message.Message):
    __slots__ = ["buffer", "bytes", "offset_bytes"]
    BUFFER_FIELD_NUMBER: _ClassVar[int]
    BYTES_FIELD_NUMBER: _ClassVar[int]
    OFFSET_BYTES_FIELD_NUMBER: _ClassVar[int]
    buffer: int
    bytes: int
    offset_bytes: int
    def __init__(self, buffer: _Optional[int] = ..., offset_bytes: _Optional[int] = ..., bytes: _Optional[int] = ...) -> None: ...

class BufferSlice(_message.Message):
    __slots__ = ["buffer", "length", "offset_bytes", "type"]
    BUFFER_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    OFFSET_BYTES_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    buffer: int
    length: int
    offset_bytes: int
    type: ElementType
    def __init__(self, buffer: _Optional[int] = ..., offset_bytes: _Optional[int] = ..., type: _Optional[_Union[ElementType, str]] = ..., length: _Optional[int] = ...) -> None: ...

class Column(_message.Message):
    __slots__ = ["buffer", "double_list", "packed", "repeat", "result", "signed_list", "text_list", "unsigned_list", "vector"]
    BUFFER_FIELD_NUMBER: _ClassVar[int]
    DOUBLE_LIST_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    REPEAT_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    SIGNED_LIST_FIELD_NUMBER: _ClassVar[int]
    TEXT_LIST_FIELD_NUMBER: _ClassVar[int]
    UNSIGNED_LIST_FIELD_NUMBER: _ClassVar[int]
    VECTOR_FIELD_NUMBER: _ClassVar[int]
    buffer: BufferSlice
    double_list: DoubleList
    packed: PackedColumn
    repeat: bool
    result: ResultRef
    signed_list: SignedList
    text_list: TextList
    unsigned_list: UnsignedList
    vector: VectorSlice
    def __init__(self, unsigned_list: _Optional[_Union[UnsignedList, _Mapping]] = ..., signed_list: _Optional[_Union[SignedList, _Mapping]] = ..., double_list: _Optional[_Union[DoubleList, _Mapping]] = ..., text_list: _Optional[_Union[TextList, _Mapping]] = ..., packed: _Optional[_Union[PackedColumn, _Mapping]] = ..., vector: _Optional[_Union[VectorSlice, _Mapping]] = ..., result: _Optional[_Union[ResultRef, _Mapping]] = ..., buffer: _Optional[_Union[BufferSlice, _Mapping]] = ..., repeat: bool = ...) -> None: ...

class DoubleList(_message.Message):
    __slots__ = ["values"]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, values: _Optional[_Iterable[float]] = ...) -> None: ...

class PackedColumn(_message.Message):
    __slots__ = ["data", "type"]
    DATA_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    type: ElementType
    def __init__(self, type: _Optional[_Union[ElementType, str]] = ..., data: _Optional[bytes] = ...) -> None: ...

class ResultRef(_message.Message):
    __slots__ = ["column", "instruction"]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTION_FIELD_NUMBER: _ClassVar[int]
    column: int
    instruction: int
    def __init__(self, instruction: _Optional[int] = ..., column: _Optional[int] = ...) -> None: ...

class SignedList(_message.Message):
    __slots__ = ["values"]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, values: _Optional[_Iterable[int]] = ...) -> None: ...

class StructureRef(_message.Message):
    __slots__ = ["handle", "name", "result"]
    HANDLE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    handle: int
    name: str
    result: ResultRef
    def __init__(self, handle: _Optional[int] = ..., name: _Optional[str] = ..., result: _Optional[_Union[ResultRef, _Mapping]] = ...) -> None: ...

class TextList(_message.Message):
    __slots__ = ["values"]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, values: _Optional[_Iterable[str]] = ...) -> None: ...

class UnsignedList(_message.Message):
    __slots__ = ["values"]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, values: _Optional[_Iterable[int]] = ...) -> None: ...

class VectorSlice(_message.Message):
    __slots__ = ["length", "offset", "vector"]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    VECTOR_FIELD_NUMBER: _ClassVar[int]
    length: int
    offset: int
    vector: StructureRef
    def __init__(self, vector: _Optional[_Union[StructureRef, _Mapping]] = ..., offset: _Optional[int] = ..., length: _Optional[int] = ...) -> None: ...

class ElementType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
