#include "client/offload/plan.h"

#include <charconv>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "client/formats/text_file.h"
#include "client/offload/board.h"
#include "client/status_macros.h"

namespace hearth::offload {
namespace {

using PlanJson = nlohmann::ordered_json;

constexpr char kPlanFormat[] = "hearth-offload-plan";
constexpr uint64_t kPlanVersion = 1;
// Deeper nesting would overflow the stack wherever a value is copied.
constexpr int kMostPlanDepth = 64;

// Reads one object's fields, and keeps the first fault that any reader finds. It ignores fields
// that it does not know.
class FieldReader {
 public:
  FieldReader(const PlanJson& object, std::string place, std::string& fault)
      : object_(object), place_(std::move(place)), fault_(fault) {}

  std::string Text(const std::string& name) const {
    const PlanJson* field = Find(name, &PlanJson::is_string, "a string");
    return field != nullptr ? field->get<std::string>() : "";
  }

  uint64_t Count(const std::string& name) const {
    const PlanJson* field = Find(name, &PlanJson::is_number_unsigned, "a whole number");
    return field != nullptr ? field->get<uint64_t>() : 0;
  }

  double Amount(const std::string& name) const {
    const PlanJson* field = Find(name, &PlanJson::is_number, "a number");
    if (field != nullptr && field->get<double>() >= 0) return field->get<double>();
    Fail(name, "at least 0");
    return 0;
  }

  uint64_t Bits(const std::string& name) const {
    const std::string text = Text(name);
    const char* end = text.data() + text.size();
    uint64_t bits = 0;
    if (!text.starts_with("0x") ||
        std::from_chars(text.data() + 2, end, bits, 16) != std::from_chars_result{end, {}}) {
      Fail(name, "0x and hexadecimal digits");
    }
    return bits;
  }

  std::map<std::string, uint64_t> BitsByName(const std::string& name) const {
    std::map<std::string, uint64_t> all;
    if (const PlanJson* field = Find(name, &PlanJson::is_object, "an object")) {
      const FieldReader inner(*field, absl::StrCat(place_, name, "."), fault_);
      for (const auto& item : field->items()) all[item.key()] = inner.Bits(item.key());
    }
    return all;
  }

  std::vector<FieldReader> List(const std::string& name, size_t most) const {
    std::vector<FieldReader> items;
    const PlanJson* field = Find(name, &PlanJson::is_array, "a list");
    if (field == nullptr) return items;
    if (field->size() > most) Fail(name, absl::StrCat("a list of at most ", most));
    for (size_t i = 0; i < field->size() && fault_.empty(); ++i) {
      items.emplace_back((*field)[i], absl::StrCat(place_, name, "[", i, "]."), fault_);
    }
    return items;
  }

 private:
  const PlanJson* Find(const std::string& name, bool (PlanJson::*is_right)() const noexcept,
                       const char* kind) const {
    const auto field = object_.find(name);
    if (field != object_.end() && ((*field).*is_right)()) return &*field;
    Fail(name, kind);
    return nullptr;
  }

  void Fail(const std::string& name, const std::string& kind) const {
    if (fault_.empty()) fault_ = absl::StrCat(place_, name, " must be ", kind);
  }

  const PlanJson& object_;
  std::string place_;
  std::string& fault_;
};

PlannedFunction ReadFunction(const FieldReader& fields) {
  PlannedFunction function{fields.Text("name"),        fields.Text("object"),
                           fields.Text("object_id"),   fields.Bits("address"),
                           fields.Text("code_sha256"), fields.Amount("seconds")};
  for (const FieldReader& calls : fields.List("profile", kWorkClasses)) {
    function.profile.push_back(
        {calls.Count("calls"), calls.Amount("seconds"), calls.Amount("nanos_per_step"),
         calls.Count("work"), calls.BitsByName("arguments"), calls.Count("input_bytes"),
         calls.Count("result_bytes"), calls.Count("staging_bytes"), calls.Text("declined")});
  }
  return function;
}

absl::StatusOr<PlanJson> ParsePlanJson(const formats::TextFile& file) {
  bool too_deep = false;
  const auto keep = [&](int depth, PlanJson::parse_event_t /*event*/, PlanJson& /*value*/) {
    too_deep |= depth > kMostPlanDepth;
    return !too_deep;
  };
  try {
    PlanJson json = PlanJson::parse(file.text().begin(), file.text().end(), keep);
    if (!too_deep) return json;
  } catch (const PlanJson::parse_error& error) {
    const absl::string_view before = file.text().substr(0, error.byte - 1);
    return file.Error(1 + std::ranges::count(before, '\n'), "this is not the JSON of a plan");
  } catch (const PlanJson::exception&) {  // NOLINT(bugprone-empty-catch): a number overflows.
  }
  return PlanJson();
}

std::string WriteBits(uint64_t bits) { return absl::StrCat("0x", absl::Hex(bits)); }

}  // namespace

absl::StatusOr<Plan> Plan::Read(const std::string& path) {
  HEARTH_CLIENT_LET(file, formats::TextFile::Read(path));
  HEARTH_CLIENT_LET(json, ParsePlanJson(file));
  const auto refuse = [&](const std::string& cause) {
    return absl::InvalidArgumentError(absl::StrCat(file.name(), ": ", cause));
  };
  std::string fault;
  const FieldReader fields(json, "", fault);
  if (fields.Text("format") != kPlanFormat) {
    return refuse("this is not a plan that `hearth offload profile` wrote");
  }
  if (const uint64_t version = fields.Count("version"); version > kPlanVersion) {
    return refuse(absl::StrCat("the plan has version ", version, ", and is from a newer release"));
  }
  Plan plan{fields.Text("program")};
  for (const FieldReader& function : fields.List("functions", Board::kMostFunctions)) {
    plan.functions.push_back(ReadFunction(function));
  }
  if (fault.empty()) return plan;
  return refuse("the plan is damaged: " + fault);
}

std::string Plan::ToText() const {
  PlanJson list = PlanJson::array();
  for (const PlannedFunction& function : functions) {
    PlanJson profile = PlanJson::array();
    for (const CallProfile& calls : function.profile) {
      PlanJson arguments = PlanJson::object();
      for (const auto& [name, bits] : calls.arguments) arguments[name] = WriteBits(bits);
      profile.push_back({{"calls", calls.calls},
                         {"seconds", calls.seconds},
                         {"nanos_per_step", calls.nanos_per_step},
                         {"work", calls.work},
                         {"arguments", arguments},
                         {"input_bytes", calls.input_bytes},
                         {"result_bytes", calls.result_bytes},
                         {"staging_bytes", calls.staging_bytes},
                         {"declined", calls.declined}});
    }
    list.push_back({{"name", function.name},
                    {"object", function.object},
                    {"object_id", function.object_id},
                    {"address", WriteBits(function.address)},
                    {"code_sha256", function.code_sha256},
                    {"seconds", function.seconds},
                    {"profile", profile}});
  }
  const PlanJson json = {{"format", kPlanFormat},
                         {"version", kPlanVersion},
                         {"program", program},
                         {"functions", list}};
  return json.dump(2, ' ', false, PlanJson::error_handler_t::replace) + "\n";
}

}  // namespace hearth::offload
