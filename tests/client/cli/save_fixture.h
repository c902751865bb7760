// A daemon, and a folder for saved files.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "tests/client/cli/command_fixture.h"

namespace hearth::client_test {

// Names a vector that no packing shrinks. A few MiB are more than a connection buffers.
inline std::vector<uint64_t> BindNoise(const Client& client, const char* name, size_t mebibytes) {
  std::vector<uint64_t> values(mebibytes << 17);
  std::mt19937_64 random(mebibytes);
  for (uint64_t& value : values) value = random();
  Must(Must(Vector<uint64_t>::Upload(client, values)).Bind(name));
  return values;
}

class SavedFileTest : public CommandTest {
 protected:
  explicit SavedFileTest(const testing::DaemonOptions& options = {}) : CommandTest(options) {}

  Client In(const char* namespace_name) const {
    return Connect({.namespace_name = namespace_name});
  }

  size_t FilesInFolder() const {
    return std::distance(std::filesystem::directory_iterator(folder.path()), {});
  }

  // It has no name, and comes to hold no memory.
  void ExpectUntouched(const char* namespace_name) const {
    EXPECT_THAT(Must(In(namespace_name).List()), ::testing::IsEmpty());
    EXPECT_TRUE(Eventually([&] {
      for (const NamespaceActivity& space : Must(client.Activity())) {
        // A client's last reply may yet be kept.
        if (space.name == namespace_name)
          return space.memory_bytes == 0 && space.queued_bytes < 1024;
      }
      return true;
    }));
  }

  const TemporaryFolder folder;
  const std::string file = folder.path() / "saved.hearth";
};

}  // namespace hearth::client_test
