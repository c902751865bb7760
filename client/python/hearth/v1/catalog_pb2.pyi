from hearth.v1 import column_pb2 as _column_pb2
from hearth.v1 import table_pb2 as _table_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
STRUCTURE_KIND_ARRAY: StructureKind
STRUCTURE_KIND_BDD: StructureKind
STRUCTURE_KIND_BUFFER: StructureKind
STRUCTURE_KIND_GRAPH: StructureKind
STRUCTURE_KIND_GRID: StructureKind
STRUCTURE_KIND_NEST: StructureKind
STRUCTURE_KIND_QUEUE: StructureKind
STRUCTURE_KIND_SELECTION: StructureKind
STRUCTURE_KIND_TABLE: StructureKind
STRUCTURE_KIND_UNSPECIFIED: StructureKind
STRUCTURE_KIND_VECTOR: StructureKind

class Bind(_message.Message):
    __slots__ = ["if_revision", "member", "name", "overwrite", "structure"]
    IF_REVISION_FIELD_NUMBER: _ClassVar[int]
    MEMBER_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OVERWRITE_FIELD_NUMBER: _ClassVar[int]
    STRUCTURE_FIELD_NUMBER: _ClassVar[int]
    if_revision: int
    member: _column_pb2.Column
    name: str
    overwrite: bool
    structure: _column_pb2.StructureRef
    def __init__(self, name: _Optional[str] = ..., structure: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., member: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., if_revision: _Optional[int] = ..., overwrite: bool = ...) -> None: ...

class Drop(_message.Message):
    __slots__ = ["name"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class NameInfo(_message.Message):
    __slots__ = ["element_type", "greatest_first", "kind", "length", "memory_bytes", "name", "payload_bytes", "revision", "table_kind", "value_type", "width"]
    ELEMENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    GREATEST_FIRST_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_BYTES_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    TABLE_KIND_FIELD_NUMBER: _ClassVar[int]
    VALUE_TYPE_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    element_type: _column_pb2.ElementType
    greatest_first: bool
    kind: StructureKind
    length: int
    memory_bytes: int
    name: str
    payload_bytes: int
    revision: int
    table_kind: _table_pb2.TableKind
    value_type: _column_pb2.ElementType
    width: int
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[_Union[StructureKind, str]] = ..., revision: _Optional[int] = ..., element_type: _Optional[_Union[_column_pb2.ElementType, str]] = ..., memory_bytes: _Optional[int] = ..., length: _Optional[int] = ..., greatest_first: bool = ..., payload_bytes: _Optional[int] = ..., width: _Optional[int] = ..., table_kind: _Optional[_Union[_table_pb2.TableKind, str]] = ..., value_type: _Optional[_Union[_column_pb2.ElementType, str]] = ...) -> None: ...

class Open(_message.Message):
    __slots__ = ["name"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class Release(_message.Message):
    __slots__ = ["handles"]
    HANDLES_FIELD_NUMBER: _ClassVar[int]
    handles: _column_pb2.Column
    def __init__(self, handles: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class StructureKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
