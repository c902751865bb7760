// Data files that are cut short, altered, missing or too new.
#include <gmock/gmock.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "server/store/format.h"
#include "server/store/record_file.h"
#include "tests/server/store/history.h"

namespace hearth::store_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class StoreDamageTest : public ::testing::Test {
 protected:
  // Records 1 and 2 are in snapshot-3, 3 and 4 in log-3, 5 in log-5, and the rest in log-6.
  StoreDamageTest() {
    const Folder folder;
    {
      History history = Must(History::Open(folder.path()));
      for (const std::string& record : records_) {
        Must(history.Commit(record));
        const size_t count = history.records().size();
        if (count == 2) Must(history.Snapshot());
        if (count == 4 || count == 5) Must(history.log().Rotate());
      }
      killed_ = folder.Read();
    }
    closed_ = folder.Read();
  }

  // Where the file's header and its frames start, and where the last ends.
  std::vector<size_t> Starts(const std::string& name) const {
    const std::string& bytes = closed_.at(name);
    std::vector<size_t> starts{0, store::kFileHeaderBytes};
    while (starts.back() < bytes.size()) {
      starts.push_back(starts.back() + store::kFrameHeaderBytes + bytes[starts.back() + 4]);
    }
    return starts;
  }

  size_t StartOfFrameAt(const std::string& name, size_t offset) const {
    const std::vector<size_t> starts = Starts(name);
    return *(std::ranges::upper_bound(starts, offset) - 1);
  }

  // The message of a start that must fail, and alter nothing.
  static std::string Refusal(const Files& files) {
    const Folder folder(files);
    const absl::Status status = History::Open(folder.path()).status();
    EXPECT_TRUE(absl::IsDataLoss(status) || absl::IsFailedPrecondition(status)) << status;
    EXPECT_TRUE(folder.Read() == files);
    return std::string(status.message());
  }

  static auto Blames(const std::string& name, size_t offset) {
    return HasSubstr(absl::StrCat("/", name, ", offset ", offset, ": "));
  }

  // All of log-6 from the offset on must be dropped and reported.
  void ExpectTornAt(const Files& files, size_t offset) const {
    const Folder folder(files);
    const store::Recovery recovery = Must(History::Open(folder.path())).recovery();
    const size_t dropped = files.at("log-6").size() - offset;
    ASSERT_EQ(recovery.torn_tail.has_value(), dropped > 0);
    if (dropped > 0) {
      EXPECT_EQ(recovery.torn_tail->file, folder.PathOf("log-6"));
      EXPECT_EQ(recovery.torn_tail->offset, offset);
      EXPECT_EQ(recovery.torn_tail->bytes, dropped);
    }
    const std::vector<size_t> starts = Starts("log-6");
    Records kept = records_;
    kept.resize(std::min<size_t>(4 + (std::ranges::find(starts, offset) - starts.begin()), 8));
    EXPECT_EQ(RecoverAndGoOn(folder), kept);
  }

  const Records records_{"one", "", "three", "four", "five", "six", "", "the eighth"};
  Files killed_;
  Files closed_;
};

TEST_F(StoreDamageTest, TheLastSegmentCutAtAnyByteKeepsItsWholeRecords) {
  for (size_t size = store::kFileHeaderBytes; size <= closed_["log-6"].size(); ++size) {
    SCOPED_TRACE(size);
    Files files = closed_;
    files["log-6"].resize(size);
    ExpectTornAt(files, StartOfFrameAt("log-6", size));
  }
}

TEST_F(StoreDamageTest, AnyOtherCutIsRefused) {
  for (const auto& [name, bytes] : closed_) {
    for (size_t size = 0; size < (name == "log-6" ? store::kFileHeaderBytes : bytes.size());
         ++size) {
      Files files = closed_;
      files[name].resize(size);
      EXPECT_THAT(Refusal(files), Blames(name, StartOfFrameAt(name, size)));
    }
  }
}

TEST_F(StoreDamageTest, AFlippedBitIsRefusedWhereverItIs) {
  for (const Files* sound : {&closed_, &killed_}) {
    for (const auto& [name, bytes] : *sound) {
      if (sound == &killed_ && name != "log-6") continue;
      for (size_t at = 0; at < bytes.size(); ++at) {
        Files files = *sound;
        files[name][at] ^= 1 << (at + at / 8) % 8;
        EXPECT_THAT(Refusal(files), Blames(name, StartOfFrameAt(name, at))) << at;
      }
    }
  }
}

TEST_F(StoreDamageTest, ZerosOrJunkAreATornTailOnlyAtTheVeryEnd) {
  std::mt19937_64 random(1);
  const std::vector<size_t> starts = Starts("log-6");
  for (const std::string& junk : {std::string(70000, '\0'), Noise(random, 70000)}) {
    Files files = closed_;
    files["log-6"] += junk;
    ExpectTornAt(files, starts[5]);

    files = killed_;
    files["log-6"].replace(starts[4] - 5, 5, junk, 0, 5);
    ExpectTornAt(files, starts[3]);
    // The closing frame says that the record had been synced.
    files["log-6"] += closed_["log-6"].substr(starts[4]);
    EXPECT_THAT(Refusal(files), Blames("log-6", starts[3]));

    files = killed_;
    files["log-6"].insert(starts[2], junk);
    EXPECT_THAT(Refusal(files), Blames("log-6", starts[2]));

    for (const char* name : {"snapshot-3", "log-5"}) {
      files = closed_;
      files[name] += junk;
      EXPECT_THAT(Refusal(files), Blames(name, closed_[name].size()));
    }
  }
}

TEST_F(StoreDamageTest, ALostSectorIsATornTailUnlessALaterFrameSaysThatItWasSynced) {
  std::mt19937_64 random(1);
  // The second is the rest of a sector whose start, with the frame's header, was written earlier.
  for (const auto& [from, to] : {std::pair(28, 512), {56, 512}, {512, 1024}}) {
    for (const uint32_t unsynced : {0, 1}) {
      const store::FileHeader header{store::FileKind::kLog, 6};
      Files files = killed_;
      std::string& log = files["log-6"] = Encode(header);
      for (const uint32_t i : {0, 1}) {
        const std::string record = Noise(random, 1500);
        store::AppendFrameHeader(
            {store::FrameType::kRecord, 1500, 6 + i, i * unsynced, store::Checksum(record)},
            FrameSeed(header), log);
        log += record;
      }
      std::fill(log.begin() + from, log.begin() + to, '\0');
      if (unsynced == 1) {
        ExpectTornAt(files, 28);
      } else {
        EXPECT_THAT(Refusal(files), Blames("log-6", 28));
      }
    }
  }
}

TEST_F(StoreDamageTest, ARepeatedOrLostFrameIsRefused) {
  const std::vector<size_t> starts = Starts("log-6");
  Files files = killed_;
  files["log-6"] += files["log-6"].substr(starts[3]);
  EXPECT_THAT(Refusal(files), HasSubstr("record 8 is where 9 should be"));
  files = killed_;
  files["log-6"].erase(starts[2], starts[3] - starts[2]);
  EXPECT_THAT(Refusal(files), Blames("log-6", starts[2]));
}

TEST_F(StoreDamageTest, ANewerFormatIsRefused) {
  for (const auto& [name, bytes] : closed_) {
    Files files = closed_;
    files[name][8] = 2;
    files["snapshot.tmp"] = "would be removed by a start";
    EXPECT_THAT(Refusal(files), HasSubstr(name + ", offset 0: format version 2 is newer"));
  }
}

TEST_F(StoreDamageTest, AMissingOrMisnamedFileIsRefused) {
  for (const auto& [name, bytes] : closed_) {
    Files files = closed_;
    files.erase(name);
    EXPECT_THAT(Refusal(files), AllOf(HasSubstr(name), HasSubstr(" is missing")));
    files[name] = closed_[name == "log-5" ? "log-6" : "log-5"];
    EXPECT_THAT(Refusal(files), Blames(name, 0));
  }
  EXPECT_THAT(Refusal({{"snapshot-3", closed_["snapshot-3"]}}), HasSubstr("log-3 is missing"));
}

TEST_F(StoreDamageTest, ANumberThatCouldWrapRoundIsRefused) {
  store::StringSink snapshot;
  Must(store::RecordWriter(snapshot, store::FileKind::kSnapshot, UINT64_MAX).Close());
  const std::string number = std::to_string(UINT64_MAX);
  EXPECT_THAT(Refusal({{"snapshot-" + number, snapshot.bytes()},
                       {"log-" + number, store::Encode({store::FileKind::kLog, UINT64_MAX})}}),
              Blames("snapshot-" + number, 0));
}

// The bytes are from Python's struct and zlib, by the layout in format.h.
TEST(StoreFormatTest, TheLayoutIsFixed) {
  store::StringSink sink;
  store::RecordWriter writer(sink, store::FileKind::kSave);
  Must(writer.Add("abc"));
  Must(writer.Close());
  EXPECT_EQ(absl::BytesToHexString(sink.bytes()),
            "894845415254480a0100000003000000010000000000000018c3a170"
            "0100000003000000010000000000000000000000c2412435440b2804616263"
            "020000000000000002000000000000000000000000000000abbf10d0");
}

}  // namespace
}  // namespace hearth::store_test
