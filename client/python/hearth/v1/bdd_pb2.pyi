from hearth.v1 import column_pb2 as _column_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

BDD_GATE_AND: BddGate
BDD_GATE_ITE: BddGate
BDD_GATE_OR: BddGate
BDD_GATE_UNSPECIFIED: BddGate
BDD_GATE_XOR: BddGate
BDD_OPERATOR_AND: BddOperator
BDD_OPERATOR_F: BddOperator
BDD_OPERATOR_FALSE: BddOperator
BDD_OPERATOR_F_AND_NOT_G: BddOperator
BDD_OPERATOR_F_IMPLIES_G: BddOperator
BDD_OPERATOR_G: BddOperator
BDD_OPERATOR_G_IMPLIES_F: BddOperator
BDD_OPERATOR_NAND: BddOperator
BDD_OPERATOR_NOR: BddOperator
BDD_OPERATOR_NOT_F: BddOperator
BDD_OPERATOR_NOT_F_AND_G: BddOperator
BDD_OPERATOR_NOT_G: BddOperator
BDD_OPERATOR_OR: BddOperator
BDD_OPERATOR_TRUE: BddOperator
BDD_OPERATOR_UNSPECIFIED: BddOperator
BDD_OPERATOR_XNOR: BddOperator
BDD_OPERATOR_XOR: BddOperator
DESCRIPTOR: _descriptor.FileDescriptor

class BddAddVariables(_message.Message):
    __slots__ = ["count", "manager"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    count: int
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., count: _Optional[int] = ...) -> None: ...

class BddAndExists(_message.Message):
    __slots__ = ["f", "g", "manager", "variables"]
    F_FIELD_NUMBER: _ClassVar[int]
    G_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    f: _column_pb2.Column
    g: _column_pb2.Column
    manager: _column_pb2.StructureRef
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., f: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., g: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddApply(_message.Message):
    __slots__ = ["f", "g", "manager", "op"]
    F_FIELD_NUMBER: _ClassVar[int]
    G_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    OP_FIELD_NUMBER: _ClassVar[int]
    f: _column_pb2.Column
    g: _column_pb2.Column
    manager: _column_pb2.StructureRef
    op: BddOperator
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., op: _Optional[_Union[BddOperator, str]] = ..., f: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., g: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddAutoSift(_message.Message):
    __slots__ = ["enabled", "manager"]
    ENABLED_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    enabled: bool
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., enabled: bool = ...) -> None: ...

class BddBuild(_message.Message):
    __slots__ = ["circuit", "cube_list", "manager"]
    CIRCUIT_FIELD_NUMBER: _ClassVar[int]
    CUBE_LIST_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    circuit: BddCircuit
    cube_list: BddCubeList
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., circuit: _Optional[_Union[BddCircuit, _Mapping]] = ..., cube_list: _Optional[_Union[BddCubeList, _Mapping]] = ...) -> None: ...

class BddCircuit(_message.Message):
    __slots__ = ["fanin_counts", "fanins", "gates", "input_count", "inputs", "outputs"]
    FANINS_FIELD_NUMBER: _ClassVar[int]
    FANIN_COUNTS_FIELD_NUMBER: _ClassVar[int]
    GATES_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    INPUT_COUNT_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    fanin_counts: _containers.RepeatedScalarFieldContainer[int]
    fanins: _containers.RepeatedScalarFieldContainer[int]
    gates: _containers.RepeatedScalarFieldContainer[BddGate]
    input_count: int
    inputs: _column_pb2.Column
    outputs: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, input_count: _Optional[int] = ..., inputs: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., gates: _Optional[_Iterable[_Union[BddGate, str]]] = ..., fanin_counts: _Optional[_Iterable[int]] = ..., fanins: _Optional[_Iterable[int]] = ..., outputs: _Optional[_Iterable[int]] = ...) -> None: ...

class BddCofactor(_message.Message):
    __slots__ = ["f", "manager", "values", "variables"]
    F_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    f: _column_pb2.Column
    manager: _column_pb2.StructureRef
    values: _column_pb2.Column
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., f: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddCollect(_message.Message):
    __slots__ = ["manager"]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ...) -> None: ...

class BddCompose(_message.Message):
    __slots__ = ["f", "manager", "substitutes", "variables"]
    F_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    SUBSTITUTES_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    f: _column_pb2.Column
    manager: _column_pb2.StructureRef
    substitutes: _column_pb2.Column
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., f: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., substitutes: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddConstants(_message.Message):
    __slots__ = ["manager", "values"]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    manager: _column_pb2.StructureRef
    values: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., values: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddCreate(_message.Message):
    __slots__ = ["variable_count"]
    VARIABLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    variable_count: int
    def __init__(self, variable_count: _Optional[int] = ...) -> None: ...

class BddCubeList(_message.Message):
    __slots__ = ["cube_counts", "cubes", "literal_counts", "literals"]
    CUBES_FIELD_NUMBER: _ClassVar[int]
    CUBE_COUNTS_FIELD_NUMBER: _ClassVar[int]
    LITERALS_FIELD_NUMBER: _ClassVar[int]
    LITERAL_COUNTS_FIELD_NUMBER: _ClassVar[int]
    cube_counts: _containers.RepeatedScalarFieldContainer[int]
    cubes: _containers.RepeatedScalarFieldContainer[int]
    literal_counts: _containers.RepeatedScalarFieldContainer[int]
    literals: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, literal_counts: _Optional[_Iterable[int]] = ..., literals: _Optional[_Iterable[int]] = ..., cube_counts: _Optional[_Iterable[int]] = ..., cubes: _Optional[_Iterable[int]] = ...) -> None: ...

class BddCubes(_message.Message):
    __slots__ = ["count", "function", "manager", "offset", "order_revision", "variables"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    FUNCTION_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    ORDER_REVISION_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    count: int
    function: _column_pb2.Column
    manager: _column_pb2.StructureRef
    offset: int
    order_revision: int
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., function: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., offset: _Optional[int] = ..., count: _Optional[int] = ..., order_revision: _Optional[int] = ...) -> None: ...

class BddEqual(_message.Message):
    __slots__ = ["f", "g", "manager"]
    F_FIELD_NUMBER: _ClassVar[int]
    G_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    f: _column_pb2.Column
    g: _column_pb2.Column
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., f: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., g: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddEvaluate(_message.Message):
    __slots__ = ["assignments", "functions", "manager", "variables"]
    ASSIGNMENTS_FIELD_NUMBER: _ClassVar[int]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    assignments: _column_pb2.Column
    functions: _column_pb2.Column
    manager: _column_pb2.StructureRef
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., functions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., assignments: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddExists(_message.Message):
    __slots__ = ["f", "manager", "variables"]
    F_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    f: _column_pb2.Column
    manager: _column_pb2.StructureRef
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., f: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddExport(_message.Message):
    __slots__ = ["functions", "manager"]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    functions: _column_pb2.Column
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., functions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddForall(_message.Message):
    __slots__ = ["f", "manager", "variables"]
    F_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    f: _column_pb2.Column
    manager: _column_pb2.StructureRef
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., f: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddGroup(_message.Message):
    __slots__ = ["groups", "manager", "variables"]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    groups: _column_pb2.Column
    manager: _column_pb2.StructureRef
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., groups: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddImplies(_message.Message):
    __slots__ = ["f", "g", "manager"]
    F_FIELD_NUMBER: _ClassVar[int]
    G_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    f: _column_pb2.Column
    g: _column_pb2.Column
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., f: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., g: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddIte(_message.Message):
    __slots__ = ["f", "g", "h", "manager"]
    F_FIELD_NUMBER: _ClassVar[int]
    G_FIELD_NUMBER: _ClassVar[int]
    H_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    f: _column_pb2.Column
    g: _column_pb2.Column
    h: _column_pb2.Column
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., f: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., g: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., h: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddModelCount(_message.Message):
    __slots__ = ["functions", "manager", "variables"]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    functions: _column_pb2.Column
    manager: _column_pb2.StructureRef
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., functions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddNames(_message.Message):
    __slots__ = ["manager"]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ...) -> None: ...

class BddNodeCount(_message.Message):
    __slots__ = ["functions", "manager"]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    functions: _column_pb2.Column
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., functions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddNot(_message.Message):
    __slots__ = ["f", "manager"]
    F_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    f: _column_pb2.Column
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., f: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddOrder(_message.Message):
    __slots__ = ["manager"]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ...) -> None: ...

class BddPick(_message.Message):
    __slots__ = ["functions", "manager", "variables"]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    functions: _column_pb2.Column
    manager: _column_pb2.StructureRef
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., functions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddRelease(_message.Message):
    __slots__ = ["functions", "manager"]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    functions: _column_pb2.Column
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., functions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddRename(_message.Message):
    __slots__ = ["f", "manager", "targets", "variables"]
    F_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    f: _column_pb2.Column
    manager: _column_pb2.StructureRef
    targets: _column_pb2.Column
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., f: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., targets: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddSample(_message.Message):
    __slots__ = ["count", "functions", "manager", "seed", "variables"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    count: int
    functions: _column_pb2.Column
    manager: _column_pb2.StructureRef
    seed: int
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., functions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., count: _Optional[int] = ..., seed: _Optional[int] = ...) -> None: ...

class BddSetNames(_message.Message):
    __slots__ = ["manager", "names", "variables"]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    manager: _column_pb2.StructureRef
    names: _containers.RepeatedScalarFieldContainer[str]
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., names: _Optional[_Iterable[str]] = ...) -> None: ...

class BddSetOrder(_message.Message):
    __slots__ = ["manager", "variables"]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    manager: _column_pb2.StructureRef
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddSift(_message.Message):
    __slots__ = ["converge", "manager"]
    CONVERGE_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    converge: bool
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., converge: bool = ...) -> None: ...

class BddSupport(_message.Message):
    __slots__ = ["functions", "manager"]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    functions: _column_pb2.Column
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., functions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddTop(_message.Message):
    __slots__ = ["f", "manager"]
    F_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    f: _column_pb2.Column
    manager: _column_pb2.StructureRef
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., f: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddVariables(_message.Message):
    __slots__ = ["manager", "variables"]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    manager: _column_pb2.StructureRef
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddWeightedCount(_message.Message):
    __slots__ = ["false_weights", "functions", "manager", "true_weights", "variables"]
    FALSE_WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    TRUE_WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    false_weights: _column_pb2.Column
    functions: _column_pb2.Column
    manager: _column_pb2.StructureRef
    true_weights: _column_pb2.Column
    variables: _column_pb2.Column
    def __init__(self, manager: _Optional[_Union[_column_pb2.StructureRef, _Mapping]] = ..., functions: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., variables: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., false_weights: _Optional[_Union[_column_pb2.Column, _Mapping]] = ..., true_weights: _Optional[_Union[_column_pb2.Column, _Mapping]] = ...) -> None: ...

class BddOperator(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class BddGate(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
