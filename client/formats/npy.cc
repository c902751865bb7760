#include "client/formats/npy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr absl::string_view kNpyMagic = "\x93NUMPY";
constexpr size_t kNpyAlignment = 64;
constexpr size_t kMostNpyDimensions = 64;

struct NpyType {
  absl::string_view code;
  size_t bytes;
  ElementType read_as;
};

constexpr std::array<NpyType, 12> kNpyTypes = {{
    {"u4", 4, ElementType::kU32},
    {"u8", 8, ElementType::kU64},
    {"i4", 4, ElementType::kI32},
    {"i8", 8, ElementType::kI64},
    {"f4", 4, ElementType::kF32},
    {"f8", 8, ElementType::kF64},
    {"b1", 1, ElementType::kU32},
    {"u1", 1, ElementType::kU32},
    {"u2", 2, ElementType::kU32},
    {"i1", 1, ElementType::kI32},
    {"i2", 2, ElementType::kI32},
    {"f2", 2, ElementType::kF32},
}};

const char* DescribeNpyKind(char kind) {
  switch (kind) {
    case 'c':
      return "complex numbers";
    case 'O':
      return "Python objects";
    case 'S':
    case 'U':
      return "strings";
    case 'M':
    case 'm':
      return "dates or times";
    default:
      return "values";
  }
}

uint64_t LoadBits(const char* at, size_t bytes, bool big_endian) {
  uint64_t bits = 0;
  for (size_t i = 0; i < bytes; ++i) {
    bits = bits << 8 | static_cast<uint8_t>(at[big_endian ? i : bytes - 1 - i]);
  }
  return bits;
}

float FromHalf(uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 0x1F);
  const auto fraction = static_cast<float>(bits & 0x3FF);
  if (exponent == 0x1F && fraction != 0) return std::numeric_limits<float>::quiet_NaN();
  const float size = exponent == 0x1F ? std::numeric_limits<float>::infinity()
                     : exponent == 0  ? std::ldexp(fraction, -24)
                                      : std::ldexp(fraction + 1024, exponent - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

// The bits of the same value in the type that it is read as.
uint64_t WidenBits(uint64_t bits, const NpyType& type) {
  if (type.bytes >= 4 || type.code[0] == 'u') return bits;
  if (type.code[0] == 'b') return bits != 0 ? 1 : 0;
  if (type.code[0] == 'f') return std::bit_cast<uint32_t>(FromHalf(bits));
  const uint64_t sign = type.bytes == 1 ? 0x80 : 0x8000;
  return (bits ^ sign) - sign;
}

class NpyReader {
 public:
  explicit NpyReader(const Source& source) : source_(source), rest_(source.bytes) {}

  absl::StatusOr<NumberColumn> Read() {
    HEARTH_CLIENT_LET(data, EnterHeader());
    HEARTH_CLIENT_TRY(ReadDictionary());
    rest_ = data;
    uint64_t count = std::ranges::count(*shape_, 0) == 0 ? 1 : 0;
    for (const uint64_t extent : *shape_) {
      if (__builtin_mul_overflow(count, extent, &count)) {
        return Error("the shape has 2^64 values or more");
      }
    }
    if (count > data.size() / type_->bytes) {
      rest_.remove_prefix(data.size());
      return Error(absl::StrCat("the file ends after ", data.size() / type_->bytes, " of the ",
                                count, " values that its header declares"));
    }
    rest_.remove_prefix(count * type_->bytes);
    if (!rest_.empty()) {
      return Error(
          absl::StrCat("there is more after the ", count, " values that the header declares"));
    }
    return Decode(data, count);
  }

 private:
  absl::Status Error(absl::string_view cause) const {
    return absl::InvalidArgumentError(
        absl::StrCat(source_.name, ": at byte ", rest_.data() - source_.bytes.data(), ": ", cause));
  }

  absl::Status Expected(absl::string_view what) const {
    return Error(absl::StrCat("expected ", what, " in the .npy header, not ", Quote(rest_)));
  }

  // Narrows `rest_` to the header's text, and returns what follows that.
  absl::StatusOr<absl::string_view> EnterHeader() {
    constexpr const char* kCutShort = "the file ends within its .npy header";
    if (!absl::ConsumePrefix(&rest_, kNpyMagic)) return Error("this is not a .npy file");
    if (rest_.size() < 2) return Error(kCutShort);
    const auto major = static_cast<uint8_t>(rest_[0]);
    const auto minor = static_cast<uint8_t>(rest_[1]);
    if (major < 1 || major > 3 || minor != 0) {
      return Error(absl::StrCat("the .npy version is ", unsigned{major}, ".", unsigned{minor},
                                ", and only 1.0, 2.0 and 3.0 are read"));
    }
    rest_.remove_prefix(2);
    const size_t length_bytes = major == 1 ? 2 : 4;
    if (rest_.size() < length_bytes) return Error(kCutShort);
    const uint64_t length = LoadBits(rest_.data(), length_bytes, /*big_endian=*/false);
    rest_.remove_prefix(length_bytes);
    if (rest_.size() < length) return Error(kCutShort);
    const absl::string_view data = rest_.substr(length);
    rest_ = rest_.substr(0, length);
    return data;
  }

  bool Take(absl::string_view token) {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    return absl::ConsumePrefix(&rest_, token);
  }

  absl::StatusOr<absl::string_view> TakeString() {
    for (const absl::string_view quote : {"'", "\""}) {
      if (!Take(quote)) continue;
      const size_t end = rest_.find(quote);
      if (end == absl::string_view::npos) break;
      const absl::string_view text = rest_.substr(0, end);
      rest_.remove_prefix(end + 1);
      return text;
    }
    return Expected("a string");
  }

  absl::Status ReadDictionary() {
    if (!Take("{")) return Expected("{");
    while (!Take("}")) {
      HEARTH_CLIENT_LET(key, TakeString());
      if (!Take(":")) return Expected(":");
      HEARTH_CLIENT_TRY(ReadValueOf(key));
      if (Take("}")) break;
      if (!Take(",")) return Expected(", or }");
    }
    if (!absl::StripAsciiWhitespace(rest_).empty()) return Expected("nothing after }");
    if (type_ != nullptr && fortran_order_ && shape_) return absl::OkStatus();
    return Error("the .npy header needs descr, fortran_order and shape");
  }

  absl::Status ReadValueOf(absl::string_view key) {
    if (key == "descr") return ReadType();
    if (key == "shape") return ReadShape();
    if (key != "fortran_order") {
      return Error(absl::StrCat("the .npy header has the unknown key ", Quote(key)));
    }
    fortran_order_ = Take("True");
    return *fortran_order_ || Take("False") ? absl::OkStatus() : Expected("True or False");
  }

  absl::Status ReadType() {
    if (Take("[")) return Error("the array has named fields: save one of them by itself");
    HEARTH_CLIENT_LET(descr, TakeString());
    absl::string_view code = descr;
    big_endian_ = absl::StartsWith(code, ">");
    if (!code.empty() && absl::StrContains("<>|=", code[0])) code.remove_prefix(1);
    const auto* found = std::ranges::find(kNpyTypes, code, &NpyType::code);
    if (found == kNpyTypes.end()) {
      return Error(absl::StrCat("the array holds ", DescribeNpyKind(code.empty() ? ' ' : code[0]),
                                " of type ", Quote(descr),
                                ", and only bool, integers and floats of up to 64 bits are read"));
    }
    type_ = found;
    return absl::OkStatus();
  }

  absl::Status ReadShape() {
    if (!Take("(")) return Expected("(");
    shape_.emplace();
    while (!Take(")")) {
      if (shape_->size() == kMostNpyDimensions) {
        return Error(absl::StrCat("the limit is ", kMostNpyDimensions, " dimensions"));
      }
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), shape_->emplace_back());
      if (error != std::errc()) return Expected("a length below 2^64");
      rest_.remove_prefix(end - rest_.data());
      Take("L");  // As Python 2 wrote them.
      if (Take(")")) break;
      if (!Take(",")) return Expected(", or )");
    }
    return absl::OkStatus();
  }

  NumberColumn Decode(absl::string_view data, size_t count) const {
    NumberColumn column(type_->read_as, count);
    if (count == 0) return column;
    char* const out = column.mutable_bytes();
    const size_t width = std::max<size_t>(type_->bytes, 4);
    if (width == type_->bytes && !big_endian_ && !*fortran_order_) {
      std::memcpy(out, data.data(), data.size());
      return column;
    }
    // In Fortran's order the first index runs fastest. Any other array is as one of one dimension.
    std::vector<uint64_t> extents = *fortran_order_ ? *shape_ : std::vector<uint64_t>{count};
    std::erase(extents, 1);
    for (size_t stored = 0; stored < count; ++stored) {
      size_t place = 0;
      size_t indices = stored;
      for (const uint64_t extent : extents) {
        place = place * extent + indices % extent;
        indices /= extent;
      }
      const uint64_t bits =
          WidenBits(LoadBits(&data[stored * type_->bytes], type_->bytes, big_endian_), *type_);
      std::memcpy(out + place * width, &bits, width);
    }
    return column;
  }

  const Source& source_;
  absl::string_view rest_;
  const NpyType* type_ = nullptr;
  bool big_endian_ = false;
  std::optional<bool> fortran_order_;
  std::optional<std::vector<uint64_t>> shape_;
};

}  // namespace

bool IsNpy(absl::string_view bytes) { return absl::StartsWith(bytes, kNpyMagic); }

absl::StatusOr<NumberColumn> ReadNpy(const Source& source) { return NpyReader(source).Read(); }

std::string NpyHeader(const NumberColumn& column) {
  const std::string descr =
      column.type() == ElementType::kU8
          ? "|u1"
          : absl::StrCat("<", std::ranges::find(kNpyTypes, column.type(), &NpyType::read_as)->code);
  std::string text = absl::StrCat("{'descr': '", descr, "', 'fortran_order': False, 'shape': (",
                                  column.size(), ",), }");
  // The version, the text's length, and then the text, which ends in a newline.
  const size_t unpadded = kNpyMagic.size() + 4 + text.size() + 1;
  text.append((kNpyAlignment - unpadded % kNpyAlignment) % kNpyAlignment, ' ') += '\n';
  return absl::StrCat(kNpyMagic, std::string{1, 0, static_cast<char>(text.size()), 0}, text);
}

}  // namespace hearth::formats
