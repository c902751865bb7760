#include "client/offload/workspace.h"

#include <algorithm>
#include <cstring>

#include "absl/time/clock.h"
#include "client/offload/pieces.h"
#include "client/offload/rounding.h"

namespace hearth::offload {
namespace {

// The client library makes no smaller buffer, and needs no room for a result of up to the second.
constexpr uint64_t kLeastBufferBytes = uint64_t{1} << 20;
constexpr uint64_t kMostBytesWithNoRoom = uint64_t{128} << 10;
constexpr size_t kMostRooms = 8;
constexpr size_t kMostWanted = 16;
// The time of less says little about the time of more.
constexpr uint64_t kLeastMeasuredBytes = uint64_t{4} << 20;

// The library leaves a much larger one for a call that needs it.
bool RoomSuits(uint64_t room_bytes, uint64_t needed) {
  return needed <= room_bytes && room_bytes <= std::max(needed + needed / 2, kLeastBufferBytes);
}

uint64_t TotalBytes(const CallSizes& sizes) { return sizes.input + sizes.result + sizes.staging; }
uint64_t CopiedBytes(const CallSizes& sizes) { return sizes.input + 2 * sizes.staging; }

double NanosPerByte(absl::Duration time, uint64_t bytes) {
  return absl::ToDoubleNanoseconds(time) / static_cast<double>(bytes);
}

// Its pages are touched now, so that no call waits for them.
std::shared_ptr<SharedFile> NewStaging(uint64_t bytes) {
  absl::StatusOr<std::shared_ptr<SharedFile>> file = SharedFile::Create(bytes);
  if (!file.ok()) return nullptr;
  uint8_t* data = (*file)->data();
  ForEachPiece({&bytes, 1},
               [&](const Piece& piece) { std::memset(data + piece.start, 0, piece.bytes); });
  return *std::move(file);
}

}  // namespace

Workspace::Loan::~Loan() {
  Buffer<uint8_t> room;
  if (room_bytes_ != 0) room = owner_.client_.NewBuffer<uint8_t>(room_bytes_).value_or(room);
  const absl::MutexLock lock(&owner_.mutex_);
  if (!room.empty() && owner_.lent_room_bytes_ != 0) owner_.rooms_.push_back(std::move(room));
  if (abandons_staging_ && owner_.staging_ == staging) owner_.staging_ = nullptr;
  owner_.lent_room_bytes_ = 0;
  owner_.lent_ = false;
}

Workspace::Workspace(Client client, uint64_t most_bytes)
    : client_(std::move(client)), most_bytes_(most_bytes), maker_([this] { MakeWanted(); }) {}

Workspace::~Workspace() {
  Cancel();
  maker_.join();
}

void Workspace::Prepare(const CallSizes& sizes) {
  const absl::MutexLock lock(&mutex_);
  if (!IsTooLarge(sizes) && TotalBytes(Missing(sizes)) != 0 && wanted_.size() < kMostWanted) {
    if (wanted_.empty()) making_since_ = absl::Now();
    wanted_.push_back(sizes);
  }
}

absl::StatusOr<std::unique_ptr<Workspace::Loan>> Workspace::Borrow(const CallSizes& sizes,
                                                                   absl::Duration patience) {
  if (IsTooLarge(sizes)) return absl::ResourceExhaustedError("its memory is too large to copy");
  Prepare(sizes);
  const absl::MutexLock lock(&mutex_);
  const auto is_made = [&] { return TotalBytes(Missing(sizes)) == 0; };
  const auto is_decided = [&] { return cancelled_ || (is_made() ? !lent_ : wanted_.empty()); };
  if (is_made() || MakingTime() < patience) {
    mutex_.AwaitWithTimeout(absl::Condition(&is_decided), patience);
  }
  if (!is_made()) return absl::DeadlineExceededError("its buffers were not ready yet");
  if (lent_) return absl::DeadlineExceededError("another call was being offloaded");
  lent_ = true;
  std::unique_ptr<Loan> loan(new Loan(*this));
  loan->input = input_;
  loan->staging = staging_;
  const auto room = std::ranges::find_if(
      rooms_, [&](const Buffer<uint8_t>& each) { return RoomSuits(each.size(), sizes.result); });
  if (room != rooms_.end()) {
    lent_room_bytes_ = loan->room_bytes_ = room->size();
    rooms_.erase(room);
  }
  return loan;
}

void Workspace::Reset() {
  const absl::MutexLock lock(&mutex_);
  input_ = {};
  rooms_.clear();
  lent_room_bytes_ = 0;
}

void Workspace::Cancel() {
  const absl::MutexLock lock(&mutex_);
  cancelled_ = true;
}

absl::Duration Workspace::CopyTime(const CallSizes& sizes) const {
  const absl::MutexLock lock(&mutex_);
  return absl::Nanoseconds(copy_nanos_per_byte_ * static_cast<double>(CopiedBytes(sizes)));
}

// It rises slowly, since one slow call must not keep all the rest from being tried.
void Workspace::NoteCopyTime(const CallSizes& sizes, absl::Duration time) {
  if (CopiedBytes(sizes) < kLeastMeasuredBytes) return;
  const absl::MutexLock lock(&mutex_);
  copy_nanos_per_byte_ =
      std::min(NanosPerByte(time, CopiedBytes(sizes)), 1.5 * copy_nanos_per_byte_);
}

bool Workspace::IsTooLarge(const CallSizes& sizes) const {
  return std::max({sizes.input, sizes.result / 2, sizes.staging}) > most_bytes_;
}

CallSizes Workspace::Missing(const CallSizes& sizes) const {
  // One that has to grow grows by half at least, so that it seldom has to.
  const auto grown = [&](uint64_t needed, uint64_t held) {
    if (needed <= held) return uint64_t{0};
    return RoundUp(std::max(needed, std::min(held + held / 2, most_bytes_)), kLeastBufferBytes);
  };
  const auto suits = [&](uint64_t bytes) { return RoomSuits(bytes, sizes.result); };
  const bool has_room = sizes.result <= kMostBytesWithNoRoom || suits(lent_room_bytes_) ||
                        std::ranges::any_of(rooms_, suits, &Buffer<uint8_t>::size);
  return {grown(sizes.input, input_.size() * sizeof(uint64_t)),
          has_room ? 0 : std::max(sizes.result, kLeastBufferBytes),
          grown(std::max<uint64_t>(sizes.staging, 1), staging_ ? staging_->bytes() : 0)};
}

// The input and the staging file are made once, for the largest that is wanted.
absl::Duration Workspace::MakingTime() const {
  CallSizes all;
  std::vector<uint64_t> rooms;
  for (const CallSizes& sizes : wanted_) {
    const CallSizes missing = Missing(sizes);
    all.input = std::max(all.input, missing.input);
    all.staging = std::max(all.staging, missing.staging);
    if (std::ranges::count(rooms, missing.result) == 0) all.result += missing.result;
    rooms.push_back(missing.result);
  }
  const absl::Duration whole =
      absl::Nanoseconds(making_nanos_per_byte_ * static_cast<double>(TotalBytes(all)));
  // Once it is overdue, the guess was wrong, and it may take as long again.
  return absl::AbsDuration(whole - (absl::Now() - making_since_));
}

void Workspace::MakeWanted() {
  const absl::MutexLock lock(&mutex_);
  const auto has_work = [&] { return cancelled_ || !wanted_.empty(); };
  while (true) {
    mutex_.Await(absl::Condition(&has_work));
    if (cancelled_) return;
    CallSizes next = wanted_.front();
    for (const CallSizes& later : wanted_) {
      next.input = std::max(next.input, later.input);
      next.staging = std::max(next.staging, later.staging);
    }
    Make(Missing(next));
    wanted_.pop_front();
    making_since_ = absl::Now();
  }
}

void Workspace::Make(const CallSizes& missing) {
  Buffer<uint64_t> input;
  Buffer<uint8_t> room;
  std::shared_ptr<SharedFile> staging;
  mutex_.Unlock();
  const absl::Time start = absl::Now();
  if (missing.input != 0) {
    input = client_.NewBuffer<uint64_t>(missing.input / sizeof(uint64_t)).value_or(input);
  }
  if (missing.result != 0) room = client_.NewBuffer<uint8_t>(missing.result).value_or(room);
  if (missing.staging != 0) staging = NewStaging(missing.staging);
  const absl::Duration time = absl::Now() - start;
  mutex_.Lock();
  if (TotalBytes(missing) >= kLeastMeasuredBytes) {
    making_nanos_per_byte_ = NanosPerByte(time, TotalBytes(missing));
  }
  if (!input.empty()) input_ = std::move(input);
  if (staging != nullptr) staging_ = std::move(staging);
  if (room.empty()) return;
  if (rooms_.size() >= kMostRooms) rooms_.erase(rooms_.begin());
  rooms_.push_back(std::move(room));
}

}  // namespace hearth::offload
