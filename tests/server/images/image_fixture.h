// Saves and loads namespaces in memory, and makes saved files by hand.
#pragma once

#include <hearth/hearth.h>

#include <cstdint>
#include <string>
#include <vector>

#include "server/images/records.h"
#include "tests/client/cpp/fixture.h"

namespace hearth::images_test {

using client_test::Eventually;
using client_test::Must;
using client_test::ReasonFor;
using server::records::Record;

std::string Saved(const Client& client);
absl::StatusOr<uint64_t> Load(const Client& client, std::string file, bool overwrite = false);

std::string FileOf(const std::vector<Record>& records);
std::vector<Record> RecordsOf(const std::string& file);

// A record for each line, whose effects are in protobuf's text format with `;` between them. An
// effect is on structure 1 unless it says otherwise. `u8[1 2]`, `u32[...]` and `u64[...]` are
// packed columns.
std::vector<Record> ParseRecords(const std::string& text);

class ImageTest : public client_test::ConnectedTest {
 protected:
  explicit ImageTest(const testing::DaemonOptions& options = {}) : ConnectedTest(options) {}

  Client In(const std::string& space) const { return Connect({.namespace_name = space}); }
  // A new namespace with what `original` has, by way of a file.
  Client CopyOf(const Client& original);
  // All zeros if it is not listed.
  NamespaceActivity ActivityOf(const std::string& space) const;
  // It has no name, and comes to hold nothing.
  void ExpectEmpty(const Client& space) const;

 private:
  int copies_ = 0;
};

// With tiny tuning, in which an effect holds 512 bytes, and without.
class TunedImageTest : public ImageTest, public ::testing::WithParamInterface<bool> {
 protected:
  TunedImageTest() : ImageTest({.tiny = GetParam()}) {}
};

}  // namespace hearth::images_test
