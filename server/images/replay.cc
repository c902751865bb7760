// The structures and names of a replay. What an effect does to a structure is its Rebuild's affair.
#include "server/images/replay.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "server/engine/engine.h"
#include "server/images/known_fields.h"
#include "server/images/member_table.h"

namespace hearth::server {
namespace {

using images::Malformed;

// What a replay keeps of each, with its place in the maps.
constexpr uint64_t kReplayBytesPerStructure = 1024;
constexpr uint64_t kReplayBytesPerName = 256;
// Over all structures, each of which also has a bound of its own.
constexpr uint64_t kMostGatheredBytes = 16 << 20;

images::NewRebuild RebuildByKind(const images::Site& site, const records::Create& create) {
  switch (create.kind_case()) {
    case records::Create::kQueue:
      return RebuildQueue(site, create.queue());
    case records::Create::kVector:
      return RebuildVector(site, create.vector());
    case records::Create::kTable:
      return RebuildTable(site, create.table());
    case records::Create::kArray:
      return RebuildArray(site);
    case records::Create::kManager:
      return RebuildManager(site);
    case records::Create::kSelection:
      return RebuildSelection(site, create.selection());
    case records::Create::kGraph:
      return RebuildGraph(site, create.graph());
    case records::Create::kGrid:
      return RebuildGrid(site, create.grid());
    default:
      return Malformed("it is of no kind");
  }
}

absl::Status AboutStructure(uint64_t id, const absl::Status& status) {
  if (status.ok()) return status;
  return Error(ToFailure(status, {}).reason(), "structure ", id, ": ", status.message());
}

}  // namespace

class Replay::State {
 public:
  State(Engine& engine, Stopper& stopper, std::shared_ptr<Tenant> into)
      : engine_(engine), stopper_(stopper), into_(std::move(into)) {}

  absl::Status Apply(const records::Record& record, uint64_t number) {
    HEARTH_RETURN_IF_ERROR(images::CheckKnownFields(record));
    for (const records::Effect& effect : record.effects()) {
      if (stopper_.Poll()) return stopper_.Why();
      HEARTH_RETURN_IF_ERROR(AboutStructure(effect.structure(), Apply(effect, number)));
      if (gathered_bytes_ > kMostGatheredBytes) HEARTH_RETURN_IF_ERROR(FlushAll());
    }
    for (const Target& target : std::exchange(unbound_, {})) EndIfUnnamed(target);
    return absl::OkStatus();
  }

  absl::StatusOr<Replayed> Finish() {
    for (auto entry = structures_.begin(); entry != structures_.end();) {
      if (entry->second.names != 0) {
        ++entry;
        continue;
      }
      result_.unnamed_structures.push_back(entry->first);
      entry = structures_.erase(entry);
    }
    // The places in the result of each structure's names.
    std::map<uint64_t, std::vector<size_t>> places;
    for (const auto& [space_name, space] : spaces_) {
      for (const auto& [name, binding] : space.names) {
        const Target& target = binding.target;
        places[target.structure].push_back(result_.names.size());
        result_.names.push_back(
            {space.tenant, name,
             std::make_shared<Access>(structures_.at(target.structure).rebuild->structure()),
             binding.revision, target.structure, target.member});
      }
    }
    for (const auto& [id, made] : structures_) {
      HEARTH_RETURN_IF_ERROR(AboutStructure(id, HandOver(id, made, places[id])));
    }
    return std::move(result_);
  }

 private:
  struct Target {
    uint64_t structure;
    uint64_t member;
  };
  struct Binding {
    Target target;
    uint64_t revision;
  };
  struct QuotaRestorer {
    void operator()(Tenant* tenant) const { tenant->RestoreQuota(); }
  };
  // It goes with its last structure: over time, a log may have more than can be in use at once.
  struct Space {
    std::shared_ptr<Tenant> tenant;
    std::unique_ptr<Tenant, QuotaRestorer> without_quota;
    images::Site site;
    Charge names_charge;
    std::map<std::string, Binding> names;
    uint64_t structures = 0;
  };
  struct Made {
    Space& space;
    Charge charge;
    std::unique_ptr<images::Rebuild> rebuild;
    // Its contents have the changes of the log's records up to this one.
    uint64_t includes_through;
    uint64_t names = 0;
  };

  absl::Status Apply(const records::Effect& effect, uint64_t number) {
    const uint64_t id = effect.structure();
    if (effect.has_create()) return Create(id, effect.create());
    const auto found = structures_.find(id);
    if (found == structures_.end()) {
      // A name must not vanish without a word.
      if (number != 0 && !effect.has_bind()) return absl::OkStatus();
      return Malformed("it has not been created, or has ended");
    }
    Made& made = found->second;
    if (effect.has_bind()) return Bind(id, made, effect.bind());
    if (effect.has_drop()) return Drop(id, made.space, effect.drop().name());
    if (effect.has_forget()) return Forget(id, effect.forget());
    if (number != 0 && number <= made.includes_through) return absl::OkStatus();

    images::Rebuild& rebuild = *made.rebuild;
    gathered_bytes_ -= rebuild.gathered_bytes();
    HEARTH_RETURN_IF_ERROR(rebuild.Apply(effect));
    gathered_bytes_ += rebuild.gathered_bytes();
    if (rebuild.gathered_bytes() != 0) gathering_.insert(id);
    if (const images::MemberTable* members = rebuild.members()) {
      result_.last_member = std::max(result_.last_member, members->last_id());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Space*> FindSpace(const std::string& written) {
    const std::string& name = into_ != nullptr ? into_->name() : written;
    if (const auto found = spaces_.find(name); found != spaces_.end()) return &found->second;
    std::shared_ptr<Tenant> tenant = into_;
    std::unique_ptr<Tenant, QuotaRestorer> without_quota;
    if (tenant == nullptr) {
      HEARTH_RETURN_IF_ERROR(CheckNamespace(name));
      HEARTH_ASSIGN_OR_RETURN(tenant, engine_.FindTenant(name));
      tenant->LiftQuota();
      without_quota.reset(tenant.get());
    }
    // Recovery must not fail for what the daemon never had to pay while it ran.
    Budget& host_memory = into_ != nullptr ? tenant->host_memory() : unlimited_;
    const images::Site site{{engine_.ServicesFor(*tenant), stopper_}, host_memory};
    return &spaces_
                .emplace(name, Space{tenant, std::move(without_quota), site, Charge(host_memory)})
                .first->second;
  }

  absl::Status Create(uint64_t id, const records::Create& create) {
    if (id == 0 || structures_.contains(id)) return Malformed("its id is 0, or is in use");
    HEARTH_ASSIGN_OR_RETURN(Space * space, FindSpace(create.space()));
    Charge charge(space->site.host_memory);
    HEARTH_RETURN_IF_ERROR(images::Pay(charge, kReplayBytesPerStructure));
    HEARTH_ASSIGN_OR_RETURN(auto rebuild, RebuildByKind(space->site, create));
    const bool changes_in_place = create.has_queue() || create.has_vector() || create.has_table();
    structures_.emplace(id, Made{*space, std::move(charge), std::move(rebuild),
                                 changes_in_place ? create.includes_through() : 0});
    ++space->structures;
    result_.last_structure = std::max(result_.last_structure, id);
    return absl::OkStatus();
  }

  absl::Status Bind(uint64_t id, Made& made, const records::Bind& bind) {
    Space& space = made.space;
    HEARTH_RETURN_IF_ERROR(space.site.workshop.services().catalog.CheckName(bind.name()));
    if (made.rebuild->structure() == nullptr) return Malformed("it is named before its last row");
    if (bind.member() != 0) {
      images::MemberTable* members = made.rebuild->members();
      if (members == nullptr) return Malformed("only arrays and BDD managers have members");
      HEARTH_RETURN_IF_ERROR(members->AddName(bind.member()));
    }
    ++made.names;
    if (const auto old = space.names.find(bind.name()); old != space.names.end()) {
      Unbind(space, old);
    }
    HEARTH_RETURN_IF_ERROR(
        images::Pay(space.names_charge, kReplayBytesPerName + bind.name().size()));
    space.names.emplace(bind.name(), Binding{{id, bind.member()}, bind.revision()});
    return absl::OkStatus();
  }

  absl::Status Drop(uint64_t id, Space& space, const std::string& name) {
    const auto found = space.names.find(name);
    if (found == space.names.end() || found->second.target.structure != id) {
      return Malformed("it does not have the name ", Quote(name), ", which is dropped");
    }
    Unbind(space, found);
    return absl::OkStatus();
  }

  void Unbind(Space& space, std::map<std::string, Binding>::iterator name) {
    const Target target = name->second.target;
    Made& made = structures_.at(target.structure);
    --made.names;
    if (target.member != 0) {
      made.rebuild->members()->RemoveName(target.member);
      unbound_.push_back(target);
    }
    unbound_.push_back({target.structure, 0});
    space.names_charge.Refund(kReplayBytesPerName + name->first.size());
    space.names.erase(name);
  }

  absl::Status Forget(uint64_t id, const records::Forget& forget) {
    HEARTH_ASSIGN_OR_RETURN(const auto members,
                            images::ReadColumn<uint64_t>("members", forget.members()));
    if (members.empty()) EndIfUnnamed({id, 0});
    for (const uint64_t member : members) EndIfUnnamed({id, member});
    return absl::OkStatus();
  }

  void EndIfUnnamed(const Target& target) {
    const auto found = structures_.find(target.structure);
    if (found == structures_.end()) return;
    images::Rebuild& rebuild = *found->second.rebuild;
    if (target.member != 0) {
      if (rebuild.members() != nullptr) rebuild.members()->EndIfUnnamed(target.member);
    } else if (found->second.names == 0) {
      gathered_bytes_ -= rebuild.gathered_bytes();
      gathering_.erase(target.structure);
      Space& space = found->second.space;
      structures_.erase(found);
      if (--space.structures == 0) spaces_.erase(spaces_.find(space.tenant->name()));
    }
  }

  absl::Status FlushAll() {
    gathered_bytes_ = 0;
    for (const uint64_t id : std::exchange(gathering_, {})) {
      HEARTH_RETURN_IF_ERROR(AboutStructure(id, structures_.at(id).rebuild->Flush()));
    }
    return absl::OkStatus();
  }

  // Finishes a structure, and gives each of its names in the result a handle to its member.
  absl::Status HandOver(uint64_t id, const Made& made, std::span<const size_t> places) {
    std::vector<uint64_t> claims;
    HEARTH_RETURN_IF_ERROR(made.rebuild->Finish(claims));
    for (const uint64_t claim : claims) result_.returned_claims.push_back({id, claim});

    std::vector<images::MemberCopy> copies;
    for (const size_t place : places) {
      const ReplayedName& name = result_.names[place];
      if (name.member == 0) continue;
      const images::MemberTable& members = *made.rebuild->members();
      HEARTH_ASSIGN_OR_RETURN(const uint64_t handle, members.HandleOf(name.member));
      copies.push_back({members.owner(), handle, name.access.get()});
    }
    HEARTH_ASSIGN_OR_RETURN(const auto handles, CopyMembers(made.space.site.workshop, copies));
    for (size_t i = 0; i < copies.size(); ++i) {
      copies[i].to->NoteHandlesIssued();
      copies[i].to->set_named_member(handles[i]);
    }
    return absl::OkStatus();
  }

  Engine& engine_;
  Stopper& stopper_;
  const std::shared_ptr<Tenant> into_;
  Budget unlimited_{UINT64_MAX};
  std::map<std::string, Space> spaces_;
  std::map<uint64_t, Made> structures_;
  // What has lost a name in this record.
  std::vector<Target> unbound_;
  // The structures that may have gathered effects.
  std::set<uint64_t> gathering_;
  uint64_t gathered_bytes_ = 0;
  Replayed result_;
};

Replay::Replay(Engine& engine, Stopper& stopper, std::shared_ptr<Tenant> into)
    : state_(std::make_unique<State>(engine, stopper, std::move(into))) {}

Replay::~Replay() = default;

absl::Status Replay::Apply(const records::Record& record, uint64_t number) {
  return state_->Apply(record, number);
}

absl::StatusOr<Replayed> Replay::Finish() && { return std::exchange(state_, nullptr)->Finish(); }

}  // namespace hearth::server
