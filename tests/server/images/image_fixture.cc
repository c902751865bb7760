#include "tests/server/images/image_fixture.h"

#include <google/protobuf/text_format.h>

#include <stdexcept>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "server/store/record_file.h"

namespace hearth::images_test {
namespace {

namespace store = server::store;

std::string WithPackedColumns(std::string text) {
  for (const size_t bytes : {1, 4, 8}) {
    const std::string opening = absl::StrCat("u", 8 * bytes, "[");
    for (size_t start = 0; (start = text.find(opening)) != std::string::npos;) {
      const size_t first = start + opening.size();
      const size_t end = text.find(']', first);
      std::string column;
      for (const auto word :
           absl::StrSplit(text.substr(first, end - first), ' ', absl::SkipEmpty())) {
        const uint64_t number = std::stoull(std::string(word), nullptr, 0);
        column.append(reinterpret_cast<const char*>(&number), bytes);
      }
      text.replace(start, end + 1 - start, absl::StrCat("\"", absl::CEscape(column), "\""));
    }
  }
  return text;
}

}  // namespace

std::string Saved(const Client& client) {
  std::string file;
  Must(client.Save([&](std::string_view piece) {
    file += piece;
    return absl::OkStatus();
  }));
  return file;
}

absl::StatusOr<uint64_t> Load(const Client& client, std::string file, bool overwrite) {
  return client.Load([&] { return std::exchange(file, ""); }, overwrite);
}

std::string FileOf(const std::vector<Record>& records) {
  store::StringSink sink;
  store::RecordWriter writer(sink, store::FileKind::kSave);
  for (const Record& record : records) Must(writer.Add(record.SerializeAsString()));
  Must(writer.Close());
  return sink.bytes();
}

std::vector<Record> RecordsOf(const std::string& file) {
  store::StringSource source(file);
  auto reader = Must(store::RecordReader::Open(source, store::FileKind::kSave, ""));
  std::vector<Record> records;
  while (const auto bytes = Must(reader.Next())) {
    records.emplace_back().ParseFromString(std::string(*bytes));
  }
  return records;
}

std::vector<Record> ParseRecords(const std::string& text) {
  std::vector<Record> records;
  for (const auto line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    Record& record = records.emplace_back();
    for (const auto part : absl::StrSplit(line, ';', absl::SkipWhitespace())) {
      server::records::Effect& effect = *record.add_effects();
      effect.set_structure(1);
      if (!google::protobuf::TextFormat::MergeFromString(WithPackedColumns(std::string(part)),
                                                         &effect)) {
        throw std::runtime_error(absl::StrCat("not an effect: ", part));
      }
    }
  }
  return records;
}

Client ImageTest::CopyOf(const Client& original) {
  Client copy = In(absl::StrCat("copy", ++copies_));
  EXPECT_EQ(Must(Load(copy, Saved(original))), Must(original.List()).size());
  return copy;
}

NamespaceActivity ImageTest::ActivityOf(const std::string& space) const {
  for (const NamespaceActivity& activity : Must(client.Activity())) {
    if (activity.name == space) return activity;
  }
  return {};
}

void ImageTest::ExpectEmpty(const Client& space) const {
  EXPECT_THAT(Must(space.List()), ::testing::IsEmpty());
  EXPECT_TRUE(Eventually([&] {
    const NamespaceActivity activity = ActivityOf(space.options().namespace_name);
    // The client's last reply may yet be kept. A replay pays more than this for one structure.
    return activity.memory_bytes + activity.handles == 0 && activity.queued_bytes < 1024;
  }));
}

INSTANTIATE_TEST_SUITE_P(Tuning, TunedImageTest, ::testing::Bool(),
                         [](const auto& tuning) { return tuning.param ? "Tiny" : "Usual"; });

}  // namespace hearth::images_test
