// The recovery of a data directory. An input is its files, one after another, each named after what
// its header says. Most mutations have their checksums repaired.
#include <cstring>
#include <optional>
#include <utility>

#include "server/store/data_directory.h"
#include "server/store/directory.h"
#include "server/store/format.h"
#include "server/store/system.h"
#include "tests/fuzz/target.h"
#include "tests/server/store/folder.h"

namespace hearth::fuzz {
namespace {

namespace store = server::store;
using store_test::Files;
using store_test::Folder;

constexpr std::string_view kFileStart = "\x89HEARTH";
// Both kinds of header end in a checksum of the rest.
constexpr size_t kChecksumAt = 24;

template <typename T>
T FieldAt(std::string_view bytes, size_t offset) {
  T value{};
  if (offset + sizeof value <= bytes.size()) std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

std::vector<std::string> SplitFiles(std::string_view input) {
  std::vector<std::string> files;
  while (!input.empty()) {
    input.remove_prefix(files.emplace_back(input.substr(0, input.find(kFileStart, 1))).size());
  }
  return files;
}

// A segment that is only a header may also be a draft, and is if it comes first.
Files NameFiles(std::string_view input) {
  Files files;
  for (const std::string& bytes : SplitFiles(input)) {
    const auto number = FieldAt<uint64_t>(bytes, 16);
    const bool snapshot = FieldAt<store::FileKind>(bytes, 12) == store::FileKind::kSnapshot;
    const bool draft = files.empty() && bytes.size() <= store::kFileHeaderBytes;
    files[draft      ? store::kDraftSegment
          : snapshot ? store::SnapshotName(number)
                     : store::SegmentName(number)] = bytes;
  }
  return files;
}

// Leaves the odd frame as it is, so that there is damage between sound ones.
void RepairChecksums(std::string& file, Random& random) {
  const auto put = [&](size_t at, size_t from, size_t size, uint32_t seed) {
    const uint32_t checksum = store::Checksum(std::string_view(file).substr(from, size), seed);
    std::memcpy(&file[at], &checksum, sizeof checksum);
    return checksum;
  };
  if (file.size() < store::kFileHeaderBytes) return;
  const uint32_t seed = put(kChecksumAt, 0, kChecksumAt, 0);
  size_t at = store::kFileHeaderBytes;
  while (at + store::kFrameHeaderBytes <= file.size()) {
    const auto length = FieldAt<uint32_t>(file, at + 4);
    if (random() % 8 != 0) {
      put(at + 20, at + store::kFrameHeaderBytes, length, 0);
      put(at + kChecksumAt, at, kChecksumAt, seed);
    }
    at += store::kFrameHeaderBytes + length;
  }
}

class Logs final : public Target, store::System, server::Waiter {
 public:
  std::vector<std::string> Seeds() override {
    std::vector<std::string> seeds;
    const Folder folder;
    const auto add_seed = [&] {
      std::string& seed = seeds.emplace_back();
      for (const auto& [name, bytes] : folder.Read()) seed += bytes;
    };
    for (int run = 0; run < 4; ++run) {
      std::vector<std::string> records;
      const auto directory = Recover(folder, records).value();
      Commit(*directory, "a record");
      Commit(*directory, std::string(run == 1 ? 1100 : 0, '\0'));
      add_seed();
      if (run == 0) continue;
      const auto snapshot = directory->BeginSnapshot().value();
      if (run == 2) Require(snapshot->Add("a snapshot").ok() && snapshot->Publish().ok());
      add_seed();
    }
    return seeds;
  }

  void Run(std::string_view input) override {
    const Files files = NameFiles(input);
    const Folder folder(files);
    std::vector<std::string> records;
    auto directory = Recover(folder, records);
    if (!directory.ok()) {
      const absl::Status& status = directory.status();
      Require(absl::IsDataLoss(status) || absl::IsFailedPrecondition(status), status);
      Require(status.message().find(folder.path()) == 0, status);
      Require(folder.Read() == files, status);
      return;
    }
    Commit(**directory, records.emplace_back("one more"));
    directory->reset();
    std::vector<std::string> again;
    directory = Recover(folder, again);
    Require(directory.ok() && again == records, directory.status());
  }

  std::string Mutate(std::string input, size_t most, Random& random) override {
    input = MutateBytes(std::move(input), most);
    if (random() % 4 == 0) return input;
    std::string repaired;
    for (std::string& file : SplitFiles(input)) {
      RepairChecksums(file, random);
      repaired += file;
    }
    return repaired;
  }

 private:
  int SyncFile(int /*file*/) override { return 0; }
  int SyncDirectory(int /*directory*/) override { return 0; }
  bool Poll() override { return false; }

  absl::StatusOr<std::unique_ptr<store::DataDirectory>> Recover(const Folder& folder,
                                                                std::vector<std::string>& records) {
    const store::Options options{.chunk_bytes = 0, .emergency_bytes = 0, .system = this};
    auto directory = store::DataDirectory::Open(folder.path(), options).value();
    const auto add = [&](std::string_view record) {
      records.emplace_back(record);
      return absl::OkStatus();
    };
    uint64_t last = 0;
    const auto add_numbered = [&](uint64_t number, std::string_view record) {
      Require(number > last && (last == 0 || number == last + 1), number);
      last = number;
      return add(record);
    };
    absl::Status recovered = directory->Recover({add, add_numbered}).status();
    if (!recovered.ok()) return recovered;
    absl::Status begun = directory->BeginWriting();
    Require(begun.ok(), begun);
    return directory;
  }

  void Commit(store::DataDirectory& directory, const std::string& record) {
    store::LogWriter& log = directory.log();
    const uint64_t number = log.Append(log.Reserve(record.size(), *this).value(), record);
    Require(log.AwaitDurable(number, *this).ok());
  }
};

}  // namespace

std::unique_ptr<Target> LogTarget() { return std::make_unique<Logs>(); }

}  // namespace hearth::fuzz
