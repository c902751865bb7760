from hearth.v1 import column_pb2 as _column_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ArrayCreate(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class ArrayDelete(_message.Message):
    __slots__ = ["array", "versions"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    versions: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., versions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class ArrayDiff(_message.Message):
    __slots__ = ["after", "array", "before"]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    after: _column_pb2.Column
    array: _column_pb2.StructureRef
    before: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., before: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., after: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class ArrayDuplicate(_message.Message):
    __slots__ = ["array", "versions"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    versions: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., versions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class ArrayEmpty(_message.Message):
    __slots__ = ["array"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ...) -> None: ...

class ArrayFind(_message.Message):
    __slots__ = ["array", "values", "versions"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    values: _column_pb2.Column
    versions: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., versions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class ArrayFirst(_message.Message):
    __slots__ = ["array", "versions"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    versions: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., versions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class ArrayLast(_message.Message):
    __slots__ = ["array", "versions"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    versions: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., versions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class ArrayLookup(_message.Message):
    __slots__ = ["array", "indices", "versions"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    indices: _column_pb2.Column
    versions: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., versions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., indices: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class ArrayNext(_message.Message):
    __slots__ = ["array", "indices", "versions"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    indices: _column_pb2.Column
    versions: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., versions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., indices: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class ArrayPrevious(_message.Message):
    __slots__ = ["array", "indices", "versions"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    indices: _column_pb2.Column
    versions: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., versions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., indices: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class ArrayRange(_message.Message):
    __slots__ = ["array", "first", "last", "limit", "versions"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    first: _column_pb2.Column
    last: _column_pb2.Column
    limit: int
    versions: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., versions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., first: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., last: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., limit: _Optional[int] = ...) -> None: ...

class ArrayRemove(_message.Message):
    __slots__ = ["array", "follows", "indices", "versions"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    FOLLOWS_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    follows: _column_pb2.Column
    indices: _column_pb2.Column
    versions: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., versions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., indices: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., follows: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class ArrayRetain(_message.Message):
    __slots__ = ["array", "versions"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    versions: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., versions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class ArraySize(_message.Message):
    __slots__ = ["array", "versions"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    versions: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., versions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class ArrayUpdate(_message.Message):
    __slots__ = ["array", "follows", "indices", "values", "versions"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    FOLLOWS_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    follows: _column_pb2.Column
    indices: _column_pb2.Column
    values: _column_pb2.Column
    versions: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., versions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., indices: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., follows: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class ArrayWrite(_message.Message):
    __slots__ = ["array", "indices", "present", "values", "version"]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    PRESENT_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    array: _column_pb2.StructureRef
    indices: _column_pb2.Column
    present: _column_pb2.Column
    values: _column_pb2.Column
    version: _column_pb2.Column
    def __init__(self, array: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., version: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., indices: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., present: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...
