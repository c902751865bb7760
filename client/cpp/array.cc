#include <hearth/array.h>

#include "client/cpp/failure.h"
#include "client/cpp/members.h"

namespace hearth {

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
                     Versions::Adopt(opened.structure, std::move(opened.member)), opened.revision};
}

absl::StatusOr<Versions> Array::Empty(const CallOptions& call) const {
  Program program;
  return internal::RunAndAdopt<Versions>(*this, program, program.ArrayEmpty(*this), call);
}

absl::StatusOr<Versions> Array::Update(const Versions& versions, const Values<uint32_t>& indices,
                                       const Values<uint64_t>& values,
                                       const CallOptions& call) const {
  Program program;
  const ResultRef made = program.ArrayUpdate(*this, versions, indices, values);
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
  Program program;
  const Program::LookupRefs lookup =
      program.ArrayLookup(*this, version.handles(), absl::MakeConstSpan(&index, 1));
  const Results results = client().Run(program, call);
  HEARTH_CLIENT_LET(value, results.One(lookup.values));
  HEARTH_CLIENT_LET(found, results.One<uint8_t>(lookup.found));
  return found != 0 ? std::optional(value) : std::nullopt;
}

}  // namespace hearth
