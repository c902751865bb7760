#include "tests/harness/test_daemon.h"

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "server/daemon.h"

namespace hearth::testing {
namespace {

std::string Environment(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? otherwise : value;
}

}  // namespace

TestDaemon::TestDaemon(const DaemonOptions& options) {
  server::DaemonOptions settings{
      .listen = {"127.0.0.1:0"}, .metrics = {}, .drain = std::chrono::seconds(2)};
  settings.engine = {.limits = options.limits, .quota = options.quota};
  if (options.unix_socket) {
    std::string folder = std::filesystem::temp_directory_path() / "hearth-XXXXXX";
    if (mkdtemp(folder.data()) != nullptr) socket_folder_ = folder;
    settings.listen = {"unix:" + folder + "/socket"};
  }
  settings.device = {
      .backend = Backend() == "cuda" ? server::BackendChoice::kCuda : server::BackendChoice::kCpu,
      .threads = 2,
      .memory_bytes = options.memory_bytes,
      .run_to_completion =
          options.run_to_completion || Environment("HEARTH_TEST_RUN_TO_COMPLETION", "0") == "1",
      .tiny = options.tiny};
  if (options.idle_millis) settings.device.idle_nanos = *options.idle_millis * 1'000'000;
  if (options.resident_millis != 0) {
    settings.device.resident_nanos = options.resident_millis * 1'000'000;
  }
  if (!options.data_directory.empty()) settings.durability = {.directory = options.data_directory};
  if (options.adjust) options.adjust(settings);
  auto daemon =
      options.recover ? server::Daemon::Start(settings) : server::Daemon::Listen(settings);
  if (!daemon.ok()) {
    std::cerr << "the test daemon did not start: " << daemon.status().message() << '\n';
    std::_Exit(1);
  }
  daemon_ = *std::move(daemon);
}

TestDaemon::~TestDaemon() {
  daemon_.reset();
  std::error_code ignored;
  if (!socket_folder_.empty()) std::filesystem::remove_all(socket_folder_, ignored);
}

std::string TestDaemon::address() const { return daemon_->addresses().front(); }

double TestDaemon::Metric(std::string_view prefix) const {
  std::istringstream text(daemon_->MetricsText());
  double sum = 0;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with(prefix)) sum += std::stod(line.substr(line.rfind(' ') + 1));
  }
  return sum;
}

std::string Backend() {
  std::string backend = Environment("HEARTH_TEST_BACKEND", "cpu");
  if (backend == "cpu" || backend == "cuda") return backend;
  std::cerr << "HEARTH_TEST_BACKEND must be cpu or cuda\n";
  std::_Exit(1);
}

std::filesystem::path BinaryPath(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

// Binaries are in bin/ of a build folder, which is in the checkout.
std::filesystem::path SourcePath() {
  return Environment("HEARTH_TEST_SOURCE", BinaryPath("../..").lexically_normal());
}

std::optional<std::filesystem::path> DataPath() {
  const std::filesystem::path path =
      Environment("HEARTH_TEST_DATA", (SourcePath() / "../shared/data").lexically_normal());
  return std::filesystem::is_directory(path) ? std::optional(path) : std::nullopt;
}

}  // namespace hearth::testing
