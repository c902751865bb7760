from hearth.v1 import column_pb2 as _column_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SelectionCreate(_message.Message):
    __slots__ = ["key_type", "keys"]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    KEY_TYPE_FIELD_NUMBER: _ClassVar[int]
    key_type: _column_pb2.ElementType
    keys: _column_pb2.Column
    def __init__(self, key_type: _Optional[_Union[_column_pb2.ElementType, str]] = ..., keys: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class SelectionImprove(_message.Message):
    __slots__ = ["ranks", "selection"]
    RANKS_FIELD_NUMBER: _ClassVar[int]
    SELECTION_FIELD_NUMBER: _ClassVar[int]
    ranks: _column_pb2.Column
    selection: _column_pb2.StructureRef
    def __init__(self, selection: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., ranks: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class SelectionIntervals(_message.Message):
    __slots__ = ["cells", "selection"]
    CELLS_FIELD_NUMBER: _ClassVar[int]
    SELECTION_FIELD_NUMBER: _ClassVar[int]
    cells: _column_pb2.Column
    selection: _column_pb2.StructureRef
    def __init__(self, selection: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., cells: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class SelectionQuantiles(_message.Message):
    __slots__ = ["fractions", "selection"]
    FRACTIONS_FIELD_NUMBER: _ClassVar[int]
    SELECTION_FIELD_NUMBER: _ClassVar[int]
    fractions: _column_pb2.Column
    selection: _column_pb2.StructureRef
    def __init__(self, selection: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., fractions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class SelectionRank(_message.Message):
    __slots__ = ["keys", "selection"]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    SELECTION_FIELD_NUMBER: _ClassVar[int]
    keys: _column_pb2.Column
    selection: _column_pb2.StructureRef
    def __init__(self, selection: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., keys: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class SelectionSelect(_message.Message):
    __slots__ = ["ranks", "selection"]
    RANKS_FIELD_NUMBER: _ClassVar[int]
    SELECTION_FIELD_NUMBER: _ClassVar[int]
    ranks: _column_pb2.Column
    selection: _column_pb2.StructureRef
    def __init__(self, selection: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., ranks: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...
