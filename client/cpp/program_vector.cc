// Program's builders for vectors, and for the operations on columns.
#include <hearth/program.h>

#include <algorithm>

#include "client/cpp/draft.h"

namespace hearth {
namespace internal {

struct SegmentsEncoder {
  // Upper bounds.
  struct Counts {
    uint64_t values;
    uint64_t segments;
  };

  static bool IsWhole(const Segments& segments) { return segments.form_ == Segments::Form::kWhole; }

  template <typename Wire>
  static Counts Set(Draft& draft, const Operand& values, const Segments& segments, Wire& wire) {
    const Operand& operand = segments.operand_;
    if (segments.form_ == Segments::Form::kHeads) {
      const uint64_t rows = draft.SetBatch(
          {{values, wire.mutable_values()}, {operand, wire.mutable_segments()->mutable_heads()}});
      return {rows, rows};
    }
    const uint64_t rows = draft.SetList(values, wire.mutable_values());
    if (IsWhole(segments)) return {rows, 1};
    if (segments.form_ == Segments::Form::kOffsets) {
      return {rows, draft.SetList(operand, wire.mutable_segments()->mutable_offsets())};
    }
    const uint64_t row_length = std::get<uint64_t>(operand.source());
    wire.mutable_segments()->set_row_length(row_length);
    return {rows, rows >= Draft::kUnboundedRows ? rows : rows / std::max<uint64_t>(row_length, 1)};
  }
};

}  // namespace internal
namespace {

using internal::Columns;
using internal::Draft;
using internal::IsNumber;
using internal::kFlagBytes;
using internal::kWordBytes;
using internal::SegmentsEncoder;

// Sets a column of one number, and returns an upper bound on that number.
uint64_t SetCount(Draft& draft, const Operand& count, v1::Column* column) {
  draft.SetList(count, column);
  if (const auto* natural = std::get_if<uint64_t>(&count.source())) return *natural;
  const auto* integer = std::get_if<int64_t>(&count.source());
  return integer != nullptr ? std::max<int64_t>(*integer, 0) : Draft::kUnboundedRows;
}

uint64_t SumOfRows(uint64_t a, uint64_t b) {
  return std::min(a, Draft::kUnboundedRows) + std::min(b, Draft::kUnboundedRows);
}

// The most that an element takes, if its type may be left to the daemon.
uint32_t MostElementBytes(ElementType type) { return internal::ElementBytes(type); }

}  // namespace

ResultRef Program::VectorCreate(ElementType type, uint64_t length, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_create();
  wire.set_type(static_cast<v1::ElementType>(type));
  wire.set_length(length);
  return draft_->SmallResult();
}

ResultRef Program::VectorCreate(const Operand& values, Delivery delivery) {
  draft_->SetList(values, draft_->Add(delivery).mutable_vector_create()->mutable_values());
  return draft_->SmallResult();
}

void Program::VectorWrite(const StructureRef& vector, const Operand& offset,
                          const Operand& values) {
  auto& wire = *draft_->Add().mutable_vector_write();
  draft_->Set(vector, wire.mutable_vector());
  if (!IsNumber(offset, 0)) draft_->SetList(offset, wire.mutable_offset());
  draft_->SetBatch({{values, wire.mutable_values()}});
}

ResultRef Program::VectorRead(const VectorSlice& slice, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_read();
  return draft_->Result({draft_->Set(slice, wire.mutable_slice()), kWordBytes});
}

ResultRef Program::VectorLength(const Operand& values, Delivery delivery) {
  draft_->SetList(values, draft_->Add(delivery).mutable_vector_length()->mutable_values());
  return draft_->SmallResult();
}

ResultRef Program::VectorPart(const Operand& values, const Operand& offset, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_part();
  draft_->SetList(offset, wire.mutable_offset());
  return draft_->Result({draft_->SetList(values, wire.mutable_values()), kWordBytes});
}

ResultRef Program::VectorPart(const Operand& values, const Operand& offset, const Operand& length,
                              Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_part();
  const uint64_t rows = draft_->SetList(values, wire.mutable_values());
  draft_->SetList(offset, wire.mutable_offset());
  return draft_->Result(
      {std::min(rows, SetCount(*draft_, length, wire.mutable_length())), kWordBytes});
}

ResultRef Program::VectorFill(ElementType type, const Operand& length, const Operand& value,
                              Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_fill();
  wire.set_type(static_cast<v1::ElementType>(type));
  draft_->SetList(value, wire.mutable_value());
  return draft_->Result({SetCount(*draft_, length, wire.mutable_length()), MostElementBytes(type)});
}

ResultRef Program::VectorIota(ElementType type, const Operand& length, const Operand& start,
                              const Operand& step, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_iota();
  wire.set_type(static_cast<v1::ElementType>(type));
  if (!IsNumber(start, 0)) draft_->SetList(start, wire.mutable_start());
  if (!IsNumber(step, 1)) draft_->SetList(step, wire.mutable_step());
  return draft_->Result({SetCount(*draft_, length, wire.mutable_length()), MostElementBytes(type)});
}

ResultRef Program::VectorRandom(ElementType type, const Operand& length,
                                const RandomOptions& options, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_random();
  wire.set_type(static_cast<v1::ElementType>(type));
  wire.set_seed(options.seed);
  if (!IsNumber(options.stream, 0)) draft_->SetList(options.stream, wire.mutable_stream());
  if (!IsNumber(options.first_block, 0)) {
    draft_->SetList(options.first_block, wire.mutable_first_block());
  }
  return draft_->Result({SetCount(*draft_, length, wire.mutable_length()), MostElementBytes(type)});
}

ResultRef Program::VectorCast(ElementType type, const Operand& values, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_cast();
  wire.set_type(static_cast<v1::ElementType>(type));
  return draft_->Result({draft_->SetList(values, wire.mutable_values()), MostElementBytes(type)});
}

ResultRef Program::VectorCompute(Formula formula, const Operand& a, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_compute();
  wire.set_formula(static_cast<v1::Formula>(formula));
  return draft_->Result({draft_->SetList(a, wire.mutable_a()), kWordBytes});
}

ResultRef Program::VectorCompute(Formula formula, const Operand& a, const Operand& b,
                                 Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_compute();
  wire.set_formula(static_cast<v1::Formula>(formula));
  const bool compares = formula >= Formula::kEqual && formula <= Formula::kGreaterOrEqual;
  return draft_->Result({draft_->SetBatch({{a, wire.mutable_a()}, {b, wire.mutable_b()}}),
                         compares ? kFlagBytes : kWordBytes});
}

ResultRef Program::VectorChoose(const Operand& flags, const Operand& if_true,
                                const Operand& if_false, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_choose();
  const uint64_t rows = draft_->SetBatch({{flags, wire.mutable_flags()},
                                          {if_true, wire.mutable_if_true()},
                                          {if_false, wire.mutable_if_false()}});
  return draft_->Result({rows, kWordBytes});
}

ResultRef Program::VectorGather(const Operand& source, const Operand& indices, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_gather();
  draft_->SetList(source, wire.mutable_source());
  return draft_->Result({draft_->SetList(indices, wire.mutable_indices()), kWordBytes});
}

ResultRef Program::VectorScatter(const Operand& base, const Operand& indices, const Operand& values,
                                 Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_scatter();
  draft_->SetBatch({{indices, wire.mutable_indices()}, {values, wire.mutable_values()}});
  return draft_->Result({draft_->SetList(base, wire.mutable_base()), kWordBytes});
}

ResultRef Program::VectorReduce(const Operand& values, Fold fold, const Segments& segments,
                                Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_reduce();
  wire.set_fold(static_cast<v1::Fold>(fold));
  const uint64_t rows = SegmentsEncoder::Set(*draft_, values, segments, wire).segments;
  return SegmentsEncoder::IsWhole(segments) ? draft_->SmallResult()
                                            : draft_->Result({rows, kWordBytes});
}

ResultRef Program::VectorScan(const Operand& values, Fold fold, const ScanOptions& options,
                              Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_scan();
  wire.set_fold(static_cast<v1::Fold>(fold));
  wire.set_exclusive(options.exclusive);
  wire.set_backward(options.backward);
  return draft_->Result(
      {SegmentsEncoder::Set(*draft_, values, options.segments, wire).values, kWordBytes});
}

ResultRef Program::VectorSummedArea(const Operand& values, uint64_t row_length, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_summed_area();
  wire.set_row_length(row_length);
  return draft_->Result({draft_->SetList(values, wire.mutable_values()), kWordBytes});
}

ResultRef Program::VectorCompact(const Operand& values, const Operand& flags, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_compact();
  return draft_->Result(
      {draft_->SetBatch({{values, wire.mutable_values()}, {flags, wire.mutable_flags()}}),
       kWordBytes});
}

Program::ExpansionRefs Program::VectorExpand(const Operand& values, const Operand& counts,
                                             Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_expand();
  draft_->SetBatch({{values, wire.mutable_values()}, {counts, wire.mutable_counts()}});
  return Columns<ExpansionRefs>(draft_->UnboundedResult());
}

Program::SplitRefs Program::VectorSplit(const Operand& values, const Operand& ways,
                                        uint32_t way_count, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_split();
  wire.set_way_count(way_count);
  const uint64_t rows =
      draft_->SetBatch({{values, wire.mutable_values()}, {ways, wire.mutable_ways()}});
  const uint64_t offsets = uint64_t{std::max(way_count, 2U)} + 1;
  return Columns<SplitRefs>(draft_->Result({std::max(rows, offsets), 2 * kWordBytes}));
}

ResultRef Program::VectorSort(const Operand& keys, SortOrder order, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_sort();
  wire.set_descending(order == SortOrder::kDescending);
  return draft_->Result({draft_->SetList(keys, wire.mutable_keys()), kWordBytes});
}

Program::PairRefs Program::VectorSort(const Operand& keys, const Operand& values, SortOrder order,
                                      Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_sort();
  wire.set_descending(order == SortOrder::kDescending);
  const uint64_t rows =
      draft_->SetBatch({{keys, wire.mutable_keys()}, {values, wire.mutable_values()}});
  return Columns<PairRefs>(draft_->Result({rows, 2 * kWordBytes}));
}

ResultRef Program::VectorMerge(const Operand& a_keys, const Operand& b_keys, SortOrder order,
                               Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_merge();
  wire.set_descending(order == SortOrder::kDescending);
  const uint64_t a_rows = draft_->SetList(a_keys, wire.mutable_a_keys());
  const uint64_t b_rows = draft_->SetList(b_keys, wire.mutable_b_keys());
  return draft_->Result({SumOfRows(a_rows, b_rows), kWordBytes});
}

Program::PairRefs Program::VectorMerge(const Operand& a_keys, const Operand& b_keys,
                                       const Operand& a_values, const Operand& b_values,
                                       SortOrder order, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_merge();
  wire.set_descending(order == SortOrder::kDescending);
  const uint64_t a_rows =
      draft_->SetBatch({{a_keys, wire.mutable_a_keys()}, {a_values, wire.mutable_a_values()}});
  const uint64_t b_rows =
      draft_->SetBatch({{b_keys, wire.mutable_b_keys()}, {b_values, wire.mutable_b_values()}});
  return Columns<PairRefs>(draft_->Result({SumOfRows(a_rows, b_rows), 2 * kWordBytes}));
}

ResultRef Program::VectorSearch(const Operand& sorted, const Operand& keys,
                                const SearchOptions& options, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_search();
  wire.set_descending(options.order == SortOrder::kDescending);
  wire.set_after_equal(options.after_equal);
  draft_->SetList(sorted, wire.mutable_sorted());
  return draft_->Result({draft_->SetList(keys, wire.mutable_keys()), kWordBytes});
}

ResultRef Program::VectorSpmv(const Operand& offsets, const Operand& columns, const Operand& values,
                              const Operand& x, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_spmv();
  const uint64_t fences = draft_->SetList(offsets, wire.mutable_offsets());
  draft_->SetBatch({{columns, wire.mutable_columns()}, {values, wire.mutable_values()}});
  draft_->SetList(x, wire.mutable_x());
  // Exact, so that a loop that carries a product does not seem to lengthen it.
  const uint64_t rows = fences == 0 || fences >= Draft::kUnboundedRows ? fences : fences - 1;
  return draft_->Result({rows, kWordBytes});
}

Program::SolutionRefs Program::VectorTridiagonal(const Operand& lower, const Operand& diagonal,
                                                 const Operand& upper, const Operand& right,
                                                 uint64_t size, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_tridiagonal();
  wire.set_size(size);
  const uint64_t rows = draft_->SetBatch({{lower, wire.mutable_lower()},
                                          {diagonal, wire.mutable_diagonal()},
                                          {upper, wire.mutable_upper()},
                                          {right, wire.mutable_right()}});
  return Columns<SolutionRefs>(draft_->Result({rows, kWordBytes + kFlagBytes}));
}

}  // namespace hearth
