// What `hearth load` refuses, and that a refusal changes nothing.
#include <sys/stat.h>

#include <random>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/store/record_file.h"
#include "tests/client/cli/every_structure.h"
#include "tests/client/cli/save_fixture.h"

namespace hearth::client_test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::SizeIs;

std::string FramedFile(server::store::FileKind kind, const std::string& record) {
  server::store::StringSink sink;
  server::store::RecordWriter writer(sink, kind);
  Must(writer.Add(record));
  Must(writer.Close());
  return sink.bytes();
}

TEST_F(SavedFileTest, AFileOfTheFirstFormatLoads) {
  Output("load " + (testing::SourcePath() / "tests/data/format-1.hearth").string());
  ExpectEveryStructure(client);
}

TEST_F(SavedFileTest, ANameThatExistsStopsTheWholeLoadUnlessItIsOverwritten) {
  MakeEveryStructure(client);
  Output("save " + file);
  Output("queue push vector 9 --namespace copy");
  const Client copy = In("copy");
  const uint64_t revision = Must(copy.List()).at(0).revision;
  EXPECT_THAT(Refusal("load --namespace copy " + file),
              AllOf(HasSubstr("\"vector\""), HasSubstr("--overwrite")));
  ASSERT_THAT(Must(copy.List()), SizeIs(1));
  EXPECT_EQ(Output("queue peek vector --namespace copy"), "9:0\n");

  Output("queue push unrelated 1 --namespace copy");
  Output("load --overwrite --namespace copy " + file);
  Must(copy.Drop("unrelated"));
  ExpectEveryStructure(copy);
  EXPECT_GT(Must(copy.List("vector")).at(0).revision, revision);
}

TEST_F(SavedFileTest, AFileThatIsCutOrDamagedAnywhereIsRefusedWithAnOffset) {
  MakeEveryStructure(client);
  const std::string sound = Output("save -");
  const Client copy = In("copy");
  const auto load = [&](std::string bytes) {
    return copy.Load([&] { return std::exchange(bytes, ""); }).status();
  };
  std::mt19937 random(1);
  for (size_t place = 1; place < sound.size(); place += 1 + random() % 40) {
    std::string damaged = sound;
    damaged[place] ^= 1 << random() % 8;
    EXPECT_THAT(std::string(load(damaged).message()), ContainsRegex("offset [0-9]+: ")) << place;
    EXPECT_THAT(load(sound.substr(0, place)).message(), HasSubstr("cut short")) << place;
  }
  WriteFile(file, sound.substr(0, sound.size() - 1));
  EXPECT_THAT(Refusal("load --namespace copy " + file),
              ContainsRegex("saved.hearth: offset [0-9]+: the file is cut short"));
  EXPECT_THAT(Refusal("load - --namespace copy", sound + sound),
              HasSubstr(absl::StrCat("<stdin>: offset ", sound.size())));
  ExpectUntouched("copy");
}

TEST_F(SavedFileTest, AnotherKindOfFileIsToldForWhatItIs) {
  using server::store::FileKind;
  std::string newer = Output("save -");
  newer[8] = 2;
  for (const auto& [bytes, told] : std::vector<std::pair<std::string, const char*>>{
           {"", "empty"},
           {"jobs 5:100\n", "text"},
           {std::string("PK\3\4\0\0", 6), "zip"},
           {"\x89HEARTH\r\n\1", "copied as text"},
           {"\x7F\x01\x02", "not a save file"},
           {newer, "format version 2 is newer"},
           {FramedFile(FileKind::kSnapshot, ""), "a snapshot"},
           {FramedFile(FileKind::kSave, "\xF8\x01\x01"), "offset 28: .* newer release"},
           {FramedFile(FileKind::kSave, "\x0A\x7F"), "offset 28: a record cannot be parsed"}}) {
    EXPECT_THAT(Refusal("load -", bytes), ContainsRegex(told));
  }
  EXPECT_THAT(Refusal("load " + file), HasSubstr(file + ": No such file"));
  EXPECT_THAT(Refusal("load " + folder.path().string()), HasSubstr("Is a directory"));
  ExpectUntouched("default");
}

TEST_F(SavedFileTest, TheTimeoutCoversAFileThatNeverArrives) {
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  const Outcome outcome = Hearth("load --timeout 0.3 " + file);
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("time"));
}

class LoadQuotaTest : public SavedFileTest {
 protected:
  static testing::DaemonOptions Cramped() {
    testing::DaemonOptions options;
    options.quota.memory_bytes = 8 << 20;
    options.limits.names = 20;
    return options;
  }
  LoadQuotaTest() : SavedFileTest(Cramped()) {}
};

TEST_F(LoadQuotaTest, AFileOverTheQuotaIsStatusThreeWithAdvice) {
  EXPECT_THAT(Output("info"), HasSubstr("quotas      memory 8.0 MiB\n"));
  EXPECT_THAT(Output("info --json"),
              HasSubstr(R"("durability":"none","quotas":{"memory":8388608})"));
  BindNoise(client, "noise", 4);
  Output("save " + file);
  const Client copy = In("copy");
  BindNoise(copy, "older", 6);
  const Outcome outcome = Hearth("load --namespace copy " + file);
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("quota memory"), HasSubstr("`hearth info`")));
  Must(copy.Drop("older"));
  ExpectUntouched("copy");
}

TEST_F(LoadQuotaTest, TooManyNamesAreRefusedAllTogether) {
  MakeEveryStructure(client);
  EXPECT_THAT(Refusal("load - --namespace copy", Output("save -")), HasSubstr("limit names"));
  ExpectUntouched("copy");
}

}  // namespace
}  // namespace hearth::client_test
