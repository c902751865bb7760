// Programs that make and use every kind of structure, in the words of tests/server/program_text.h.
#pragma once

#include <array>

namespace hearth::fuzz {

// `delivery: 0` is an empty instruction, and numbers from 7000 stand for handles:
// program_parts.h explains both.
inline constexpr std::array kSeedPrograms{
    "vector_create { type: ELEMENT_TYPE_U32 length: 70 }; bind { name: 'a' structure @0 };"
    "vector_write { vector @0 offset u[2] values U32[5,1,9] }; open { name: 'a' };"
    "into { buffer: 1 offset_bytes: 64 bytes: 64 } vector_read { slice { vector &a offset: 1 "
    "length: 4 } };"
    "vector_write { vector &a values { buffer { buffer: 1 type: ELEMENT_TYPE_U32 length: 9 } } };"
    "delivery: 0; bind { name: 'b' structure #7000 overwrite: true }; drop { name: 'a' };"
    "vector_create { values s[-4,4] }; release { handles u[7000] }",

    "discard vector_iota { length u[70] start I32[-9] step u[3] }; vector_length { values @0 };"
    "resident vector_random { length @1 type: ELEMENT_TYPE_F32 seed: 1 stream u[2] first_block @1 "
    "};"
    "vector_cast { values @0 type: ELEMENT_TYPE_F32 };"
    "vector_compute { formula: FORMULA_LESS a @2 b d[0.5]* };"
    "vector_choose { flags @4 if_true @2 if_false @3 }; resident vector_compact { values @5 flags "
    "@4 };"
    "vector_part { values @6 offset u[1] length u[3] }; vector_gather { source @0 indices u[69,0] "
    "};"
    "vector_fill { length u[5] value u[2] type: ELEMENT_TYPE_I32 };"
    "vector_scatter { base @9 indices U8[4,4] values @8 };"
    "into { buffer: 1 bytes: 512 } vector_compute { formula: FORMULA_DIVIDE a @10 b @9 }",

    "vector_random { length u[120] type: ELEMENT_TYPE_U8 };"
    "vector_reduce { values @0 fold: FOLD_MAX segments { heads @0 } };"
    "vector_scan { values @0 segments { offsets u[0,0,50,120] } exclusive: true backward: true };"
    "vector_reduce { values @2 segments { row_length: 8 } }; vector_scan { values d[1,2] fold: "
    "FOLD_PRODUCT };"
    "vector_summed_area { values @2 row_length: 12 };"
    "vector_spmv { offsets u[0,2,2,3] columns I32[1,0,1] values d[2,3,4] x @4 };"
    "vector_tridiagonal { lower d[1]* diagonal d[4,4,0,0] upper d[1,0,0,0] right d[1,2,3,4] size: "
    "2 }",

    "vector_expand { values s[5,-1,3] counts u[40,0,9] }; vector_sort { keys @0.1 values @0 };"
    "vector_split { values @0 ways @0.1 way_count: 40 };"
    "vector_merge { a_keys @1 b_keys u[2,7] a_values @1.1 b_values s[0,1] };"
    "vector_search { sorted @3 keys @0.1 after_equal: true };"
    "resident vector_sort { keys F32[2,-1,0] descending: true };"
    "vector_merge { a_keys @5 b_keys @5 descending: true }",

    "queue_create {}; queue_create {}; bind { name: 'a' structure @0 };"
    "queue_insert { queue @0 keys u[3,1,2,8,8,0] payloads u[7]* };"
    "queue_insert { queue @1 keys U64[4,9] }; queue_merge { queue @0 source @1 };"
    "queue_delete_min { queue @0 count: 1 claim_micros: 60000000 };"
    "queue_delete_min { queue @0 count: 1 claim_micros: 60000000 }; delivery: 0;"
    "queue_acknowledge { queue &a claim: 7003 keys u[5] }; queue_return { queue &a claim: 7004 };"
    "queue_peek { queue &a count: 3 }; queue_discard { queue &a after u[7] };"
    "queue_size { queue #7000 }",

    "atomic: true;"
    "queue_create { key_type: ELEMENT_TYPE_F32 greatest_first: true payload_bytes: 1 };"
    "queue_insert { queue @0 keys F32[0.5,-2,7] payloads u[1,2,3] };"
    "resident queue_delete_min { queue @0 count: 2 up_to d[0] };"
    "queue_insert { queue @0 keys @2 payloads @2.1 }; bind { name: 'b' structure @0 }",

    "array_create {}; array_empty { array @0 };"
    "array_update { array @0 versions @1* indices u[1,5,9] values u[7,8,9] follows u[0,1,1] };"
    "array_remove { array @0 versions @2 indices u[5]* };"
    "array_write { array @0 version @1 indices u[2,3] values u[4,5] present u[1,0] };"
    "array_lookup { array @0 versions @3 indices u[1]* }; array_diff { array @0 before @1 after @4 "
    "};"
    "bind { name: 'a' structure @0 member @4 }; array_duplicate { array @0 versions @2 };"
    "array_delete { array @0 versions @3 }; delivery: 0;"
    "bind { name: 'b' structure #7000 member u[7004] }; array_retain { array #7000 versions "
    "u[7003] }",

    "array_create {}; array_empty { array @0 };"
    "array_update { array @0 versions @1* indices u[1,5,9] values u[7,8,7] follows u[1]* };"
    "array_size { array @0 versions @2 }; array_first { array @0 versions @2 };"
    "array_last { array @0 versions @2 }; array_next { array @0 versions @2 indices u[1]* };"
    "array_previous { array @0 versions @2 indices u[9]* };"
    "array_range { array @0 versions @2 first u[0]* last u[8]* limit: 5 };"
    "array_find { array @0 versions @2 values u[7]* }",

    "bdd_create { variable_count: 6 }; bdd_variables { manager @0 variables u[0,1,2] };"
    "bdd_variables { manager @0 variables u[3,4,5] };"
    "bdd_apply { manager @0 op: BDD_OPERATOR_XOR f @1 g @2 }; bdd_not { manager @0 f @3 };"
    "bdd_ite { manager @0 f @1 g @4 h @2 }; bdd_exists { manager @0 f @5 variables u[0] };"
    "bdd_forall { manager @0 f @5 variables u[4] };"
    "bdd_and_exists { manager @0 f @3 g @5 variables u[1,3] };"
    "bdd_cofactor { manager @0 f @5 variables u[2] values u[1] };"
    "bdd_compose { manager @0 f @5 variables u[0,1,2] substitutes @3 };"
    "bdd_rename { manager @0 f @3 variables u[0,1] targets u[1,0] };"
    "bdd_equal { manager @0 f @3 g @4 }; bdd_implies { manager @0 f @3 g @5 };"
    "bdd_release { manager @0 functions @4 }; bdd_collect { manager @0 }; delivery: 0;"
    "bind { name: 'a' structure #7000 member u[7007] }; bind { name: 'b' structure #7000 member "
    "u[7013] }",

    "bdd_create { variable_count: 4 }; bdd_build { manager @0 circuit { input_count: 4"
    " gates: [ 1, 3, 4 ] fanin_counts: [ 2, 2, 3 ] fanins: [ 2, 7, 4, 8, 10, 12, 3 ] outputs: 14 } "
    "};"
    "bdd_node_count { manager @0 functions @1 }; bdd_model_count { manager @0 functions @1 };"
    "bdd_top { manager @0 f @1 }; bdd_support { manager @0 functions @1 };"
    "bdd_evaluate { manager @0 functions @1 variables u[0,1,2,3] assignments u[0,1,1,0] };"
    "bdd_pick { manager @0 functions @1 }; bdd_cubes { manager @0 function @1 count: 9 };"
    "bdd_sample { manager @0 functions @1 count: 3 seed: 1 }; bdd_export { manager @0 functions @1 "
    "};"
    "bdd_weighted_count { manager @0 functions @1 variables u[0,1,2,3] false_weights d[0.5]*"
    " true_weights d[2]* }",

    "bdd_create { variable_count: 4 }; bdd_build { manager @0 cube_list { literal_counts: [ 2, 2 ]"
    " literals: [ 0, 4, 2, 7 ] cube_counts: 2 cubes: [ 0, 1 ] } };"
    "bind { name: 'a' structure @0 member @1 }; bdd_constants { manager @0 values u[0,1] };"
    "bdd_add_variables { manager @0 count: 2 }; bdd_auto_sift { manager @0 enabled: true };"
    "bdd_set_names { manager @0 variables u[0,2] names: [ 'x', 'y' ] }; bdd_names { manager @0 };"
    "bdd_set_order { manager @0 variables u[5,2,3,0,1,4] };"
    "bdd_group { manager @0 variables u[0,1] groups u[1,1] };"
    "bdd_sift { manager @0 converge: true }; bdd_order { manager @0 }",

    "table_create { value_type: ELEMENT_TYPE_F32 capacity: 2 }; bind { name: 'a' structure @0 };"
    "table_insert { table @0 keys u[4,0,4,9] values d[1,2,0.5,3] keep: KEEP_LEAST };"
    "table_find { table @0 keys u[4,5] }; table_erase { table @0 keys u[9,9] };"
    "table_entries { table @0 }; table_insert { table @0 keys @5 values d[7]* }",

    "table_create { kind: TABLE_KIND_IDS key_type: ELEMENT_TYPE_I32 };"
    "bind { name: 'a' structure @0 }; table_insert { table @0 keys s[-1,3,-1] };"
    "table_erase { table @0 keys s[3] }; table_size { table @0 }",

    "table_create { kind: TABLE_KIND_MULTIMAP }; bind { name: 'a' structure @0 };"
    "table_insert { table @0 keys u[1,2,1] values u[4,5,6] }; table_find { table @0 keys u[1,3] };"
    "table_insert { table @0 keys u[2]* values @3 }; table_erase { table @0 keys u[1] }",

    "selection_create { keys u[4,1,3,1,5,9,2] }; bind { name: 'a' structure @0 };"
    "selection_improve { selection @0 ranks u[3] }; selection_intervals { selection @0 cells "
    "u[0,6] };"
    "selection_select { selection @0 ranks u[0,5] }; selection_rank { selection @0 keys u[3] };"
    "selection_quantiles { selection @0 fractions d[0.5] }",

    "graph_create { vertices: 6 tails u[0,1,2,4] heads u[1,2,0,5] weights u[1,2,3,0] };"
    "bind { name: 'a' structure @0 }; graph_summary { graph @0 source u[0] };"
    "graph_distances { graph @0 source u[1] }; graph_paths { graph @0 sources u[0,4] targets "
    "u[2,1] }",

    "grid_create { width: 3 height: 2 terrain u[1,1,1,1,0,2] }; bind { name: 'a' structure @0 };"
    "grid_routes { grid @0 starts u[3,0] goals u[2,5] }; grid_explored { grid @0 start u[3] goal "
    "u[2] }",

    "discard queue_create {}; discard queue_insert { queue @0 keys u[3,1,2] };"
    "bind { name: 'a' structure @0 }; discard queue_peek { queue @0 count: 1 };"
    "queue_delete_min { queue @0 count: 1 }; queue_insert { queue &a keys @3 };"
    "repeat { first: 4 condition @5 most_rounds: 2"
    " carries { from { instruction: 4 column: 1 } to { instruction: 3 } } };"
    "resident queue_size { queue @0 }; guard { condition @7 };"
    "repeat { first: 3 condition d[1] most_rounds: 3 }; guard { condition @9.1 }",

    "atomic: true; bdd_create { variable_count: 3 };"
    "discard bdd_variables { manager @0 variables u[0] };"
    "discard bdd_variables { manager @0 variables u[1] };"
    "bdd_apply { manager @0 op: BDD_OPERATOR_XOR f @1 g @2 };"
    "discard bdd_implies { manager @0 f @3 g @3 }; repeat { first: 3 condition @4 most_rounds: 4"
    " carries { from { instruction: 3 } to { instruction: 2 } }"
    " carries { from { instruction: 2 } to { instruction: 1 } } };"
    "bind { name: 'a' structure @0 member @1 }",

    "knapsack_solve { profits u[5,4,3,9] weights u[4,3,2,8] capacity: 9 }",

    "nest_create { steps { operation: NEST_OPERATION_PARAMETER type: NEST_TYPE_I64 }"
    " steps { operation: NEST_OPERATION_LOOP } steps { operation: NEST_OPERATION_LOOP a: 1 }"
    " steps { operation: NEST_OPERATION_MULTIPLY type: NEST_TYPE_I64 a: 0 b: 1 }"
    " steps { operation: NEST_OPERATION_ADD type: NEST_TYPE_I64 a: 2 b: 3 }"
    " steps { operation: NEST_OPERATION_LESS type: NEST_TYPE_I64 a: 2 b: 3 }"
    " steps { operation: NEST_OPERATION_LOAD type: NEST_TYPE_I32 a: 4 when: 5 }"
    " steps { operation: NEST_OPERATION_GET type: NEST_TYPE_I32 }"
    " steps { operation: NEST_OPERATION_DIVIDE type: NEST_TYPE_I32 a: 7 b: 6 when: 6 }"
    " steps { operation: NEST_OPERATION_SET type: NEST_TYPE_I32 a: 8 }"
    " steps { operation: NEST_OPERATION_CONVERT type: NEST_TYPE_U8 a: 6 }"
    " steps { operation: NEST_OPERATION_STORE type: NEST_TYPE_U8 a: 4 b: 10 number: 1 }"
    " steps { operation: NEST_OPERATION_RESULT type: NEST_TYPE_I32 a: 8 }"
    " steps { operation: NEST_OPERATION_END } steps { operation: NEST_OPERATION_END } };"
    "nest_call { nest @0 parameters: 4 memories { values u[1,2,3] } memories { zeros: 16"
    " writable: true } arrays { bytes: 24 } arrays { memory: 1 bytes: 16 } }",
};

}  // namespace hearth::fuzz
