from hearth.v1 import column_pb2 as _column_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class QueueAcknowledge(_message.Message):
    __slots__ = ["claim", "keys", "payloads", "queue"]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    PAYLOADS_FIELD_NUMBER: _ClassVar[int]
    QUEUE_FIELD_NUMBER: _ClassVar[int]
    claim: int
    keys: _column_pb2.Column
    payloads: _column_pb2.Column
    queue: _column_pb2.StructureRef
    def __init__(self, queue: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., claim: _Optional[int] = ..., keys: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., payloads: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class QueueCreate(_message.Message):
    __slots__ = ["greatest_first", "key_type", "payload_bytes"]
    GREATEST_FIRST_FIELD_NUMBER: _ClassVar[int]
    KEY_TYPE_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_BYTES_FIELD_NUMBER: _ClassVar[int]
    greatest_first: bool
    key_type: _column_pb2.ElementType
    payload_bytes: int
    def __init__(self, key_type: _Optional[_Union[_column_pb2.ElementType, str]] = ..., greatest_first: bool = ..., payload_bytes: _Optional[int] = ...) -> None: ...

class QueueDeleteMin(_message.Message):
    __slots__ = ["claim_micros", "count", "queue", "until_drained", "up_to", "wait_micros"]
    CLAIM_MICROS_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    QUEUE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_DRAINED_FIELD_NUMBER: _ClassVar[int]
    UP_TO_FIELD_NUMBER: _ClassVar[int]
    WAIT_MICROS_FIELD_NUMBER: _ClassVar[int]
    claim_micros: int
    count: int
    queue: _column_pb2.StructureRef
    until_drained: bool
    up_to: _column_pb2.Column
    wait_micros: int
    def __init__(self, queue: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., count: _Optional[int] = ..., up_to: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., wait_micros: _Optional[int] = ..., until_drained: bool = ..., claim_micros: _Optional[int] = ...) -> None: ...

class QueueDiscard(_message.Message):
    __slots__ = ["after", "queue"]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    QUEUE_FIELD_NUMBER: _ClassVar[int]
    after: _column_pb2.Column
    queue: _column_pb2.StructureRef
    def __init__(self, queue: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., after: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class QueueInsert(_message.Message):
    __slots__ = ["keys", "payloads", "queue"]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    PAYLOADS_FIELD_NUMBER: _ClassVar[int]
    QUEUE_FIELD_NUMBER: _ClassVar[int]
    keys: _column_pb2.Column
    payloads: _column_pb2.Column
    queue: _column_pb2.StructureRef
    def __init__(self, queue: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., keys: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., payloads: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class QueueMerge(_message.Message):
    __slots__ = ["queue", "source"]
    QUEUE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    queue: _column_pb2.StructureRef
    source: _column_pb2.StructureRef
    def __init__(self, queue: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., source: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ...) -> None: ...

class QueuePeek(_message.Message):
    __slots__ = ["count", "queue"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    QUEUE_FIELD_NUMBER: _ClassVar[int]
    count: int
    queue: _column_pb2.StructureRef
    def __init__(self, queue: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., count: _Optional[int] = ...) -> None: ...

class QueueReturn(_message.Message):
    __slots__ = ["claim", "queue"]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    QUEUE_FIELD_NUMBER: _ClassVar[int]
    claim: int
    queue: _column_pb2.StructureRef
    def __init__(self, queue: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., claim: _Optional[int] = ...) -> None: ...

class QueueSize(_message.Message):
    __slots__ = ["queue"]
    QUEUE_FIELD_NUMBER: _ClassVar[int]
    queue: _column_pb2.StructureRef
    def __init__(self, queue: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ...) -> None: ...
