#include "tests/kernels/heap_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <type_traits>

namespace hearth::heap_test {
namespace {

// Calls f with a zero of the type.
template <typename F>
auto WithType(v1::ElementType type, F f) {
  if (type == v1::ELEMENT_TYPE_U32) return f(uint32_t{});
  if (type == v1::ELEMENT_TYPE_I32) return f(int32_t{});
  if (type == v1::ELEMENT_TYPE_F32) return f(float{});
  if (type == v1::ELEMENT_TYPE_I64) return f(int64_t{});
  if (type == v1::ELEMENT_TYPE_F64) return f(double{});
  return f(uint64_t{});
}

template <typename T>
std::array<T, 8> Extremes() {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    return {Limits::infinity(),   -Limits::infinity(),   Limits::max(), Limits::lowest(),
            Limits::denorm_min(), -Limits::denorm_min(), T{0.0},        T{-0.0}};
  } else {
    return {Limits::min(),
            Limits::min() + 1,
            Limits::max() / 2,
            Limits::max() / 2 + 1,
            Limits::max() - 1,
            Limits::max(),
            T{0},
            static_cast<T>(-1)};
  }
}

size_t KeyBytes(const Form& form) {
  return WithType(form.key_type, [](auto zero) { return sizeof zero; });
}

v1::Column KeyColumn(const Form& form, const Rows& rows) {
  v1::Column column;
  column.mutable_packed()->set_type(form.key_type);
  std::string& data = *column.mutable_packed()->mutable_data();
  WithType(form.key_type, [&]<typename T>(T key) {
    for (const Row& row : rows) {
      key = static_cast<T>(row.key);
      data.append(reinterpret_cast<const char*>(&key), sizeof key);
    }
  });
  return column;
}

v1::Column PayloadColumn(const Form& form, const Rows& rows) {
  const bool wide = form.payload_bytes != 0;
  const auto number = KeyBytes(form) == 4 ? v1::ELEMENT_TYPE_U32 : v1::ELEMENT_TYPE_U64;
  v1::Column column;
  column.mutable_packed()->set_type(wide ? v1::ELEMENT_TYPE_U8 : number);
  std::string& data = *column.mutable_packed()->mutable_data();
  for (const Row& row : rows) {
    data += wide ? row.payload : std::string(row.payload.rbegin(), row.payload.rend());
  }
  return column;
}

template <typename Op>
void SetRows(const Form& form, const Rows& rows, Op& op) {
  *op.mutable_keys() = KeyColumn(form, rows);
  *op.mutable_payloads() = PayloadColumn(form, rows);
}

// Compares bits, so that -0.0 is not 0.0.
void ExpectColumn(const char* name, const v1::Column& found, const v1::Column& expected) {
  const std::string& a = found.packed().data();
  const std::string& b = expected.packed().data();
  if (found.packed().type() == expected.packed().type() && a == b) return;
  throw std::runtime_error(absl::StrCat(name, ": ", a.size(), " bytes differ from the model's ",
                                        b.size(), " at byte ",
                                        std::ranges::mismatch(a, b).in1 - a.begin()));
}

v1::Instruction& Only(v1::Program& program) { return *program.mutable_instructions(0); }

}  // namespace

Key RowSource::DrawKey(Keys kind) {
  if (kind == Keys::kFew) return Below(3);
  if (kind == Keys::kRising) return ++rising_;
  if (kind == Keys::kFalling) return --falling_;
  if (kind == Keys::kEqual) return 7;
  return WithType(form_.key_type, [&]<typename T>(T key) -> Key {
    if (kind == Keys::kExtreme) return Extremes<T>()[Below(8)];
    const uint64_t bits = random_();
    std::memcpy(&key, &bits, sizeof key);
    return std::isnan(key) ? 1 : key;
  });
}

Rows RowSource::Draw(uint64_t count, Keys kind) {
  const size_t width = form_.payload_bytes != 0 ? form_.payload_bytes : KeyBytes(form_);
  Rows rows(count);
  for (Row& row : rows) {
    row.key = DrawKey(kind);
    // Payloads share long prefixes, and some are the least or the greatest.
    row.payload.assign(width, Below(2) == 0 ? '\0' : '\xff');
    for (uint64_t n = Below(4); n > 0; --n)
      row.payload[Below(width)] = static_cast<char>(random_());
  }
  return rows;
}

bool CheckedQueue::Order::Before(Key a, Key b) const {
  if (greatest_first) std::swap(a, b);
  return a != b ? a < b : std::signbit(a) && !std::signbit(b);
}

bool CheckedQueue::Order::operator()(const Row& a, const Row& b) const {
  return Before(a.key, b.key) || (!Before(b.key, a.key) && a.payload < b.payload);
}

CheckedQueue::CheckedQueue(server_test::Peer& peer, const Form& form)
    : peer_(peer),
      form_(form),
      handle_(peer.One("queue_create { key_type: $0 greatest_first: $1 payload_bytes: $2 }",
                       v1::ElementType_Name(form.key_type), form.greatest_first,
                       form.payload_bytes)),
      model_(Order{form.greatest_first}) {}

std::vector<uint64_t> CheckedQueue::claims() const {
  std::vector<uint64_t> ids;
  ids.reserve(claims_.size());
  for (const auto& [id, rows] : claims_) ids.push_back(id);
  return ids;
}

v1::Program CheckedQueue::Begin(const std::string& name, const std::string& fields) const {
  return peer_.Program("$0 { queue #$1 $2 }", name, handle_, fields);
}

void CheckedQueue::ExpectNumbers(const v1::Program& program, const std::vector<uint64_t>& numbers) {
  const v1::Results results = peer_.Succeed(program);
  if (server_test::Numbers(results) == numbers) return;
  throw std::runtime_error(absl::StrCat(server_test::Show(results), " is not the model's ",
                                        ::testing::PrintToString(numbers)));
}

void CheckedQueue::CheckSize() {
  uint64_t claimed = 0;
  for (const auto& [id, rows] : claims_) claimed += rows.size();
  ExpectNumbers(Begin("queue_size"), {size(), claimed});
}

std::string CheckedQueue::TryInsert(const Rows& rows) {
  v1::Program program = Begin("queue_insert");
  SetRows(form_, rows, *Only(program).mutable_queue_insert());
  const v1::Results results = peer_.Execute(program);
  if (results.has_failure()) {
    CheckSize();
  } else {
    model_.insert(rows.begin(), rows.end());
    EXPECT_EQ(server_test::Numbers(results), std::vector{size()});
  }
  return server_test::Verdict(results);
}

void CheckedQueue::Insert(const Rows& rows) {
  if (TryInsert(rows) != "OK") throw std::runtime_error(peer_.message());
}

void CheckedQueue::Merge(const CheckedQueue& source) {
  const Rows rows(source.model_.begin(), source.model_.end());
  model_.insert(rows.begin(), rows.end());
  ExpectNumbers(Begin("queue_merge", absl::StrCat("source #", source.handle_)), {size()});
}

std::pair<uint64_t, Rows> CheckedQueue::Least(v1::Program program, uint64_t count,
                                              std::optional<Key> up_to) {
  Rows rows;
  for (const Row& row : model_) {
    if (rows.size() == count || (up_to && model_.key_comp().Before(*up_to, row.key))) break;
    rows.push_back(row);
  }
  if (up_to)
    *Only(program).mutable_queue_delete_min()->mutable_up_to() = KeyColumn(form_, {{*up_to}});
  Only(program).set_delivery(v1::DELIVERY_PACKED);
  const v1::Results results = peer_.Succeed(program);
  const v1::Result& result = results.results(0);
  ExpectColumn("keys", result.columns(0), KeyColumn(form_, rows));
  ExpectColumn("payloads", result.columns(1), PayloadColumn(form_, rows));
  const bool claims = Only(program).queue_delete_min().claim_micros() != 0;
  EXPECT_EQ(result.drained(), claims && model_.empty() && claims_.empty());
  EXPECT_EQ(result.claim() != 0, claims && !rows.empty());
  if (Only(program).has_queue_delete_min()) {
    model_.erase(model_.begin(), std::next(model_.begin(), std::ssize(rows)));
  }
  return {result.claim(), std::move(rows)};
}

void CheckedQueue::Peek(uint64_t count) {
  Least(Begin("queue_peek", absl::StrCat("count: ", count)), count, std::nullopt);
}

Rows CheckedQueue::DeleteMin(uint64_t count, std::optional<Key> up_to) {
  return Least(Begin("queue_delete_min", absl::StrCat("count: ", count)), count, up_to).second;
}

void CheckedQueue::Claim(uint64_t count, std::optional<Key> up_to) {
  auto claim =
      Least(Begin("queue_delete_min", absl::StrCat("claim_micros: 3600000000 count: ", count)),
            count, up_to);
  if (claim.first != 0) claims_.insert(std::move(claim));
}

void CheckedQueue::Acknowledge(uint64_t claim, const Rows& successors) {
  v1::Program program = Begin("queue_acknowledge", absl::StrCat("claim: ", claim));
  SetRows(form_, successors, *Only(program).mutable_queue_acknowledge());
  claims_.erase(claim);
  model_.insert(successors.begin(), successors.end());
  ExpectNumbers(program, {size()});
}

void CheckedQueue::Return(uint64_t claim) {
  const Rows rows = std::move(claims_.extract(claim).mapped());
  model_.insert(rows.begin(), rows.end());
  ExpectNumbers(Begin("queue_return", absl::StrCat("claim: ", claim)), {});
}

void CheckedQueue::Discard(Key after) {
  v1::Program program = Begin("queue_discard");
  *Only(program).mutable_queue_discard()->mutable_after() = KeyColumn(form_, {{after}});
  const Order order = model_.key_comp();
  ExpectNumbers(
      program,
      {std::erase_if(model_, [&](const Row& row) { return order.Before(after, row.key); })});
}

}  // namespace hearth::heap_test
