// A manager's settings, and the diagram under its named functions.
#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "kernels/bdd/order.h"
#include "server/engine/manager.h"
#include "server/images/columns.h"
#include "server/images/exporters.h"
#include "server/images/member_handles.h"
#include "server/images/settings.h"

namespace hearth::server {
namespace images {
namespace {

// `variables` is all of them, from the top down.
records::Order StoredOrder(std::span<const uint32_t> variables) {
  const auto rest = std::is_sorted_until(variables.rbegin(), variables.rend(), std::greater());
  records::Order order;
  order.set_top(Pack(variables.first(variables.rend() - rest)));
  return order;
}

// Adds parts of the settings of a locked manager to effects.
class SettingsReader {
 public:
  explicit SettingsReader(const ExportSource& source)
      : source_(source),
        workshop_(source),
        access_(std::make_shared<Access>(source.structure)),
        manager_(static_cast<Manager&>(*source.structure)) {}

  uint32_t variable_count() const { return manager_.variable_count(); }

  records::Effect NewEffect() const {
    records::Effect effect = EffectOn(source_);
    effect.mutable_manager_settings()->set_variable_count(variable_count());
    return effect;
  }

  absl::Status AddOrder(records::ManagerSettings& settings) const {
    HEARTH_ASSIGN_OR_RETURN(const std::vector<OrderEntry> entries, Entries());
    std::vector<uint32_t> order(entries.size());
    for (uint32_t level = 0; level < order.size(); ++level) {
      order[level] = entries[level].variable ^ level;
    }
    *settings.mutable_order() = StoredOrder(order);
    return absl::OkStatus();
  }

  absl::Status AddAutoSift(records::ManagerSettings& settings) const {
    using kernels::bdd::Header;
    static_assert(sizeof(Header) <= kInlineBytes);
    HEARTH_ASSIGN_OR_RETURN(
        const std::string header,
        workshop_.ReadRegion(access_, kernels::kHeaderRegion, 0, sizeof(Header)));
    settings.set_auto_sift(Unpack<Header>(header).front().sifts_itself);
    return absl::OkStatus();
  }

  // The group of each variable.
  absl::StatusOr<std::vector<uint32_t>> Groups() const {
    HEARTH_ASSIGN_OR_RETURN(const std::vector<OrderEntry> entries, Entries());
    std::vector<uint32_t> groups(entries.size());
    std::ranges::transform(entries, groups.begin(), &OrderEntry::group);
    return groups;
  }

  std::string NameOf(uint32_t variable) const { return manager_.names().Get(variable); }

 private:
  using OrderEntry = kernels::bdd::OrderEntry;

  // In pieces that travel inside a job, so that a change is logged even if memory is full.
  absl::StatusOr<std::vector<OrderEntry>> Entries() const {
    const uint64_t bytes = variable_count() * sizeof(OrderEntry);
    std::string entries;
    while (entries.size() < bytes) {
      HEARTH_ASSIGN_OR_RETURN(
          const std::string piece,
          workshop_.ReadRegion(access_, kernels::bdd::kOrderRegion, entries.size(),
                               std::min<uint64_t>(kInlineBytes, bytes - entries.size())));
      entries += piece;
    }
    return Unpack<OrderEntry>(entries);
  }

  const ExportSource& source_;
  Workshop workshop_;
  std::shared_ptr<Access> access_;
  Manager& manager_;
};

void AddName(records::ManagerSettings& settings, uint32_t variable, std::string name) {
  Append(*settings.mutable_named(), variable);
  settings.add_names(std::move(name));
}

void AddGroup(records::ManagerSettings& settings, uint32_t variable, uint32_t group) {
  Append(*settings.mutable_grouped(), variable);
  Append(*settings.mutable_groups(), group);
}

}  // namespace

absl::StatusOr<Image::Filler> CaptureManager(const ExportSource& source, records::Create& create) {
  create.mutable_manager();
  const SettingsReader reader(source);
  std::vector<records::Effect> effects{reader.NewEffect()};
  records::ManagerSettings& first = *effects.front().mutable_manager_settings();
  HEARTH_RETURN_IF_ERROR(reader.AddOrder(first));
  HEARTH_RETURN_IF_ERROR(reader.AddAutoSift(first));
  HEARTH_ASSIGN_OR_RETURN(const std::vector<uint32_t> groups, reader.Groups());
  for (uint32_t variable = 0; variable < groups.size(); ++variable) {
    if (groups[variable] != 0) AddGroup(first, variable, groups[variable]);
  }
  const uint64_t most_bytes = Workshop(source).RowsPerChunk(1);
  uint64_t bytes = 0;
  for (uint32_t variable = 0; variable < groups.size(); ++variable) {
    std::string name = reader.NameOf(variable);
    if (name.empty()) continue;
    if (bytes > most_bytes) {
      effects.push_back(reader.NewEffect());
      bytes = 0;
    }
    bytes += name.size();
    AddName(*effects.back().mutable_manager_settings(), variable, std::move(name));
  }
  return Image::Filler([effects = std::move(effects)](const ExportSource& later, EffectSink sink) {
    for (records::Effect effect : effects) {
      effect.set_structure(later.id);
      HEARTH_RETURN_IF_ERROR(sink(std::move(effect)));
    }
    return absl::OkStatus();
  });
}

absl::Status ExportFunctions(const ExportSource& source, std::span<const ExportedName> names,
                             EffectSink sink) {
  const Workshop workshop(source);
  // Nodes, edges and the order that they are in, which one instruction gives together.
  std::vector<Value> exported;
  HEARTH_RETURN_IF_ERROR(WithMembers(
      source, names, [&](const std::shared_ptr<Access>& owner, std::span<const uint64_t> handles) {
        const Value functions = HostValue(kU64, Pack(handles));
        HEARTH_ASSIGN_OR_RETURN(
            exported,
            workshop.Call(owner, {.opcode = kernels::Opcode::kBddExport,
                                  .operands = {Given("functions", functions)},
                                  .outputs = {{kU32, kMostElements}, {kU32}, {kU32, kMostElements}},
                                  .lengthy = true}));
        return absl::OkStatus();
      }));

  // The rows are the nodes and then the functions, which are as wide.
  constexpr uint64_t kRowBytes = 3 * sizeof(uint32_t);
  const uint64_t nodes = exported[0].length / 3;
  const uint64_t rows = nodes + names.size();
  const auto edges = Unpack<uint32_t>(workshop.Read(exported[1]));
  return ForEachChunk(workshop, rows, kRowBytes, [&](uint64_t first, uint64_t count) {
    records::Effect effect = EffectOn(source);
    records::Diagram& diagram = *effect.mutable_diagram();
    diagram.set_variable_count(exported[2].length);
    if (first == 0) {
      *diagram.mutable_order() = StoredOrder(Unpack<uint32_t>(workshop.Read(exported[2])));
    }
    if (first < nodes) {
      diagram.set_nodes(workshop.Read(exported[0], first * kRowBytes,
                                      std::min(count, nodes - first) * kRowBytes));
    }
    for (uint64_t row = std::max(first, nodes); row < first + count; ++row) {
      Append(*diagram.mutable_members(), names[row - nodes].member);
      Append(*diagram.mutable_edges(), edges[row - nodes]);
    }
    diagram.set_continued(first + count < rows);
    return sink(std::move(effect));
  });
}

}  // namespace images

absl::StatusOr<records::Effect> SettingsEffect(const ExportSource& source,
                                               const SettingsChange& change) {
  const images::SettingsReader reader(source);
  records::Effect effect = reader.NewEffect();
  records::ManagerSettings& settings = *effect.mutable_manager_settings();
  std::vector<uint32_t> variables = change.variables;
  std::erase_if(variables, [&](uint32_t variable) { return variable >= reader.variable_count(); });
  switch (change.what) {
    case SettingsChange::kVariableCount:
      break;
    case SettingsChange::kNames:
      for (const uint32_t variable : variables) {
        images::AddName(settings, variable, reader.NameOf(variable));
      }
      break;
    case SettingsChange::kOrder:
      HEARTH_RETURN_IF_ERROR(reader.AddOrder(settings));
      break;
    case SettingsChange::kAutoSift:
      HEARTH_RETURN_IF_ERROR(reader.AddAutoSift(settings));
      break;
    case SettingsChange::kGroups: {
      HEARTH_ASSIGN_OR_RETURN(const std::vector<uint32_t> groups, reader.Groups());
      for (const uint32_t variable : variables) {
        images::AddGroup(settings, variable, groups[variable]);
      }
      break;
    }
  }
  return effect;
}

}  // namespace hearth::server
