#include "client/cli/offload_session.h"

#include <fcntl.h>

#include <cstdio>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cli/complain.h"
#include "client/cli/find_program.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

constexpr char kPreloadName[] = "hearth-offload.so";

absl::StatusOr<std::string> FindPreloadedLibrary() {
  std::error_code ignored;
  const std::filesystem::path folder =
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const auto& path :
       {folder / kPreloadName, folder.parent_path() / "lib/hearth" / kPreloadName}) {
    if (access(path.c_str(), R_OK) != 0) continue;
    if (!absl::StrContains(path.native(), ':')) return path.native();
    return absl::NotFoundError(
        absl::StrCat("the dynamic linker takes no path with a colon, as in ", path.native()));
  }
  return absl::NotFoundError(
      absl::StrCat("there is no ", kPreloadName, " beside this command, or in ../lib/hearth/"));
}

absl::StatusOr<std::string> FindUsersProgram(const std::vector<std::string>& words) {
  if (words.empty()) return absl::InvalidArgumentError("a program is needed, after --");
  const std::string& name = words.front();
  if (!absl::StrContains(name, '/')) {
    if (std::optional<std::string> path = FindProgram(name)) return *path;
    return absl::InvalidArgumentError(absl::StrCat("there is no program \"", name, "\" on PATH"));
  }
  std::error_code ignored;
  const bool allowed = access(name.c_str(), X_OK) == 0;
  const int error = allowed ? EACCES : errno;
  if (allowed && std::filesystem::is_regular_file(name, ignored)) return name;
  return absl::InvalidArgumentError(
      absl::StrCat("cannot run ", name, ": ", std::generic_category().message(error)));
}

}  // namespace

absl::StatusOr<OffloadSession> OffloadSession::Prepare(const std::vector<std::string>& words) {
  OffloadSession session;
  HEARTH_CLIENT_LET(path, FindUsersProgram(words));
  session.path_ = path;
  const absl::StatusOr<std::string> library = FindPreloadedLibrary();
  session.obstacle_ =
      library.ok() ? offload::WhyNotHookable(path) : std::string(library.status().message());
  HEARTH_CLIENT_LET(
      child, offload::ChildProgram::Hold(path, words, library.value_or(""), session.broker_name_));
  session.child_ = std::move(child);
  return session;
}

absl::StatusOr<int> OffloadSession::Run(offload::Broker* broker, const Invocation& invocation,
                                        bool keep_output) {
  bool with_library = broker != nullptr && obstacle_.empty();
  if (with_library) {
    const absl::Status started = broker->Start(broker_name_);
    with_library = started.ok();
    obstacle_ = std::string(started.message());
  }
  HEARTH_CLIENT_TRY(child_->Release(with_library));
  // The far end of a pipe then sees the program close it.
  if (const offload::Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC)); nothing) {
    dup2(nothing.get(), STDIN_FILENO);
    if (!keep_output) dup2(nothing.get(), STDOUT_FILENO);
  }
  absl::StatusOr<int> status = child_->Wait(invocation.call().timeout);
  if (!with_library) return status;
  broker->Stop();
  if (broker->object_count() == 0) {
    obstacle_ = absl::StrCat("the dynamic linker of ", path_, " did not load ", kPreloadName);
  }
  return status;
}

absl::StatusOr<offload::Plan> ReadOffloadPlan(const std::string& path) {
  if (path == "-") return absl::InvalidArgumentError("a plan cannot come from standard input");
  if (access(path.c_str(), F_OK) == 0 || errno != ENOENT) return offload::Plan::Read(path);
  return absl::InvalidArgumentError(absl::StrCat(
      "there is no plan ", path, ". Make one with `hearth offload profile -- PROGRAM`"));
}

void PrintOffloadJson(const Json& object) { std::fputs(ToLine(object).c_str(), stderr); }

}  // namespace hearth::cli
