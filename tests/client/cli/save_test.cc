// `hearth save`, and loading what it wrote.
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "tests/client/cli/daemon_process.h"
#include "tests/client/cli/every_structure.h"
#include "tests/client/cli/save_fixture.h"
#include "tests/client/cli/terminal.h"

namespace hearth::client_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST_F(SavedFileTest, EveryKindOfStructureComesBackInAnotherNamespace) {
  MakeEveryStructure(client);
  Must(Queue<>::OpenOrCreate(In("bystander"), "not-saved"));
  const auto saved = nlohmann::json::parse(Output("save --json " + file));
  EXPECT_EQ(saved["bytes"], std::filesystem::file_size(file));
  EXPECT_EQ(Output("load --namespace copy --json " + file),
            absl::StrCat("{\"names\":", kEveryStructureNames, "}\n"));
  ExpectEveryStructure(In("copy"));
  ExpectEveryStructure(client);
  EXPECT_EQ(FilesInFolder(), 1);
}

TEST_F(SavedFileTest, ANewFileIsItsOwnersAloneAndAnOldOneKeepsItsPermissions) {
  using std::filesystem::perms;
  const absl::Cleanup restore = [before = umask(0)] { umask(before); };
  Must(Queue<>::OpenOrCreate(client, "jobs"));
  Output("save " + file);
  EXPECT_EQ(std::filesystem::status(file).permissions(), perms{0600});
  std::filesystem::permissions(file, perms{0640});
  Output("save " + file);
  EXPECT_EQ(std::filesystem::status(file).permissions(), perms{0640});
}

TEST_F(SavedFileTest, NamesShareWhatTheySharedAndNothingWithTheOriginal) {
  MakeEveryStructure(client);
  ASSERT_EQ(Hearth("load - --namespace copy", Output("save -")).status, 0);
  EXPECT_EQ(Output("queue pop jobs --namespace copy"), "0:4\n");
  EXPECT_EQ(Output("queue size jobs-again --namespace copy"), "3\n");
  EXPECT_EQ(Output("queue size jobs"), "4\n");
}

TEST_F(SavedFileTest, ClaimedEntriesAreSavedAsQueuedAndStayClaimed) {
  const auto jobs = Must(Queue<>::OpenOrCreate(client, "jobs"));
  Must(jobs.Insert({1, 2, 3}, {10, 20, 30}));
  auto claimed = Must(jobs.Claim(2, absl::Hours(1)));
  ASSERT_EQ(Hearth("load - --namespace copy", Output("save -")).out, "loaded 1 name\n");
  EXPECT_EQ(Output("queue peek jobs -n 9 --namespace copy"), "1:10\n2:20\n3:30\n");
  EXPECT_EQ(Must(claimed.Acknowledge()), 1);
}

TEST_F(SavedFileTest, AFileOfManyPiecesLoadsPlainOrGzipped) {
  const std::vector<uint64_t> noise = BindNoise(client, "noise", 6);
  Output("save " + file);
  Output("load --namespace plain " + file);
  EXPECT_TRUE(Must(Must(Vector<uint64_t>::Open(In("plain"), "noise")).Read()) == noise);
  const Outcome packed = Process("/bin/sh", {"-c", "gzip -1"}, {}, ReadFile(file)).Wait();
  EXPECT_EQ(Hearth("load - --namespace packed", packed.out).err, "");
  EXPECT_TRUE(Must(Must(Vector<uint64_t>::Open(In("packed"), "noise")).Read()) == noise);
  EXPECT_THAT(Refusal("load - --namespace cut", packed.out.substr(0, packed.out.size() - 4)),
              HasSubstr("<stdin>: the gzip data is cut short"));
  ExpectUntouched("cut");
}

TEST_F(SavedFileTest, AnEmptyNamespaceIsSavedWithAWarning) {
  const Outcome outcome = Hearth("save " + file);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("no names"));
  EXPECT_EQ(Output("load " + file), "loaded 0 names\n");
}

TEST_F(SavedFileTest, ASaveThatFailsLeavesTheOldFileAndNoOther) {
  BindNoise(client, "noise", 2);
  WriteFile(file, "old");
  const Outcome outcome =
      Process("/bin/sh", {"-c", R"(ulimit -f 100; exec "$0" save "$1")", program, file},
              environment)
          .Wait();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr(file), HasSubstr("too large")));
  EXPECT_EQ(Hearth("save --namespace ../up " + file).status, 2);
  EXPECT_EQ(ReadFile(file), "old");
  EXPECT_EQ(FilesInFolder(), 1);
  EXPECT_THAT(Refusal("save " + folder.path().string()), HasSubstr("directory"));
}

TEST_F(SavedFileTest, ATerminalIsNoFile) {
  for (const char* line : {"save -", "load -"}) {
    Terminal terminal;
    Process process(program, Words(line), environment, "", terminal.path(),
                    TerminalUse::kEverything);
    EXPECT_EQ(process.Wait().status, 2);
    EXPECT_TRUE(terminal.Shows("is a terminal"));
  }
}

TEST(SaveToRealDaemonTest, StalledCallsHoldUpNeitherOtherClientsNorTheDaemonsEnd) {
  DaemonProcess daemon({"--drain", "1"});
  const TemporaryFolder folder;
  const std::string pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  const absl::Cleanup close_reader = [reader] { close(reader); };
  const Client client = Must(Client::Connect({.address = daemon.address(), .retry_time = {}}));
  BindNoise(client, "noise", 32);

  Process save = daemon.Command({"save", pipe});
  pollfd begun{.fd = reader, .events = POLLIN, .revents = 0};
  ASSERT_TRUE(Eventually([&] { return poll(&begun, 1, 0) == 1; }));
  Must(Must(Vector<uint64_t>::Open(client, "noise")).Write(0, {1}));
  Must(client.Drop("noise"));
  EXPECT_EQ(daemon.Stop(SIGTERM).status, 0);
  save.Signal(SIGINT);
  EXPECT_EQ(save.Wait().status, -SIGINT);
}

TEST(SaveToRealDaemonTest, LoadedNamesOutliveACrash) {
  const TemporaryFolder folder;
  DaemonProcess daemon({"--data-dir", folder.path() / "data"});
  EXPECT_THAT(daemon.Command({"info"}).Wait().out, HasSubstr("durability  always"));
  MakeEveryStructure(Must(Client::Connect({.address = daemon.address()})));
  const std::string saved = daemon.Command({"save", "-"}).Wait().out;
  ASSERT_EQ(daemon.Command({"load", "-", "--namespace", "copy"}, {}, saved).Wait().err, "");
  ASSERT_EQ(daemon.Command({"queue", "pop", "jobs"}).Wait().status, 0);
  ASSERT_EQ(daemon.Command({"load", "-", "--overwrite"}, {}, saved).Wait().err, "");
  daemon.Stop(SIGKILL);
  daemon.Start();
  for (const char* space : {"default", "copy"}) {
    ExpectEveryStructure(
        Must(Client::Connect({.address = daemon.address(), .namespace_name = space})));
  }
}

}  // namespace
}  // namespace hearth::client_test
