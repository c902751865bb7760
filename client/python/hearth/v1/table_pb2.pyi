from hearth.v1 import column_pb2 as _column_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
KEEP_FIRST: Keep
KEEP_LAST: Keep
KEEP_LEAST: Keep
KEEP_UNSPECIFIED: Keep
TABLE_KIND_IDS: TableKind
TABLE_KIND_MAP: TableKind
TABLE_KIND_MULTIMAP: TableKind
TABLE_KIND_UNSPECIFIED: TableKind

class TableCreate(_message.Message):
    __slots__ = ["capacity", "key_type", "kind", "value_type"]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    KEY_TYPE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    VALUE_TYPE_FIELD_NUMBER: _ClassVar[int]
    capacity: int
    key_type: _column_pb2.ElementType
    kind: TableKind
    value_type: _column_pb2.ElementType
    def __init__(self, kind: _Optional[_Union[TableKind, str]] = ..., key_type: _Optional[_Union[_column_pb2.ElementType, str]] = ..., value_type: _Optional[_Union[_column_pb2.ElementType, str]] = ..., capacity: _Optional[int] = ...) -> None: ...

class TableEntries(_message.Message):
    __slots__ = ["table"]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    table: _column_pb2.StructureRef
    def __init__(self, table: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ...) -> None: ...

class TableErase(_message.Message):
    __slots__ = ["keys", "table"]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    keys: _column_pb2.Column
    table: _column_pb2.StructureRef
    def __init__(self, table: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., keys: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class TableFind(_message.Message):
    __slots__ = ["keys", "table"]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    keys: _column_pb2.Column
    table: _column_pb2.StructureRef
    def __init__(self, table: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., keys: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class TableInsert(_message.Message):
    __slots__ = ["keep", "keys", "table", "values"]
    KEEP_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    keep: Keep
    keys: _column_pb2.Column
    table: _column_pb2.StructureRef
    values: _column_pb2.Column
    def __init__(self, table: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., keys: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., keep: _Optional[_Union[Keep, str]] = ...) -> None: ...

class TableSize(_message.Message):
    __slots__ = ["table"]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    table: _column_pb2.StructureRef
    def __init__(self, table: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ...) -> None: ...

class TableKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Keep(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
