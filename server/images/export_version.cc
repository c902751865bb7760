// One version of an array, as its difference from the nearest that has been written.
#include <optional>
#include <vector>

#include "server/images/member_handles.h"
#include "server/images/version_writer.h"

namespace hearth::server::images {
namespace {

using kernels::Opcode;

// A difference this small is not worth another walk over the array to better.
constexpr uint64_t kFewChanges = 8;

struct Difference {
  uint64_t base;
  // Counts, indices, values and flags, as kEsfaDiff gives them.
  std::vector<Value> columns;

  uint64_t size() const { return columns[1].length; }
};

absl::Status WriteDifference(const Workshop& workshop, const Difference& difference,
                             VersionWriter& writer) {
  return ForEachChunk(
      workshop, difference.size(), VersionWriter::kChangeBytes,
      [&](uint64_t first, uint64_t count) {
        const auto part = [&](const Value& column) {
          const uint64_t width = ElementBytes(column.type);
          return workshop.Read(column, first * width, count * width);
        };
        const auto indices = Unpack<uint32_t>(part(difference.columns[1]));
        const auto values = Unpack<uint64_t>(part(difference.columns[2]));
        const std::string present = part(difference.columns[3]);
        for (uint64_t i = 0; i < count; ++i) {
          HEARTH_RETURN_IF_ERROR(writer.Add({indices[i], present[i] != 0, values[i]}));
        }
        return absl::OkStatus();
      });
}

// A page at a time, so that even the largest version takes little memory.
absl::Status WriteWhole(const Workshop& workshop, const std::shared_ptr<Access>& owner,
                        const Value& version, VersionWriter& writer) {
  const uint64_t page = workshop.RowsPerChunk(VersionWriter::kChangeBytes);
  const Value last = Value::OfNumber(uint32_t{UINT32_MAX});
  for (uint64_t next = 0; next <= UINT32_MAX;) {
    const Value first = Value::OfNumber(static_cast<uint32_t>(next));
    HEARTH_ASSIGN_OR_RETURN(
        const std::vector<Value> listed,
        workshop.Call(owner, {.opcode = Opcode::kEsfaRange,
                              .operands = {Given("version", version), Given("first", first),
                                           Given("last", last)},
                              .outputs = {{kU64}, {kU32, kMostElements}, {kU64, kMostElements}},
                              .immediates = {page}}));
    const auto indices = Unpack<uint32_t>(workshop.Read(listed[1]));
    const auto values = Unpack<uint64_t>(workshop.Read(listed[2]));
    for (size_t i = 0; i < indices.size(); ++i) {
      HEARTH_RETURN_IF_ERROR(writer.Add({indices[i], true, values[i]}));
    }
    if (indices.size() < page) break;
    next = uint64_t{indices.back()} + 1;
  }
  return absl::OkStatus();
}

// Absent if the empty version is as near as any candidate.
absl::StatusOr<std::optional<Difference>> LeastDifference(const Workshop& workshop,
                                                          const std::shared_ptr<Access>& owner,
                                                          const Value& version,
                                                          std::span<const ExportedName> candidates,
                                                          std::span<const uint64_t> handles) {
  std::optional<Difference> least;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Value before = Value::OfNumber(handles[i]);
    HEARTH_ASSIGN_OR_RETURN(
        std::vector<Value> columns,
        workshop.Call(
            owner,
            {.opcode = Opcode::kEsfaDiff,
             .operands = {Given("before", before), Given("after", version)},
             .outputs = {
                 {kU64}, {kU32, kMostElements}, {kU64, kMostElements}, {kU8, kMostElements}}}));
    Difference difference{candidates[i].member, std::move(columns)};
    if (!least || difference.size() < least->size()) least = std::move(difference);
    if (least->size() <= kFewChanges) return least;
  }
  if (!least) return least;
  HEARTH_ASSIGN_OR_RETURN(const std::vector<Value> size,
                          workshop.Call(owner, {.opcode = Opcode::kEsfaSize,
                                                .operands = {Given("version", version)},
                                                .outputs = {{kU64}},
                                                .lengthy = true}));
  if (size.front().number(0) <= least->size()) least.reset();
  return least;
}

}  // namespace

absl::Status ExportVersion(const ExportSource& source, const ExportedName& name,
                           std::span<const ExportedName> candidates, EffectSink sink) {
  std::vector<ExportedName> versions;
  for (const ExportedName& candidate : candidates) {
    if (candidate.member != 0) versions.push_back(candidate);
  }
  versions.push_back(name);
  const Workshop workshop(source);
  return WithMembers(
      source, versions,
      [&](const std::shared_ptr<Access>& owner, std::span<const uint64_t> handles) {
        const Value version = Value::OfNumber(handles.back());
        HEARTH_ASSIGN_OR_RETURN(
            const std::optional<Difference> least,
            LeastDifference(workshop, owner, version,
                            std::span(versions).first(versions.size() - 1), handles));
        VersionWriter writer(source, sink);
        HEARTH_RETURN_IF_ERROR(writer.Begin(name.member, least ? least->base : 0));
        HEARTH_RETURN_IF_ERROR(least ? WriteDifference(workshop, *least, writer)
                                     : WriteWhole(workshop, owner, version, writer));
        return writer.Flush();
      });
}

}  // namespace hearth::server::images
