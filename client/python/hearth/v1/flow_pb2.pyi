from hearth.v1 import column_pb2 as _column_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Carry(_message.Message):
    __slots__ = ["to"]
    FROM_FIELD_NUMBER: _ClassVar[int]
    TO_FIELD_NUMBER: _ClassVar[int]
    to: _column_pb2.ResultRef
    def __init__(self, to: _Optional[_Union[_column_pb2.ResultRef, _Mapping]] = ..., **kwargs) -> None: ...

class Guard(_message.Message):
    __slots__ = ["condition"]
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    condition: _column_pb2.Column
    def __init__(self, condition: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class Repeat(_message.Message):
    __slots__ = ["carries", "condition", "first", "most_rounds"]
    CARRIES_FIELD_NUMBER: _ClassVar[int]
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    MOST_ROUNDS_FIELD_NUMBER: _ClassVar[int]
    carries: _containers.RepeatedCompositeFieldContainer[Carry]
    condition: _column_pb2.Column
    first: int
    most_rounds: int
    def __init__(self, first: _Optional[int] = ..., condition: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., most_rounds: _Optional[int] = ..., carries: _Optional[_Iterable[_Union[Carry, _Mapping]]] = ...) -> None: ...
