#include <hearth/structure.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/failure.h"
#include "client/cpp/session.h"
#include "hearth/v1/service.pb.h"

namespace hearth {
namespace {

std::string Describe(StructureKind kind, ElementType type) {
  std::string text = kind == StructureKind::kArray ? "an " : "a ";
  text += StructureKindName(kind);
  if (type != ElementType::kUnspecified) text.append(" of ").append(ElementTypeName(type));
  return text;
}

// Handles that were made before the newest lease went with their own. Finding that out from the
// daemon would take a round trip for each.
void ReleaseUnlessLost(internal::Session& session, const internal::Lease& newest_when_made,
                       internal::ReleaseQueue::Entry entry) {
  if (&session.lease() == &newest_when_made) session.Release(std::move(entry));
}

}  // namespace

class Structure::Owner {
 public:
  Owner(Client client, Handle handle) : client_(std::move(client)), handle_(handle) {}
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() { ReleaseUnlessLost(*client_.session_, lease_, {.handles = {handle_}}); }

  const Client& client() const { return client_; }
  Handle handle() const { return handle_; }

 private:
  Client client_;
  const internal::Lease& lease_ = client_.session_->lease();
  Handle handle_;
};

Structure::Structure(const Client& client, Handle handle)
    : owner_(std::make_shared<Owner>(client, handle)) {}

const Client& Structure::client() const { return owner_->client(); }

Handle Structure::handle() const { return owner_->handle(); }

absl::StatusOr<uint64_t> Structure::Bind(std::string_view name, Replace replace,
                                         const CallOptions& call) const {
  Program program;
  const ResultRef revision = program.Bind(name, *this, replace);
  return client().Run(program, call).One(revision);
}

absl::StatusOr<ProgressReport> Structure::Progress() const {
  internal::Session& session = *client().session_;
  v1::ProgressRequest request;
  request.set_lease(session.lease().id());
  request.set_handle(handle());
  v1::ProgressResponse response;
  HEARTH_CLIENT_TRY(session.Query("Progress", request, response));
  return ProgressReport{.done = response.done(),
                        .total = response.total(),
                        .nodes = response.nodes(),
                        .memory_bytes = response.memory_bytes()};
}

absl::StatusOr<Structure::Opened> Structure::OpenAs(const Client& client, std::string_view name,
                                                    StructureKind kind, ElementType type,
                                                    const CallOptions& call) {
  Program program;
  const Program::StructureRefs opened = program.Open(name);
  const Results results = client.Run(program, call);
  HEARTH_CLIENT_LET(handle, results.One(opened.structure));
  const Structure structure(client, handle);
  HEARTH_CLIENT_LET(member, results.Get<Handle>(opened.member));
  HEARTH_CLIENT_LET(info, results.Name(opened.structure));
  if (info.kind == kind && (type == ElementType::kUnspecified || info.element_type == type)) {
    return Opened{structure, std::move(member), std::move(info)};
  }
  client.session_->Release({info.kind, handle, std::move(member)});
  return internal::FailType(absl::StrCat("\"", absl::Utf8SafeCHexEscape(info.name), "\" is ",
                                         Describe(info.kind, info.element_type), ", not ",
                                         Describe(kind, type)));
}

void Structure::ReleaseLater(StructureKind kind, uint64_t member) const {
  client().session_->Release({kind, handle(), {member}});
}

class Members::Owner {
 public:
  Owner(Structure structure, StructureKind kind, std::vector<Handle> handles)
      : structure_(std::move(structure)), kind_(kind), handles_(std::move(handles)) {}
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  // This runs before `structure_` goes, so members are always queued ahead of their structure.
  ~Owner() {
    ReleaseUnlessLost(*structure_.client().session_, lease_,
                      {kind_, structure_.handle(), std::move(handles_)});
  }

  const Structure& structure() const { return structure_; }
  const std::vector<Handle>& handles() const { return handles_; }

 private:
  Structure structure_;
  const internal::Lease& lease_ = structure_.client().session_->lease();
  StructureKind kind_;
  std::vector<Handle> handles_;
};

Members::Members(const Structure& structure, StructureKind kind, std::vector<Handle> handles)
    : owner_(std::make_shared<Owner>(structure, kind, std::move(handles))),
      handles_(owner_->handles()) {}

void Members::Narrow(size_t offset, size_t length) {
  handles_ = handles_.subspan(std::min(offset, size()), length);
}

absl::StatusOr<uint64_t> Members::Bind(std::string_view name, Replace replace,
                                       const CallOptions& call) const {
  if (size() != 1) {
    return internal::FailArgument(
        absl::StrCat("a name is for one member, and this batch has ", size()));
  }
  Program program;
  const ResultRef revision = program.BindMember(name, owner_->structure(), *this, replace);
  return owner_->structure().client().Run(program, call).One(revision);
}

}  // namespace hearth
