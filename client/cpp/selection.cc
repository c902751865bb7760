#include <hearth/selection.h>

#include "client/cpp/failure.h"

namespace hearth {
namespace {

// Values come from memory, from a whole vector, or as one number.
uint64_t RowsOf(const Operand& values) {
  if (const auto* packed = std::get_if<Operand::Packed>(&values.source())) return packed->length;
  const auto* slice = std::get_if<VectorSlice>(&values.source());
  return slice != nullptr ? slice->length.value_or(0) : 1;
}

// Runs an instruction whose result is two columns of ranks.
template <typename Pair, typename Refs>
absl::StatusOr<Pair> RunForRanks(const Client& client, Program& program, Refs refs,
                                 const CallOptions& call) {
  const auto [first_ref, second_ref] = refs;
  const Results results = client.Run(program, call);
  HEARTH_CLIENT_LET(first, results.Get<uint64_t>(first_ref));
  HEARTH_CLIENT_LET(second, results.Get<uint64_t>(second_ref));
  return Pair{std::move(first), std::move(second)};
}

}  // namespace

template <OrderedKey Key>
auto Selection<Key>::Create(const Client& client, const Values<Key>& keys, const CallOptions& call)
    -> absl::StatusOr<Selection> {
  Program program;
  const ResultRef created = program.SelectionCreate(kElementTypeOf<Key>, keys);
  HEARTH_CLIENT_LET(handle, client.Run(program, call).One(created));
  return Adopt(client, handle, RowsOf(keys));
}

template <OrderedKey Key>
auto Selection<Key>::Open(const Client& client, std::string_view name, const CallOptions& call)
    -> absl::StatusOr<Selection> {
  HEARTH_CLIENT_LET(opened,
                    OpenAs(client, name, StructureKind::kSelection, kElementTypeOf<Key>, call));
  return Selection(std::move(opened.structure), opened.info.length);
}

template <OrderedKey Key>
absl::StatusOr<std::vector<Key>> Selection<Key>::Select(const Values<uint64_t>& ranks,
                                                        const CallOptions& call) const {
  Program program;
  const ResultRef keys = program.SelectionSelect(*this, ranks);
  return client().Run(program, call).template Get<Key>(keys);
}

template <OrderedKey Key>
absl::StatusOr<std::vector<Key>> Selection<Key>::Quantiles(const Values<double>& fractions,
                                                           const CallOptions& call) const {
  Program program;
  const ResultRef keys = program.SelectionQuantiles(*this, fractions);
  return client().Run(program, call).template Get<Key>(keys);
}

template <OrderedKey Key>
absl::StatusOr<KeyRanks> Selection<Key>::Rank(const Values<Key>& keys,
                                              const CallOptions& call) const {
  Program program;
  return RunForRanks<KeyRanks>(client(), program, program.SelectionRank(*this, keys), call);
}

template <OrderedKey Key>
absl::StatusOr<RankIntervals> Selection<Key>::Improve(const Values<uint64_t>& ranks,
                                                      const CallOptions& call) const {
  Program program;
  return RunForRanks<RankIntervals>(client(), program, program.SelectionImprove(*this, ranks),
                                    call);
}

template <OrderedKey Key>
absl::StatusOr<RankIntervals> Selection<Key>::Intervals(const CallOptions& call) const {
  Program program;
  return RunForRanks<RankIntervals>(client(), program, program.SelectionIntervals(*this), call);
}

template <OrderedKey Key>
absl::StatusOr<RankIntervals> Selection<Key>::Intervals(const Values<uint64_t>& cells,
                                                        const CallOptions& call) const {
  Program program;
  return RunForRanks<RankIntervals>(client(), program, program.SelectionIntervals(*this, cells),
                                    call);
}

template class Selection<uint32_t>;
template class Selection<uint64_t>;
template class Selection<int32_t>;
template class Selection<int64_t>;
template class Selection<float>;
template class Selection<double>;

}  // namespace hearth
