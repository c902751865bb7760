from hearth.v1 import array_pb2 as _array_pb2
from hearth.v1 import bdd_pb2 as _bdd_pb2
from hearth.v1 import catalog_pb2 as _catalog_pb2
from hearth.v1 import column_pb2 as _column_pb2
from hearth.v1 import flow_pb2 as _flow_pb2
from hearth.v1 import graph_pb2 as _graph_pb2
from hearth.v1 import grid_pb2 as _grid_pb2
from hearth.v1 import knapsack_pb2 as _knapsack_pb2
from hearth.v1 import nest_pb2 as _nest_pb2
from hearth.v1 import queue_pb2 as _queue_pb2
from hearth.v1 import selection_pb2 as _selection_pb2
from hearth.v1 import table_pb2 as _table_pb2
from hearth.v1 import vector_pb2 as _vector_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DELIVERY_DISCARD: Delivery
DELIVERY_PACKED: Delivery
DELIVERY_RESIDENT: Delivery
DELIVERY_UNSPECIFIED: Delivery
DESCRIPTOR: _descriptor.FileDescriptor
REASON_CANCELLED: Reason
REASON_CLAIM_LOST: Reason
REASON_DEADLINE_EXCEEDED: Reason
REASON_INVALID_ARGUMENT: Reason
REASON_LEASE_LOST: Reason
REASON_LIMIT_EXCEEDED: Reason
REASON_NAME_CONFLICT: Reason
REASON_NAME_NOT_FOUND: Reason
REASON_ORDER_CHANGED: Reason
REASON_OUTCOME_UNKNOWN: Reason
REASON_OUT_OF_MEMORY: Reason
REASON_OUT_OF_RANGE: Reason
REASON_OVERLOADED: Reason
REASON_PERMISSION_DENIED: Reason
REASON_STALE_HANDLE: Reason
REASON_STORAGE_FULL: Reason
REASON_UNAUTHENTICATED: Reason
REASON_UNAVAILABLE: Reason
REASON_UNEQUAL_LENGTHS: Reason
REASON_UNSPECIFIED: Reason
REASON_UNSUPPORTED: Reason
REASON_WRONG_TYPE: Reason

class Failure(_message.Message):
    __slots__ = ["code", "instruction", "message", "reason"]
    CODE_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTION_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    code: int
    instruction: int
    message: str
    reason: Reason
    def __init__(self, reason: _Optional[_Union[Reason, str]] = ..., instruction: _Optional[int] = ..., message: _Optional[str] = ..., code: _Optional[int] = ...) -> None: ...

class Instruction(_message.Message):
    __slots__ = ["array_create", "array_delete", "array_diff", "array_duplicate", "array_empty", "array_find", "array_first", "array_last", "array_lookup", "array_next", "array_previous", "array_range", "array_remove", "array_retain", "array_size", "array_update", "array_write", "bdd_add_variables", "bdd_and_exists", "bdd_apply", "bdd_auto_sift", "bdd_build", "bdd_cofactor", "bdd_collect", "bdd_compose", "bdd_constants", "bdd_create", "bdd_cubes", "bdd_equal", "bdd_evaluate", "bdd_exists", "bdd_export", "bdd_forall", "bdd_group", "bdd_implies", "bdd_ite", "bdd_model_count", "bdd_names", "bdd_node_count", "bdd_not", "bdd_order", "bdd_pick", "bdd_release", "bdd_rename", "bdd_sample", "bdd_set_names", "bdd_set_order", "bdd_sift", "bdd_support", "bdd_top", "bdd_variables", "bdd_weighted_count", "bind", "delivery", "drop", "graph_create", "graph_distances", "graph_paths", "graph_summary", "grid_create", "grid_explored", "grid_routes", "guard", "into", "knapsack_solve", "nest_call", "nest_create", "open", "queue_acknowledge", "queue_create", "queue_delete_min", "queue_discard", "queue_insert", "queue_merge", "queue_peek", "queue_return", "queue_size", "release", "repeat", "selection_create", "selection_improve", "selection_intervals", "selection_quantiles", "selection_rank", "selection_select", "table_create", "table_entries", "table_erase", "table_find", "table_insert", "table_size", "vector_cast", "vector_choose", "vector_compact", "vector_compute", "vector_create", "vector_expand", "vector_fill", "vector_gather", "vector_iota", "vector_length", "vector_merge", "vector_part", "vector_random", "vector_read", "vector_reduce", "vector_scan", "vector_scatter", "vector_search", "vector_sort", "vector_split", "vector_spmv", "vector_summed_area", "vector_tridiagonal", "vector_write"]
    ARRAY_CREATE_FIELD_NUMBER: _ClassVar[int]
    ARRAY_DELETE_FIELD_NUMBER: _ClassVar[int]
    ARRAY_DIFF_FIELD_NUMBER: _ClassVar[int]
    ARRAY_DUPLICATE_FIELD_NUMBER: _ClassVar[int]
    ARRAY_EMPTY_FIELD_NUMBER: _ClassVar[int]
    ARRAY_FIND_FIELD_NUMBER: _ClassVar[int]
    ARRAY_FIRST_FIELD_NUMBER: _ClassVar[int]
    ARRAY_LAST_FIELD_NUMBER: _ClassVar[int]
    ARRAY_LOOKUP_FIELD_NUMBER: _ClassVar[int]
    ARRAY_NEXT_FIELD_NUMBER: _ClassVar[int]
    ARRAY_PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    ARRAY_RANGE_FIELD_NUMBER: _ClassVar[int]
    ARRAY_REMOVE_FIELD_NUMBER: _ClassVar[int]
    ARRAY_RETAIN_FIELD_NUMBER: _ClassVar[int]
    ARRAY_SIZE_FIELD_NUMBER: _ClassVar[int]
    ARRAY_UPDATE_FIELD_NUMBER: _ClassVar[int]
    ARRAY_WRITE_FIELD_NUMBER: _ClassVar[int]
    BDD_ADD_VARIABLES_FIELD_NUMBER: _ClassVar[int]
    BDD_AND_EXISTS_FIELD_NUMBER: _ClassVar[int]
    BDD_APPLY_FIELD_NUMBER: _ClassVar[int]
    BDD_AUTO_SIFT_FIELD_NUMBER: _ClassVar[int]
    BDD_BUILD_FIELD_NUMBER: _ClassVar[int]
    BDD_COFACTOR_FIELD_NUMBER: _ClassVar[int]
    BDD_COLLECT_FIELD_NUMBER: _ClassVar[int]
    BDD_COMPOSE_FIELD_NUMBER: _ClassVar[int]
    BDD_CONSTANTS_FIELD_NUMBER: _ClassVar[int]
    BDD_CREATE_FIELD_NUMBER: _ClassVar[int]
    BDD_CUBES_FIELD_NUMBER: _ClassVar[int]
    BDD_EQUAL_FIELD_NUMBER: _ClassVar[int]
    BDD_EVALUATE_FIELD_NUMBER: _ClassVar[int]
    BDD_EXISTS_FIELD_NUMBER: _ClassVar[int]
    BDD_EXPORT_FIELD_NUMBER: _ClassVar[int]
    BDD_FORALL_FIELD_NUMBER: _ClassVar[int]
    BDD_GROUP_FIELD_NUMBER: _ClassVar[int]
    BDD_IMPLIES_FIELD_NUMBER: _ClassVar[int]
    BDD_ITE_FIELD_NUMBER: _ClassVar[int]
    BDD_MODEL_COUNT_FIELD_NUMBER: _ClassVar[int]
    BDD_NAMES_FIELD_NUMBER: _ClassVar[int]
    BDD_NODE_COUNT_FIELD_NUMBER: _ClassVar[int]
    BDD_NOT_FIELD_NUMBER: _ClassVar[int]
    BDD_ORDER_FIELD_NUMBER: _ClassVar[int]
    BDD_PICK_FIELD_NUMBER: _ClassVar[int]
    BDD_RELEASE_FIELD_NUMBER: _ClassVar[int]
    BDD_RENAME_FIELD_NUMBER: _ClassVar[int]
    BDD_SAMPLE_FIELD_NUMBER: _ClassVar[int]
    BDD_SET_NAMES_FIELD_NUMBER: _ClassVar[int]
    BDD_SET_ORDER_FIELD_NUMBER: _ClassVar[int]
    BDD_SIFT_FIELD_NUMBER: _ClassVar[int]
    BDD_SUPPORT_FIELD_NUMBER: _ClassVar[int]
    BDD_TOP_FIELD_NUMBER: _ClassVar[int]
    BDD_VARIABLES_FIELD_NUMBER: _ClassVar[int]
    BDD_WEIGHTED_COUNT_FIELD_NUMBER: _ClassVar[int]
    BIND_FIELD_NUMBER: _ClassVar[int]
    DELIVERY_FIELD_NUMBER: _ClassVar[int]
    DROP_FIELD_NUMBER: _ClassVar[int]
    GRAPH_CREATE_FIELD_NUMBER: _ClassVar[int]
    GRAPH_DISTANCES_FIELD_NUMBER: _ClassVar[int]
    GRAPH_PATHS_FIELD_NUMBER: _ClassVar[int]
    GRAPH_SUMMARY_FIELD_NUMBER: _ClassVar[int]
    GRID_CREATE_FIELD_NUMBER: _ClassVar[int]
    GRID_EXPLORED_FIELD_NUMBER: _ClassVar[int]
    GRID_ROUTES_FIELD_NUMBER: _ClassVar[int]
    GUARD_FIELD_NUMBER: _ClassVar[int]
    INTO_FIELD_NUMBER: _ClassVar[int]
    KNAPSACK_SOLVE_FIELD_NUMBER: _ClassVar[int]
    NEST_CALL_FIELD_NUMBER: _ClassVar[int]
    NEST_CREATE_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELD_NUMBER: _ClassVar[int]
    QUEUE_ACKNOWLEDGE_FIELD_NUMBER: _ClassVar[int]
    QUEUE_CREATE_FIELD_NUMBER: _ClassVar[int]
    QUEUE_DELETE_MIN_FIELD_NUMBER: _ClassVar[int]
    QUEUE_DISCARD_FIELD_NUMBER: _ClassVar[int]
    QUEUE_INSERT_FIELD_NUMBER: _ClassVar[int]
    QUEUE_MERGE_FIELD_NUMBER: _ClassVar[int]
    QUEUE_PEEK_FIELD_NUMBER: _ClassVar[int]
    QUEUE_RETURN_FIELD_NUMBER: _ClassVar[int]
    QUEUE_SIZE_FIELD_NUMBER: _ClassVar[int]
    RELEASE_FIELD_NUMBER: _ClassVar[int]
    REPEAT_FIELD_NUMBER: _ClassVar[int]
    SELECTION_CREATE_FIELD_NUMBER: _ClassVar[int]
    SELECTION_IMPROVE_FIELD_NUMBER: _ClassVar[int]
    SELECTION_INTERVALS_FIELD_NUMBER: _ClassVar[int]
    SELECTION_QUANTILES_FIELD_NUMBER: _ClassVar[int]
    SELECTION_RANK_FIELD_NUMBER: _ClassVar[int]
    SELECTION_SELECT_FIELD_NUMBER: _ClassVar[int]
    TABLE_CREATE_FIELD_NUMBER: _ClassVar[int]
    TABLE_ENTRIES_FIELD_NUMBER: _ClassVar[int]
    TABLE_ERASE_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIND_FIELD_NUMBER: _ClassVar[int]
    TABLE_INSERT_FIELD_NUMBER: _ClassVar[int]
    TABLE_SIZE_FIELD_NUMBER: _ClassVar[int]
    VECTOR_CAST_FIELD_NUMBER: _ClassVar[int]
    VECTOR_CHOOSE_FIELD_NUMBER: _ClassVar[int]
    VECTOR_COMPACT_FIELD_NUMBER: _ClassVar[int]
    VECTOR_COMPUTE_FIELD_NUMBER: _ClassVar[int]
    VECTOR_CREATE_FIELD_NUMBER: _ClassVar[int]
    VECTOR_EXPAND_FIELD_NUMBER: _ClassVar[int]
    VECTOR_FILL_FIELD_NUMBER: _ClassVar[int]
    VECTOR_GATHER_FIELD_NUMBER: _ClassVar[int]
    VECTOR_IOTA_FIELD_NUMBER: _ClassVar[int]
    VECTOR_LENGTH_FIELD_NUMBER: _ClassVar[int]
    VECTOR_MERGE_FIELD_NUMBER: _ClassVar[int]
    VECTOR_PART_FIELD_NUMBER: _ClassVar[int]
    VECTOR_RANDOM_FIELD_NUMBER: _ClassVar[int]
    VECTOR_READ_FIELD_NUMBER: _ClassVar[int]
    VECTOR_REDUCE_FIELD_NUMBER: _ClassVar[int]
    VECTOR_SCAN_FIELD_NUMBER: _ClassVar[int]
    VECTOR_SCATTER_FIELD_NUMBER: _ClassVar[int]
    VECTOR_SEARCH_FIELD_NUMBER: _ClassVar[int]
    VECTOR_SORT_FIELD_NUMBER: _ClassVar[int]
    VECTOR_SPLIT_FIELD_NUMBER: _ClassVar[int]
    VECTOR_SPMV_FIELD_NUMBER: _ClassVar[int]
    VECTOR_SUMMED_AREA_FIELD_NUMBER: _ClassVar[int]
    VECTOR_TRIDIAGONAL_FIELD_NUMBER: _ClassVar[int]
    VECTOR_WRITE_FIELD_NUMBER: _ClassVar[int]
    array_create: _array_pb2.ArrayCreate
    array_delete: _array_pb2.ArrayDelete
    array_diff: _array_pb2.ArrayDiff
    array_duplicate: _array_pb2.ArrayDuplicate
    array_empty: _array_pb2.ArrayEmpty
    array_find: _array_pb2.ArrayFind
    array_first: _array_pb2.ArrayFirst
    array_last: _array_pb2.ArrayLast
    array_lookup: _array_pb2.ArrayLookup
    array_next: _array_pb2.ArrayNext
    array_previous: _array_pb2.ArrayPrevious
    array_range: _array_pb2.ArrayRange
    array_remove: _array_pb2.ArrayRemove
    array_retain: _array_pb2.ArrayRetain
    array_size: _array_pb2.ArraySize
    array_update: _array_pb2.ArrayUpdate
    array_write: _array_pb2.ArrayWrite
    bdd_add_variables: _bdd_pb2.BddAddVariables
    bdd_and_exists: _bdd_pb2.BddAndExists
    bdd_apply: _bdd_pb2.BddApply
    bdd_auto_sift: _bdd_pb2.BddAutoSift
    bdd_build: _bdd_pb2.BddBuild
    bdd_cofactor: _bdd_pb2.BddCofactor
    bdd_collect: _bdd_pb2.BddCollect
    bdd_compose: _bdd_pb2.BddCompose
    bdd_constants: _bdd_pb2.BddConstants
    bdd_create: _bdd_pb2.BddCreate
    bdd_cubes: _bdd_pb2.BddCubes
    bdd_equal: _bdd_pb2.BddEqual
    bdd_evaluate: _bdd_pb2.BddEvaluate
    bdd_exists: _bdd_pb2.BddExists
    bdd_export: _bdd_pb2.BddExport
    bdd_forall: _bdd_pb2.BddForall
    bdd_group: _bdd_pb2.BddGroup
    bdd_implies: _bdd_pb2.BddImplies
    bdd_ite: _bdd_pb2.BddIte
    bdd_model_count: _bdd_pb2.BddModelCount
    bdd_names: _bdd_pb2.BddNames
    bdd_node_count: _bdd_pb2.BddNodeCount
    bdd_not: _bdd_pb2.BddNot
    bdd_order: _bdd_pb2.BddOrder
    bdd_pick: _bdd_pb2.BddPick
    bdd_release: _bdd_pb2.BddRelease
    bdd_rename: _bdd_pb2.BddRename
    bdd_sample: _bdd_pb2.BddSample
    bdd_set_names: _bdd_pb2.BddSetNames
    bdd_set_order: _bdd_pb2.BddSetOrder
    bdd_sift: _bdd_pb2.BddSift
    bdd_support: _bdd_pb2.BddSupport
    bdd_top: _bdd_pb2.BddTop
    bdd_variables: _bdd_pb2.BddVariables
    bdd_weighted_count: _bdd_pb2.BddWeightedCount
    bind: _catalog_pb2.Bind
    delivery: Delivery
    drop: _catalog_pb2.Drop
    graph_create: _graph_pb2.GraphCreate
    graph_distances: _graph_pb2.GraphDistances
    graph_paths: _graph_pb2.GraphPaths
    graph_summary: _graph_pb2.GraphSummary
    grid_create: _grid_pb2.GridCreate
    grid_explored: _grid_pb2.GridExplored
    grid_routes: _grid_pb2.GridRoutes
    guard: _flow_pb2.Guard
    into: _column_pb2.BufferRoom
    knapsack_solve: _knapsack_pb2.KnapsackSolve
    nest_call: _nest_pb2.NestCall
    nest_create: _nest_pb2.NestCreate
    open: _catalog_pb2.Open
    queue_acknowledge: _queue_pb2.QueueAcknowledge
    queue_create: _queue_pb2.QueueCreate
    queue_delete_min: _queue_pb2.QueueDeleteMin
    queue_discard: _queue_pb2.QueueDiscard
    queue_insert: _queue_pb2.QueueInsert
    queue_merge: _queue_pb2.QueueMerge
    queue_peek: _queue_pb2.QueuePeek
    queue_return: _queue_pb2.QueueReturn
    queue_size: _queue_pb2.QueueSize
    release: _catalog_pb2.Release
    repeat: _flow_pb2.Repeat
    selection_create: _selection_pb2.SelectionCreate
    selection_improve: _selection_pb2.SelectionImprove
    selection_intervals: _selection_pb2.SelectionIntervals
    selection_quantiles: _selection_pb2.SelectionQuantiles
    selection_rank: _selection_pb2.SelectionRank
    selection_select: _selection_pb2.SelectionSelect
    table_create: _table_pb2.TableCreate
    table_entries: _table_pb2.TableEntries
    table_erase: _table_pb2.TableErase
    table_find: _table_pb2.TableFind
    table_insert: _table_pb2.TableInsert
    table_size: _table_pb2.TableSize
    vector_cast: _vector_pb2.VectorCast
    vector_choose: _vector_pb2.VectorChoose
    vector_compact: _vector_pb2.VectorCompact
    vector_compute: _vector_pb2.VectorCompute
    vector_create: _vector_pb2.VectorCreate
    vector_expand: _vector_pb2.VectorExpand
    vector_fill: _vector_pb2.VectorFill
    vector_gather: _vector_pb2.VectorGather
    vector_iota: _vector_pb2.VectorIota
    vector_length: _vector_pb2.VectorLength
    vector_merge: _vector_pb2.VectorMerge
    vector_part: _vector_pb2.VectorPart
    vector_random: _vector_pb2.VectorRandom
    vector_read: _vector_pb2.VectorRead
    vector_reduce: _vector_pb2.VectorReduce
    vector_scan: _vector_pb2.VectorScan
    vector_scatter: _vector_pb2.VectorScatter
    vector_search: _vector_pb2.VectorSearch
    vector_sort: _vector_pb2.VectorSort
    vector_split: _vector_pb2.VectorSplit
    vector_spmv: _vector_pb2.VectorSpmv
    vector_summed_area: _vector_pb2.VectorSummedArea
    vector_tridiagonal: _vector_pb2.VectorTridiagonal
    vector_write: _vector_pb2.VectorWrite
    def __init__(self, delivery: _Optional[_Union[Delivery, str]] = ..., into: _Optional[_Union[_column_pb2.BufferRoom, _Mapping]] = ..., open: _Optional[_Union[_catalog_pb2.Open, _Mapping]] = ..., bind: _Optional[_Union[_catalog_pb2.Bind, _Mapping]] = ..., drop: _Optional[_Union[_catalog_pb2.Drop, _Mapping]] = ..., release: _Optional[_Union[_catalog_pb2.Release, _Mapping]] = ..., guard: _Optional[_Union[_flow_pb2.Guard, _Mapping]] = ..., repeat: _Optional[_Union[_flow_pb2.Repeat, _Mapping]] = ..., vector_create: _Optional[_Union[_vector_pb2.VectorCreate, _Mapping]] = ..., vector_write: _Optional[_Union[_vector_pb2.VectorWrite, _Mapping]] = ..., vector_read: _Optional[_Union[_vector_pb2.VectorRead, _Mapping]] = ..., vector_length: _Optional[_Union[_vector_pb2.VectorLength, _Mapping]] = ..., vector_part: _Optional[_Union[_vector_pb2.VectorPart, _Mapping]] = ..., vector_fill: _Optional[_Union[_vector_pb2.VectorFill, _Mapping]] = ..., vector_iota: _Optional[_Union[_vector_pb2.VectorIota, _Mapping]] = ..., vector_cast: _Optional[_Union[_vector_pb2.VectorCast, _Mapping]] = ..., vector_compute: _Optional[_Union[_vector_pb2.VectorCompute, _Mapping]] = ..., vector_choose: _Optional[_Union[_vector_pb2.VectorChoose, _Mapping]] = ..., vector_gather: _Optional[_Union[_vector_pb2.VectorGather, _Mapping]] = ..., vector_scatter: _Optional[_Union[_vector_pb2.VectorScatter, _Mapping]] = ..., vector_reduce: _Optional[_Union[_vector_pb2.VectorReduce, _Mapping]] = ..., vector_scan: _Optional[_Union[_vector_pb2.VectorScan, _Mapping]] = ..., vector_summed_area: _Optional[_Union[_vector_pb2.VectorSummedArea, _Mapping]] = ..., vector_compact: _Optional[_Union[_vector_pb2.VectorCompact, _Mapping]] = ..., vector_expand: _Optional[_Union[_vector_pb2.VectorExpand, _Mapping]] = ..., vector_split: _Optional[_Union[_vector_pb2.VectorSplit, _Mapping]] = ..., vector_sort: _Optional[_Union[_vector_pb2.VectorSort, _Mapping]] = ..., vector_merge: _Optional[_Union[_vector_pb2.VectorMerge, _Mapping]] = ..., vector_search: _Optional[_Union[_vector_pb2.VectorSearch, _Mapping]] = ..., vector_spmv: _Optional[_Union[_vector_pb2.VectorSpmv, _Mapping]] = ..., vector_tridiagonal: _Optional[_Union[_vector_pb2.VectorTridiagonal, _Mapping]] = ..., vector_random: _Optional[_Union[_vector_pb2.VectorRandom, _Mapping]] = ..., queue_create: _Optional[_Union[_queue_pb2.QueueCreate, _Mapping]] = ..., queue_insert: _Optional[_Union[_queue_pb2.QueueInsert, _Mapping]] = ..., queue_delete_min: _Optional[_Union[_queue_pb2.QueueDeleteMin, _Mapping]] = ..., queue_peek: _Optional[_Union[_queue_pb2.QueuePeek, _Mapping]] = ..., queue_size: _Optional[_Union[_queue_pb2.QueueSize, _Mapping]] = ..., queue_acknowledge: _Optional[_Union[_queue_pb2.QueueAcknowledge, _Mapping]] = ..., queue_return: _Optional[_Union[_queue_pb2.QueueReturn, _Mapping]] = ..., queue_discard: _Optional[_Union[_queue_pb2.QueueDiscard, _Mapping]] = ..., queue_merge: _Optional[_Union[_queue_pb2.QueueMerge, _Mapping]] = ..., array_create: _Optional[_Union[_array_pb2.ArrayCreate, _Mapping]] = ..., array_empty: _Optional[_Union[_array_pb2.ArrayEmpty, _Mapping]] = ..., array_update: _Optional[_Union[_array_pb2.ArrayUpdate, _Mapping]] = ..., array_lookup: _Optional[_Union[_array_pb2.ArrayLookup, _Mapping]] = ..., array_delete: _Optional[_Union[_array_pb2.ArrayDelete, _Mapping]] = ..., array_remove: _Optional[_Union[_array_pb2.ArrayRemove, _Mapping]] = ..., array_write: _Optional[_Union[_array_pb2.ArrayWrite, _Mapping]] = ..., array_duplicate: _Optional[_Union[_array_pb2.ArrayDuplicate, _Mapping]] = ..., array_retain: _Optional[_Union[_array_pb2.ArrayRetain, _Mapping]] = ..., array_size: _Optional[_Union[_array_pb2.ArraySize, _Mapping]] = ..., array_first: _Optional[_Union[_array_pb2.ArrayFirst, _Mapping]] = ..., array_last: _Optional[_Union[_array_pb2.ArrayLast, _Mapping]] = ..., array_next: _Optional[_Union[_array_pb2.ArrayNext, _Mapping]] = ..., array_previous: _Optional[_Union[_array_pb2.ArrayPrevious, _Mapping]] = ..., array_range: _Optional[_Union[_array_pb2.ArrayRange, _Mapping]] = ..., array_find: _Optional[_Union[_array_pb2.ArrayFind, _Mapping]] = ..., array_diff: _Optional[_Union[_array_pb2.ArrayDiff, _Mapping]] = ..., bdd_create: _Optional[_Union[_bdd_pb2.BddCreate, _Mapping]] = ..., bdd_constants: _Optional[_Union[_bdd_pb2.BddConstants, _Mapping]] = ..., bdd_variables: _Optional[_Union[_bdd_pb2.BddVariables, _Mapping]] = ..., bdd_apply: _Optional[_Union[_bdd_pb2.BddApply, _Mapping]] = ..., bdd_not: _Optional[_Union[_bdd_pb2.BddNot, _Mapping]] = ..., bdd_ite: _Optional[_Union[_bdd_pb2.BddIte, _Mapping]] = ..., bdd_equal: _Optional[_Union[_bdd_pb2.BddEqual, _Mapping]] = ..., bdd_node_count: _Optional[_Union[_bdd_pb2.BddNodeCount, _Mapping]] = ..., bdd_model_count: _Optional[_Union[_bdd_pb2.BddModelCount, _Mapping]] = ..., bdd_release: _Optional[_Union[_bdd_pb2.BddRelease, _Mapping]] = ..., bdd_collect: _Optional[_Union[_bdd_pb2.BddCollect, _Mapping]] = ..., bdd_build: _Optional[_Union[_bdd_pb2.BddBuild, _Mapping]] = ..., bdd_implies: _Optional[_Union[_bdd_pb2.BddImplies, _Mapping]] = ..., bdd_exists: _Optional[_Union[_bdd_pb2.BddExists, _Mapping]] = ..., bdd_forall: _Optional[_Union[_bdd_pb2.BddForall, _Mapping]] = ..., bdd_and_exists: _Optional[_Union[_bdd_pb2.BddAndExists, _Mapping]] = ..., bdd_cofactor: _Optional[_Union[_bdd_pb2.BddCofactor, _Mapping]] = ..., bdd_compose: _Optional[_Union[_bdd_pb2.BddCompose, _Mapping]] = ..., bdd_rename: _Optional[_Union[_bdd_pb2.BddRename, _Mapping]] = ..., bdd_top: _Optional[_Union[_bdd_pb2.BddTop, _Mapping]] = ..., bdd_support: _Optional[_Union[_bdd_pb2.BddSupport, _Mapping]] = ..., bdd_evaluate: _Optional[_Union[_bdd_pb2.BddEvaluate, _Mapping]] = ..., bdd_pick: _Optional[_Union[_bdd_pb2.BddPick, _Mapping]] = ..., bdd_cubes: _Optional[_Union[_bdd_pb2.BddCubes, _Mapping]] = ..., bdd_sample: _Optional[_Union[_bdd_pb2.BddSample, _Mapping]] = ..., bdd_weighted_count: _Optional[_Union[_bdd_pb2.BddWeightedCount, _Mapping]] = ..., bdd_export: _Optional[_Union[_bdd_pb2.BddExport, _Mapping]] = ..., bdd_add_variables: _Optional[_Union[_bdd_pb2.BddAddVariables, _Mapping]] = ..., bdd_set_names: _Optional[_Union[_bdd_pb2.BddSetNames, _Mapping]] = ..., bdd_names: _Optional[_Union[_bdd_pb2.BddNames, _Mapping]] = ..., bdd_order: _Optional[_Union[_bdd_pb2.BddOrder, _Mapping]] = ..., bdd_set_order: _Optional[_Union[_bdd_pb2.BddSetOrder, _Mapping]] = ..., bdd_sift: _Optional[_Union[_bdd_pb2.BddSift, _Mapping]] = ..., bdd_auto_sift: _Optional[_Union[_bdd_pb2.BddAutoSift, _Mapping]] = ..., bdd_group: _Optional[_Union[_bdd_pb2.BddGroup, _Mapping]] = ..., selection_create: _Optional[_Union[_selection_pb2.SelectionCreate, _Mapping]] = ..., selection_improve: _Optional[_Union[_selection_pb2.SelectionImprove, _Mapping]] = ..., selection_select: _Optional[_Union[_selection_pb2.SelectionSelect, _Mapping]] = ..., selection_quantiles: _Optional[_Union[_selection_pb2.SelectionQuantiles, _Mapping]] = ..., selection_rank: _Optional[_Union[_selection_pb2.SelectionRank, _Mapping]] = ..., selection_intervals: _Optional[_Union[_selection_pb2.SelectionIntervals, _Mapping]] = ..., graph_create: _Optional[_Union[_graph_pb2.GraphCreate, _Mapping]] = ..., graph_summary: _Optional[_Union[_graph_pb2.GraphSummary, _Mapping]] = ..., graph_distances: _Optional[_Union[_graph_pb2.GraphDistances, _Mapping]] = ..., graph_paths: _Optional[_Union[_graph_pb2.GraphPaths, _Mapping]] = ..., grid_create: _Optional[_Union[_grid_pb2.GridCreate, _Mapping]] = ..., grid_routes: _Optional[_Union[_grid_pb2.GridRoutes, _Mapping]] = ..., grid_explored: _Optional[_Union[_grid_pb2.GridExplored, _Mapping]] = ..., knapsack_solve: _Optional[_Union[_knapsack_pb2.KnapsackSolve, _Mapping]] = ..., table_create: _Optional[_Union[_table_pb2.TableCreate, _Mapping]] = ..., table_insert: _Optional[_Union[_table_pb2.TableInsert, _Mapping]] = ..., table_find: _Optional[_Union[_table_pb2.TableFind, _Mapping]] = ..., table_erase: _Optional[_Union[_table_pb2.TableErase, _Mapping]] = ..., table_size: _Optional[_Union[_table_pb2.TableSize, _Mapping]] = ..., table_entries: _Optional[_Union[_table_pb2.TableEntries, _Mapping]] = ..., nest_create: _Optional[_Union[_nest_pb2.NestCreate, _Mapping]] = ..., nest_call: _Optional[_Union[_nest_pb2.NestCall, _Mapping]] = ...) -> None: ...

class Program(_message.Message):
    __slots__ = ["atomic", "awaited", "instructions", "lease", "received_through", "sequence", "tag", "timeout_micros"]
    ATOMIC_FIELD_NUMBER: _ClassVar[int]
    AWAITED_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    RECEIVED_THROUGH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    TAG_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_MICROS_FIELD_NUMBER: _ClassVar[int]
    atomic: bool
    awaited: _containers.RepeatedScalarFieldContainer[int]
    instructions: _containers.RepeatedCompositeFieldContainer[Instruction]
    lease: int
    received_through: int
    sequence: int
    tag: int
    timeout_micros: int
    def __init__(self, instructions: _Optional[_Iterable[_Union[Instruction, _Mapping]]] = ..., lease: _Optional[int] = ..., sequence: _Optional[int] = ..., received_through: _Optional[int] = ..., tag: _Optional[int] = ..., timeout_micros: _Optional[int] = ..., awaited: _Optional[_Iterable[int]] = ..., atomic: bool = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ["claim", "columns", "drained", "name", "verdict"]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    DRAINED_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    claim: int
    columns: _containers.RepeatedCompositeFieldContainer[_column_pb2.Column]
    drained: bool
    name: _catalog_pb2.NameInfo
    verdict: _nest_pb2.NestVerdict
    def __init__(self, columns: _Optional[_Iterable[_Union[_column_pb2.Column, _Mapping]]] = ..., name: _Optional[_Union[_catalog_pb2.NameInfo, _Mapping]] = ..., claim: _Optional[int] = ..., drained: bool = ..., verdict: _Optional[_Union[_nest_pb2.NestVerdict, _Mapping]] = ...) -> None: ...

class Results(_message.Message):
    __slots__ = ["failure", "results", "tag"]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    TAG_FIELD_NUMBER: _ClassVar[int]
    failure: Failure
    results: _containers.RepeatedCompositeFieldContainer[Result]
    tag: int
    def __init__(self, results: _Optional[_Iterable[_Union[Result, _Mapping]]] = ..., failure: _Optional[_Union[Failure, _Mapping]] = ..., tag: _Optional[int] = ...) -> None: ...

class Delivery(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
