from hearth.v1 import column_pb2 as _column_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class KnapsackSolve(_message.Message):
    __slots__ = ["capacity", "profits", "weights"]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    PROFITS_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    capacity: int
    profits: _column_pb2.Column
    weights: _column_pb2.Column
    def __init__(self, profits: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., weights: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., capacity: _Optional[int] = ...) -> None: ...
