// Lays out a graph by running Graphviz's `dot`, with no shell in between.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "client/cli/invocation.h"

namespace hearth::cli {

class Graphviz {
 public:
  static absl::StatusOr<Graphviz> Find();

  // The timeout and Ctrl-C end `dot` too.
  absl::StatusOr<std::string> ToSvg(std::string_view graph, const Invocation& invocation) const;

 private:
  explicit Graphviz(std::string program) : program_(std::move(program)) {}

  std::string program_;
};

}  // namespace hearth::cli
