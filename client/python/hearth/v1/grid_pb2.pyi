from hearth.v1 import column_pb2 as _column_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GridCreate(_message.Message):
    __slots__ = ["height", "terrain", "width"]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    TERRAIN_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    height: int
    terrain: _column_pb2.Column
    width: int
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., terrain: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class GridExplored(_message.Message):
    __slots__ = ["goal", "grid", "start"]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    GRID_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    goal: _column_pb2.Column
    grid: _column_pb2.StructureRef
    start: _column_pb2.Column
    def __init__(self, grid: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., start: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., goal: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class GridRoutes(_message.Message):
    __slots__ = ["goals", "grid", "lengths_only", "starts"]
    GOALS_FIELD_NUMBER: _ClassVar[int]
    GRID_FIELD_NUMBER: _ClassVar[int]
    LENGTHS_ONLY_FIELD_NUMBER: _ClassVar[int]
    STARTS_FIELD_NUMBER: _ClassVar[int]
    goals: _column_pb2.Column
    grid: _column_pb2.StructureRef
    lengths_only: bool
    starts: _column_pb2.Column
    def __init__(self, grid: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., starts: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., goals: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., lengths_only: bool = ...) -> None: ...
