// A resident vector whose element type a command learns as it runs.
#pragma once

#include <hearth/structure.h>

#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "client/formats/number_column.h"

namespace hearth::cli {

class DeviceColumn : public Structure {
 public:
  // Takes over a vector that a Program returned.
  DeviceColumn(const Client& client, ResidentColumn column, ElementType type)
      : Structure(client, column.vector), size_(column.length), type_(type) {}

  static absl::StatusOr<DeviceColumn> Open(const Client& client, const std::string& name,
                                           const CallOptions& call);
  static absl::StatusOr<DeviceColumn> Upload(const Client& client,
                                             const formats::NumberColumn& values,
                                             const CallOptions& call);

  uint64_t size() const { return size_; }
  ElementType type() const { return type_; }
  VectorSlice slice() const { return {handle(), 0, size_}; }

  // All at one moment, whoever writes to it meanwhile.
  absl::StatusOr<formats::NumberColumn> Download(const CallOptions& call) const;
  // Gives the vector the name, which must be new or another vector's. Returns its revision.
  absl::StatusOr<uint64_t> Publish(const std::string& name, const CallOptions& call) const;

 private:
  DeviceColumn(Structure structure, uint64_t size, ElementType type)
      : Structure(std::move(structure)), size_(size), type_(type) {}

  uint64_t size_;
  ElementType type_;
};

// One of a program's results, which is of this type.
absl::StatusOr<formats::NumberColumn> ReadResult(const Results& results, ResultRef ref,
                                                 ElementType type);

}  // namespace hearth::cli
