#include "client/cli/device_column.h"

#include <hearth/vector.h>

#include <variant>
#include <vector>

#include "client/cpp/call_budget.h"
#include "client/status_macros.h"

namespace hearth::cli {

using formats::NumberColumn;

absl::StatusOr<DeviceColumn> DeviceColumn::Open(const Client& client, const std::string& name,
                                                const CallOptions& call) {
  HEARTH_CLIENT_LET(opened,
                    OpenAs(client, name, StructureKind::kVector, ElementType::kUnspecified, call));
  return DeviceColumn(std::move(opened.structure), opened.info.length, opened.info.element_type);
}

absl::StatusOr<DeviceColumn> DeviceColumn::Upload(const Client& client, const NumberColumn& values,
                                                  const CallOptions& call) {
  return std::visit(
      [&]<typename T>(const std::vector<T>& elements) -> absl::StatusOr<DeviceColumn> {
        HEARTH_CLIENT_LET(vector, Vector<T>::Upload(client, elements, call));
        return DeviceColumn(std::move(vector), elements.size(), kElementTypeOf<T>);
      },
      values.storage());
}

absl::StatusOr<NumberColumn> DeviceColumn::Download(const CallOptions& call) const {
  Program program;
  const ResultRef values = program.VectorRead(slice());
  return ReadResult(client().Run(program, call), values, type_);
}

absl::StatusOr<uint64_t> DeviceColumn::Publish(const std::string& name,
                                               const CallOptions& call) const {
  // A further round is needed only if another client binds or drops the name during this one.
  constexpr int kMostRounds = 100;
  const internal::CallBudget budget(call);
  for (int round = 1;; ++round) {
    const absl::StatusOr<Opened> old =
        OpenAs(client(), name, StructureKind::kVector, ElementType::kUnspecified, budget.rest());
    if (!old.ok() && ReasonOf(old.status()) != Reason::kNameNotFound) return old.status();
    absl::StatusOr<uint64_t> revision = Bind(
        name, old.ok() ? Replace::IfRevision(old->info.revision) : Replace::Never(), budget.rest());
    if (ReasonOf(revision.status()) != Reason::kNameConflict || round == kMostRounds) {
      return revision;
    }
  }
}

absl::StatusOr<NumberColumn> ReadResult(const Results& results, ResultRef ref, ElementType type) {
  return std::visit(
      [&]<typename T>(const std::vector<T>& /*none*/) -> absl::StatusOr<NumberColumn> {
        HEARTH_CLIENT_LET(values, results.Get<T>(ref));
        return NumberColumn(std::move(values));
      },
      NumberColumn(type).storage());
}

}  // namespace hearth::cli
