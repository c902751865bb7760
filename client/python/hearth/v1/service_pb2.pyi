from hearth.v1 import catalog_pb2 as _catalog_pb2
from hearth.v1 import program_pb2 as _program_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ActivityRequest(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class ActivityResponse(_message.Message):
    __slots__ = ["namespaces"]
    NAMESPACES_FIELD_NUMBER: _ClassVar[int]
    namespaces: _containers.RepeatedCompositeFieldContainer[NamespaceActivity]
    def __init__(self, namespaces: _Optional[_Iterable[_Union[NamespaceActivity, _Mapping]]] = ...) -> None: ...

class CancelRequest(_message.Message):
    __slots__ = ["job", "lease", "sequence"]
    JOB_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    job: int
    lease: int
    sequence: int
    def __init__(self, lease: _Optional[int] = ..., sequence: _Optional[int] = ..., job: _Optional[int] = ...) -> None: ...

class CancelResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class CloseLeaseRequest(_message.Message):
    __slots__ = ["lease"]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    lease: int
    def __init__(self, lease: _Optional[int] = ...) -> None: ...

class CloseLeaseResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class InfoRequest(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class InfoResponse(_message.Message):
    __slots__ = ["backend", "backend_detail", "boot_id", "durability", "instructions", "limits", "memory_bytes", "memory_used_bytes", "quotas", "version"]
    class LimitsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class QuotasEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    BACKEND_DETAIL_FIELD_NUMBER: _ClassVar[int]
    BACKEND_FIELD_NUMBER: _ClassVar[int]
    BOOT_ID_FIELD_NUMBER: _ClassVar[int]
    DURABILITY_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
    MEMORY_USED_BYTES_FIELD_NUMBER: _ClassVar[int]
    QUOTAS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    backend: str
    backend_detail: str
    boot_id: str
    durability: str
    instructions: _containers.RepeatedScalarFieldContainer[str]
    limits: _containers.ScalarMap[str, int]
    memory_bytes: int
    memory_used_bytes: int
    quotas: _containers.ScalarMap[str, int]
    version: str
    def __init__(self, version: _Optional[str] = ..., boot_id: _Optional[str] = ..., backend: _Optional[str] = ..., backend_detail: _Optional[str] = ..., instructions: _Optional[_Iterable[str]] = ..., limits: _Optional[_Mapping[str, int]] = ..., memory_bytes: _Optional[int] = ..., memory_used_bytes: _Optional[int] = ..., durability: _Optional[str] = ..., quotas: _Optional[_Mapping[str, int]] = ...) -> None: ...

class Job(_message.Message):
    __slots__ = ["age_micros", "atomic", "id", "instruction", "instructions", "operation"]
    AGE_MICROS_FIELD_NUMBER: _ClassVar[int]
    ATOMIC_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTION_FIELD_NUMBER: _ClassVar[int]
    OPERATION_FIELD_NUMBER: _ClassVar[int]
    age_micros: int
    atomic: bool
    id: int
    instruction: int
    instructions: int
    operation: str
    def __init__(self, id: _Optional[int] = ..., age_micros: _Optional[int] = ..., instruction: _Optional[int] = ..., operation: _Optional[str] = ..., instructions: _Optional[int] = ..., atomic: bool = ...) -> None: ...

class ListRequest(_message.Message):
    __slots__ = ["after", "page_size", "prefix"]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    after: str
    page_size: int
    prefix: str
    def __init__(self, prefix: _Optional[str] = ..., after: _Optional[str] = ..., page_size: _Optional[int] = ...) -> None: ...

class ListResponse(_message.Message):
    __slots__ = ["more", "names"]
    MORE_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    more: bool
    names: _containers.RepeatedCompositeFieldContainer[_catalog_pb2.NameInfo]
    def __init__(self, names: _Optional[_Iterable[_Union[_catalog_pb2.NameInfo, _Mapping]]] = ..., more: bool = ...) -> None: ...

class LoadRequest(_message.Message):
    __slots__ = ["data", "overwrite"]
    DATA_FIELD_NUMBER: _ClassVar[int]
    OVERWRITE_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    overwrite: bool
    def __init__(self, data: _Optional[bytes] = ..., overwrite: bool = ...) -> None: ...

class LoadResponse(_message.Message):
    __slots__ = ["names"]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    names: int
    def __init__(self, names: _Optional[int] = ...) -> None: ...

class NamespaceActivity(_message.Message):
    __slots__ = ["buffer_bytes", "handles", "instructions", "jobs", "memory_bytes", "name", "programs", "queued_bytes", "rows", "running_nanos"]
    BUFFER_BYTES_FIELD_NUMBER: _ClassVar[int]
    HANDLES_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    JOBS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PROGRAMS_FIELD_NUMBER: _ClassVar[int]
    QUEUED_BYTES_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    RUNNING_NANOS_FIELD_NUMBER: _ClassVar[int]
    buffer_bytes: int
    handles: int
    instructions: int
    jobs: _containers.RepeatedCompositeFieldContainer[Job]
    memory_bytes: int
    name: str
    programs: int
    queued_bytes: int
    rows: int
    running_nanos: int
    def __init__(self, name: _Optional[str] = ..., programs: _Optional[int] = ..., instructions: _Optional[int] = ..., rows: _Optional[int] = ..., running_nanos: _Optional[int] = ..., memory_bytes: _Optional[int] = ..., handles: _Optional[int] = ..., queued_bytes: _Optional[int] = ..., buffer_bytes: _Optional[int] = ..., jobs: _Optional[_Iterable[_Union[Job, _Mapping]]] = ...) -> None: ...

class OpenLeaseRequest(_message.Message):
    __slots__ = ["duration_millis"]
    DURATION_MILLIS_FIELD_NUMBER: _ClassVar[int]
    duration_millis: int
    def __init__(self, duration_millis: _Optional[int] = ...) -> None: ...

class OpenLeaseResponse(_message.Message):
    __slots__ = ["duration_millis", "lease"]
    DURATION_MILLIS_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    duration_millis: int
    lease: int
    def __init__(self, lease: _Optional[int] = ..., duration_millis: _Optional[int] = ...) -> None: ...

class ProgressRequest(_message.Message):
    __slots__ = ["handle", "lease"]
    HANDLE_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    handle: int
    lease: int
    def __init__(self, lease: _Optional[int] = ..., handle: _Optional[int] = ...) -> None: ...

class ProgressResponse(_message.Message):
    __slots__ = ["done", "memory_bytes", "nodes", "total"]
    DONE_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    done: int
    memory_bytes: int
    nodes: int
    total: int
    def __init__(self, done: _Optional[int] = ..., total: _Optional[int] = ..., nodes: _Optional[int] = ..., memory_bytes: _Optional[int] = ...) -> None: ...

class RenewLeaseRequest(_message.Message):
    __slots__ = ["awaited", "lease", "received_through"]
    AWAITED_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    RECEIVED_THROUGH_FIELD_NUMBER: _ClassVar[int]
    awaited: _containers.RepeatedScalarFieldContainer[int]
    lease: int
    received_through: int
    def __init__(self, lease: _Optional[int] = ..., received_through: _Optional[int] = ..., awaited: _Optional[_Iterable[int]] = ...) -> None: ...

class RenewLeaseResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class SaveRequest(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class SaveResponse(_message.Message):
    __slots__ = ["data"]
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...
