// Save and Load as calls: their rights, their quotas, and clients that stall or go away.
#include <unistd.h>

#include <filesystem>
#include <functional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "server/daemon.h"
#include "tests/harness/secrets.h"
#include "tests/server/images/image_fixture.h"

namespace hearth::images_test {
namespace {

using ::testing::HasSubstr;
using ::testing::SizeIs;

Vector<uint64_t> BindOnes(const Client& client, const char* name, size_t mebibytes) {
  auto vector = Must(Vector<uint64_t>::Upload(client, std::vector<uint64_t>(mebibytes << 17, 1)));
  Must(vector.Bind(name));
  return vector;
}

TEST(ArchiveRightsTest, AReaderSavesAndOnlyAWriterLoads) {
  const auto tokens = testing::WriteSecret(
      std::filesystem::temp_directory_path() / absl::StrCat("hearth-archive-tokens-", getpid()),
      "the-token-of-a-writer write team\nthe-token-of-a-reader read team\n");
  const absl::Cleanup remove = [&] { std::filesystem::remove(tokens); };
  const testing::TestDaemon daemon(
      {.adjust = [&](server::DaemonOptions& options) { options.tokens = tokens; }});
  const auto connect = [&](const char* space, const char* token) {
    return Must(Client::Connect(
        {.address = daemon.address(), .namespace_name = space, .lease = {}, .token = token}));
  };
  const Client writer = connect("team", "the-token-of-a-writer");
  const Client reader = connect("team", "the-token-of-a-reader");
  const std::string file =
      FileOf(ParseRecords("create { space: 'other' array {} }; array_versions { members: u64[1] "
                          "bases: u64[0] counts: u32[0] };"
                          "bind { name: 'version' member: 1 }"));

  EXPECT_EQ(ReasonFor(Load(reader, file)), "PERMISSION_DENIED");
  EXPECT_THAT(Must(reader.List()), SizeIs(0));
  // The call's namespace counts, and not the file's.
  EXPECT_EQ(Must(Load(writer, file)), 1);
  EXPECT_THAT(Must(reader.List()), SizeIs(1));
  EXPECT_THAT(Saved(reader), HasSubstr("version"));

  const Client outsider = connect("other", "the-token-of-a-writer");
  EXPECT_EQ(ReasonFor(Load(outsider, file)), "PERMISSION_DENIED");
  EXPECT_EQ(ReasonFor(outsider.Save(
                [](std::string_view) { return absl::InternalError("a piece came"); })),
            "PERMISSION_DENIED");

  // A right that is lost in the course of a load.
  bool begun = false;
  const auto outcome = writer.Load(
      [&] {
        if (std::exchange(begun, true)) return std::string();
        EXPECT_TRUE(Eventually([&] { return !Must(reader.Activity()).at(0).jobs.empty(); }));
        testing::WriteSecret(tokens, "the-token-of-a-writer read team\n");
        daemon.daemon().Reload();
        return std::string(file);
      },
      /*overwrite=*/true);
  EXPECT_EQ(ReasonFor(outcome), "PERMISSION_DENIED");
}

class ArchiveQuotaTest : public ImageTest {
 protected:
  ArchiveQuotaTest()
      : ImageTest({.adjust = [](server::DaemonOptions& options) {
          options.engine.quotas_by_namespace = {{"memory", {.memory_bytes = 6 << 20}},
                                                {"queued", {.queued_bytes = 256 << 10}}};
        }}) {}
};

TEST_F(ArchiveQuotaTest, ALoadIsHeldToTheQuotasOfItsNamespace) {
  BindOnes(client, "first", 4);
  BindOnes(client, "second", 4);
  const std::string file = Saved(client);
  for (const char* quota : {"memory", "queued"}) {
    const Client cramped = In(quota);
    EXPECT_THAT(Load(cramped, file).status().message(), HasSubstr(absl::StrCat("quota ", quota)));
    ExpectEmpty(cramped);
  }
  // Small records that come to much.
  std::string text;
  for (int id = 1; id <= 1000; ++id) {
    absl::StrAppend(&text, "structure: ", id, " create { vector { type: ELEMENT_TYPE_U8 } }\n");
  }
  EXPECT_THAT(Load(In("queued"), FileOf(ParseRecords(text))).status().message(),
              HasSubstr("quota queued"));
  ExpectEmpty(In("queued"));
}

TEST_F(ArchiveQuotaTest, ASaveWithNoRoomForItsCopyFailsAndLosesNothing) {
  const Client cramped = In("memory");
  const auto queue = Must(Queue<>::OpenOrCreate(cramped, "queue"));
  Must(queue.Insert(std::vector<uint64_t>(40'000, 3)));
  std::vector<Vector<uint8_t>> ballast;
  for (auto more = Vector<uint8_t>::Create(cramped, 128 << 10); more.ok();
       more = Vector<uint8_t>::Create(cramped, 128 << 10)) {
    ballast.push_back(*more);
  }
  EXPECT_THAT(cramped.Save([](std::string_view) { return absl::OkStatus(); }).message(),
              HasSubstr("quota memory"));
  ballast.clear();
  Must(cramped.FlushReleases());
  EXPECT_EQ(Must(Must(Queue<>::Open(CopyOf(cramped), "queue")).Size()), 40'000);
}

class StalledArchiveTest : public ImageTest {
 protected:
  // The namespace's job of this kind, once it is listed.
  uint64_t AwaitJob(const char* space, const char* operation) const {
    uint64_t id = 0;
    EXPECT_TRUE(Eventually([&] {
      for (const JobInfo& job : ActivityOf(space).jobs) {
        if (job.operation == operation) id = job.id;
      }
      return id != 0;
    }));
    return id;
  }

  // Saves, and calls `stall` when the first piece has come.
  static absl::StatusOr<std::string> SaveAround(const Client& space,
                                                const std::function<void()>& stall) {
    std::string file;
    absl::Status status = space.Save([&](std::string_view piece) {
      if (file.empty()) stall();
      file += piece;
      return absl::OkStatus();
    });
    if (!status.ok()) return status;
    return file;
  }

  // More than a connection buffers.
  static constexpr size_t kLargeMebibytes = 24;
  const Client team = In("team");
};

TEST_F(StalledArchiveTest, AStructureIsSavedAsItWasAtOneMomentAndHoldsUpNoOne) {
  const auto vector = BindOnes(team, "vector", kLargeMebibytes);
  const std::string file = Must(SaveAround(team, [&] {
    Must(vector.Write(vector.size() - 1, {2}));
    Must(team.Drop("vector"));
  }));
  Must(Load(client, file));
  EXPECT_EQ(Must(Must(Vector<uint64_t>::Open(client, "vector")).Read(vector.size() - 1, 1)).at(0),
            1);
}

TEST_F(StalledArchiveTest, ASaveCanBeCancelledAndThenHoldsNothing) {
  BindOnes(team, "vector", kLargeMebibytes);
  const auto file = SaveAround(team, [&] {
    Must(team.Drop("vector"));
    Must(team.CancelJob(AwaitJob("team", "save")));
    ExpectEmpty(team);
  });
  EXPECT_FALSE(file.ok());
}

TEST_F(StalledArchiveTest, ALoadThatIsCancelledOrAbandonedBindsNothing) {
  BindOnes(client, "vector", 1);
  for (const bool cancels : {true, false}) {
    std::string whole = Saved(client);
    const auto names = team.Load([&]() -> absl::StatusOr<std::string> {
      if (!whole.empty()) return std::exchange(whole, "");
      EXPECT_TRUE(Eventually([&] { return ActivityOf("team").memory_bytes != 0; }));
      if (!cancels) return absl::CancelledError("the disk has gone");
      Must(team.CancelJob(AwaitJob("team", "load")));
      ExpectEmpty(team);
      return "";
    });
    EXPECT_FALSE(names.ok());
    ExpectEmpty(team);
  }
}

}  // namespace
}  // namespace hearth::images_test
