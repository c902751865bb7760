#include <hearth/array.h>

#include "client/cpp/failure.h"
#include "client/cpp/members.h"
#include "client/cpp/ragged.h"
#include "client/cpp/single_lookup.h"

namespace hearth {
namespace {

using internal::SplitInto;

absl::StatusOr<Array::Neighbors> RunForNeighbors(const Client& client, Program& program,
                                                 Program::NeighborRefs refs,
                                                 const CallOptions& call) {
  const Results results = client.Run(program, call);
  HEARTH_CLIENT_LET(indices, results.Get<uint32_t>(refs.indices));
  HEARTH_CLIENT_LET(values, results.Get<uint64_t>(refs.values));
  HEARTH_CLIENT_LET(found, results.Get<uint8_t>(refs.found));
  return Array::Neighbors{std::move(indices), std::move(values), std::move(found)};
}

}  // namespace

absl::StatusOr<Array> Array::Create(const Client& client, const CallOptions& call) {
  Program program;
  // The handle to the empty version needs no owner: it goes with the array's.
  const ResultRef created = program.ArrayCreate().structure;
  HEARTH_CLIENT_LET(handle, client.Run(program, call).One(created));
  return Adopt(client, handle);
}

absl::StatusOr<OpenedArray> Array::Open(const Client& client, std::string_view name,
                                        const CallOptions& call) {
  HEARTH_CLIENT_LET(opened,
                    OpenAs(client, name, StructureKind::kArray, ElementType::kUnspecified, call));
  return OpenedArray{Array(opened.structure),
                     Versions::Adopt(opened.structure, std::move(opened.member)),
                     opened.info.revision};
}

absl::StatusOr<Versions> Array::Empty(const CallOptions& call) const {
  Program program;
  return internal::RunAndAdopt<Versions>(*this, program, program.ArrayEmpty(*this), call);
}

absl::StatusOr<Versions> Array::Update(const Versions& versions, const Values<uint32_t>& indices,
                                       const Values<uint64_t>& values,
                                       const CallOptions& call) const {
  return Update(versions, indices, values, 0, call);
}

absl::StatusOr<Versions> Array::Update(const Versions& versions, const Values<uint32_t>& indices,
                                       const Values<uint64_t>& values,
                                       const Values<uint32_t>& follows,
                                       const CallOptions& call) const {
  Program program;
  const ResultRef made = program.ArrayUpdate(*this, versions, indices, values, follows);
  return internal::RunAndAdopt<Versions>(*this, program, made, call);
}

absl::StatusOr<Versions> Array::Remove(const Versions& versions, const Values<uint32_t>& indices,
                                       const Values<uint32_t>& follows,
                                       const CallOptions& call) const {
  Program program;
  const ResultRef made = program.ArrayRemove(*this, versions, indices, follows);
  return internal::RunAndAdopt<Versions>(*this, program, made, call);
}

absl::StatusOr<Versions> Array::Write(const Versions& version, const Values<uint32_t>& indices,
                                      const Values<uint64_t>& values,
                                      const Values<uint8_t>& present,
                                      const CallOptions& call) const {
  Program program;
  const ResultRef made = program.ArrayWrite(*this, version, indices, values, present);
  return internal::RunAndAdopt<Versions>(*this, program, made, call);
}

absl::StatusOr<Versions> Array::Duplicate(const Versions& versions, const CallOptions& call) const {
  Program program;
  const ResultRef made = program.ArrayDuplicate(*this, versions);
  return internal::RunAndAdopt<Versions>(*this, program, made, call);
}

absl::StatusOr<Array::Lookups> Array::Lookup(const Versions& versions,
                                             const Values<uint32_t>& indices,
                                             const CallOptions& call) const {
  Program program;
  const Program::LookupRefs lookups = program.ArrayLookup(*this, versions, indices);
  const Results results = client().Run(program, call);
  HEARTH_CLIENT_LET(values, results.Get<uint64_t>(lookups.values));
  HEARTH_CLIENT_LET(found, results.Get<uint8_t>(lookups.found));
  return Lookups{std::move(values), std::move(found)};
}

absl::StatusOr<std::optional<uint64_t>> Array::Get(const Versions& version, uint32_t index,
                                                   const CallOptions& call) const {
  if (version.handles().size() == 1 && call.timeout == absl::InfiniteDuration() &&
      call.cancellation == nullptr) {
    const internal::SingleLookup single{handle(), version.handles().front(), index};
    if (const auto answer = single.Try(client())) {
      return answer->found ? std::optional(answer->value) : std::nullopt;
    }
  }
  Program program;
  const Program::LookupRefs lookup =
      program.ArrayLookup(*this, version.handles(), absl::MakeConstSpan(&index, 1));
  const Results results = client().Run(program, call);
  HEARTH_CLIENT_LET(value, results.One(lookup.values));
  HEARTH_CLIENT_LET(found, results.One<uint8_t>(lookup.found));
  return found != 0 ? std::optional(value) : std::nullopt;
}

absl::StatusOr<std::vector<uint64_t>> Array::Size(const Versions& versions,
                                                  const CallOptions& call) const {
  Program program;
  const ResultRef sizes = program.ArraySize(*this, versions);
  return client().Run(program, call).Get<uint64_t>(sizes);
}

absl::StatusOr<Array::Neighbors> Array::First(const Versions& versions,
                                              const CallOptions& call) const {
  Program program;
  return RunForNeighbors(client(), program, program.ArrayFirst(*this, versions), call);
}

absl::StatusOr<Array::Neighbors> Array::Last(const Versions& versions,
                                             const CallOptions& call) const {
  Program program;
  return RunForNeighbors(client(), program, program.ArrayLast(*this, versions), call);
}

absl::StatusOr<Array::Neighbors> Array::Next(const Versions& versions,
                                             const Values<uint32_t>& indices,
                                             const CallOptions& call) const {
  Program program;
  return RunForNeighbors(client(), program, program.ArrayNext(*this, versions, indices), call);
}

absl::StatusOr<Array::Neighbors> Array::Previous(const Versions& versions,
                                                 const Values<uint32_t>& indices,
                                                 const CallOptions& call) const {
  Program program;
  return RunForNeighbors(client(), program, program.ArrayPrevious(*this, versions, indices), call);
}

absl::StatusOr<std::vector<Array::Entries>> Array::Range(const Versions& versions,
                                                         const Values<uint32_t>& first,
                                                         const Values<uint32_t>& last,
                                                         uint64_t limit,
                                                         const CallOptions& call) const {
  Program program;
  const Program::RangeRefs range = program.ArrayRange(*this, versions, first, last, limit);
  const Results results = client().Run(program, call);
  std::vector<Entries> rows;
  HEARTH_CLIENT_TRY(SplitInto(rows, &Entries::indices, results, range.counts, range.indices));
  HEARTH_CLIENT_TRY(SplitInto(rows, &Entries::values, results, range.counts, range.values));
  return rows;
}

absl::StatusOr<std::vector<std::vector<uint32_t>>> Array::Find(const Versions& versions,
                                                               const Values<uint64_t>& values,
                                                               const CallOptions& call) const {
  Program program;
  const Program::FindRefs found = program.ArrayFind(*this, versions, values);
  return internal::Split<uint32_t>(client().Run(program, call), found.counts, found.indices);
}

absl::StatusOr<std::vector<Array::Changes>> Array::Diff(const Versions& before,
                                                        const Versions& after,
                                                        const CallOptions& call) const {
  Program program;
  const Program::DiffRefs diff = program.ArrayDiff(*this, before, after);
  const Results results = client().Run(program, call);
  std::vector<Changes> rows;
  HEARTH_CLIENT_TRY(SplitInto(rows, &Changes::indices, results, diff.counts, diff.indices));
  HEARTH_CLIENT_TRY(SplitInto(rows, &Changes::values, results, diff.counts, diff.values));
  HEARTH_CLIENT_TRY(SplitInto(rows, &Changes::present, results, diff.counts, diff.present));
  return rows;
}

}  // namespace hearth
