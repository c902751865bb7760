from hearth.v1 import column_pb2 as _column_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GraphCreate(_message.Message):
    __slots__ = ["heads", "tails", "vertices", "weights"]
    HEADS_FIELD_NUMBER: _ClassVar[int]
    TAILS_FIELD_NUMBER: _ClassVar[int]
    VERTICES_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    heads: _column_pb2.Column
    tails: _column_pb2.Column
    vertices: int
    weights: _column_pb2.Column
    def __init__(self, vertices: _Optional[int] = ..., tails: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., heads: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., weights: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class GraphDistances(_message.Message):
    __slots__ = ["graph", "source"]
    GRAPH_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    graph: _column_pb2.StructureRef
    source: _column_pb2.Column
    def __init__(self, graph: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., source: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class GraphPaths(_message.Message):
    __slots__ = ["graph", "sources", "targets"]
    GRAPH_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    graph: _column_pb2.StructureRef
    sources: _column_pb2.Column
    targets: _column_pb2.Column
    def __init__(self, graph: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., sources: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., targets: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class GraphSummary(_message.Message):
    __slots__ = ["graph", "source"]
    GRAPH_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    graph: _column_pb2.StructureRef
    source: _column_pb2.Column
    def __init__(self, graph: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., source: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...
