#include "client/cli/named_queue.h"

#include "absl/strings/str_cat.h"
#include "client/status_macros.h"

namespace hearth::cli {

QueueType QueueType::Of(const NameInfo& info) {
  return {std::string(ElementTypeName(info.element_type)),
          {info.greatest_first, info.payload_bytes}};
}

std::string QueueType::Describe() const {
  return absl::StrCat(options.greatest_first ? "max-" : "", "queue of ", key,
                      options.payload_bytes == 0
                          ? ""
                          : absl::StrCat(" with ", options.payload_bytes, "-byte payloads"));
}

absl::StatusOr<NamedQueue> OpenQueue(const Invocation& invocation, const Client& client,
                                     const std::string& name) {
  Program program;
  const ResultRef opened = program.Open(name).structure;
  const Results results = client.Run(program, invocation.call());
  HEARTH_CLIENT_LET(handle, results.One(opened));
  HEARTH_CLIENT_LET(info, results.Name(opened));
  if (info.kind != StructureKind::kQueue) {
    return absl::InvalidArgumentError(absl::StrCat("\"", name, "\" is not a queue: its kind is ",
                                                   std::string(StructureKindName(info.kind))));
  }
  return NamedQueue{handle, QueueType::Of(info)};
}

}  // namespace hearth::cli
