// The three formats of entry, and how each is read from columns, compared, and written to them.
//
// A payload as wide as its key is part of the entry. A wide one stays in a slot, whose number the
// entry holds, so sorting moves 16 bytes at any width.
#pragma once

#include <bit>

#include "kernels/heap/entry.h"
#include "kernels/heap/form.h"
#include "kernels/heap/heap.h"
#include "kernels/keys/codec.h"

namespace hearth::kernels::heap {

HEARTH_FN inline Form FormOf(Frame frame) { return std::bit_cast<Form>(frame.parameters().shape); }

// An entry that comes in: its columns, and its row in each.
struct Row {
  const void* keys;
  const void* payloads;
  Index key;
  Index payload;
};

// Keys as unsigned words in the queue's order.
template <typename Word>
class Keys {
 public:
  HEARTH_FN explicit Keys(Form form)
      : codec_(form.key_type), inverted_(form.greatest_first ? ~Word{0} : 0) {}

  HEARTH_FN Word Read(const void* column, Index row) const {
    return codec_.Encode((&InDeviceMemory(static_cast<const Word*>(column)))[row]) ^ inverted_;
  }
  HEARTH_FN void Write(void* column, Index row, Word key) const {
    (&InDeviceMemory(static_cast<Word*>(column)))[row] = codec_.Decode(key ^ inverted_);
  }

 private:
  KeyCodec<Word> codec_;
  Word inverted_;
};

HEARTH_FN inline bool IsNan(Form form, const void* column, Index row) {
  if (form.key_type == KeyType::kF32) {
    return KeyCodec<uint32_t>::IsNan(static_cast<const uint32_t*>(column)[row]);
  }
  return form.key_type == KeyType::kF64 &&
         KeyCodec<uint64_t>::IsNan(static_cast<const uint64_t*>(column)[row]);
}

// A format is a view, good until the header changes. Of the entries that one step admits or
// releases, `nth` says which this is.
template <typename Word>
class PlainFormat {
 public:
  using Item = Entry<Word>;
  using Order = Less;

  HEARTH_FN explicit PlainFormat(Frame frame) : keys_(FormOf(frame)) {}

  HEARTH_FN Order order() const { return {}; }
  HEARTH_FN Word Key(const void* column) const { return keys_.Read(column, 0); }

  HEARTH_FN Item Admit(Row row, Index /*nth*/) const {
    return {.payload = (&InDeviceMemory(static_cast<const Word*>(row.payloads)))[row.payload],
            .key = keys_.Read(row.keys, row.key)};
  }
  HEARTH_FN void Write(const Output* outputs, Index row, Item item) const {
    Word* payloads = &InDeviceMemory(static_cast<Word*>(outputs[1].data));
    keys_.Write(outputs[0].data, row, item.key);
    payloads[row] = item.payload;
  }
  HEARTH_FN void Release(Item /*item*/, Index /*nth*/) const {}

  // In a Once.
  HEARTH_FN void EndAdmitting(Index /*count*/) const {}
  HEARTH_FN void EndReleasing(Index /*count*/) const {}

 private:
  Keys<Word> keys_;
};

// A slot holds its payload as big-endian words, which then compare as the bytes do.
class WideFormat {
 public:
  using Item = Entry<uint64_t>;

  struct Order {
    HEARTH_FN bool operator()(Item a, Item b) const {
      if (a.key != b.key) return a.key < b.key;
      const uint64_t* first = &InDeviceMemory(slots) + a.payload * words;
      const uint64_t* second = &InDeviceMemory(slots) + b.payload * words;
      uint32_t word = 0;
      while (word + 1 < words && first[word] == second[word]) ++word;
      return first[word] < second[word];
    }

    uint64_t* slots;
    uint32_t words;
  };

  HEARTH_FN static Index Words(Form form) { return DivideUp(form.payload_bytes, sizeof(uint64_t)); }

  HEARTH_FN explicit WideFormat(Frame frame)
      : frame_(frame), form_(FormOf(frame)), header_(&frame.header<Header>()) {}

  HEARTH_FN Order order() const {
    return {frame_.region<uint64_t>(kPayloadRegion).data(), static_cast<uint32_t>(Words(form_))};
  }
  HEARTH_FN uint64_t Key(const void* column, Index row = 0) const {
    return IsCompact(form_.key_type) ? Keys<uint32_t>(form_).Read(column, row)
                                     : Keys<uint64_t>(form_).Read(column, row);
  }

  HEARTH_OUTLINED_FN Item Admit(Row row, Index nth) const {
    const Index free = header_->free_slots;
    const Index slot = nth < free ? FreeSlots()[free - 1 - nth] : header_->slots + (nth - free);
    const uint8_t* bytes =
        static_cast<const uint8_t*>(row.payloads) + row.payload * form_.payload_bytes;
    const Span<uint64_t> words = Slot(slot);
    for (uint32_t i = 0; i < words.size(); ++i) {
      uint64_t word = 0;
      if (IsWhole(bytes, i)) {
        word = reinterpret_cast<const uint64_t*>(bytes)[i];
      } else {
        for (uint32_t at = Min(8 * i + 8, form_.payload_bytes); at-- > 8 * i;) {
          word = word << 8 | bytes[at];
        }
      }
      words[i] = SwapBytes(word);
    }
    return {.payload = slot, .key = Key(row.keys, row.key)};
  }

  HEARTH_OUTLINED_FN void Write(const Output* outputs, Index row, Item item) const {
    void* keys = outputs[0].data;
    if (IsCompact(form_.key_type)) {
      Keys<uint32_t>(form_).Write(keys, row, static_cast<uint32_t>(item.key));
    } else {
      Keys<uint64_t>(form_).Write(keys, row, item.key);
    }
    uint8_t* bytes = static_cast<uint8_t*>(outputs[1].data) + row * form_.payload_bytes;
    const Span<uint64_t> words = Slot(item.payload);
    for (uint32_t i = 0; i < words.size(); ++i) {
      uint64_t word = SwapBytes(words[i]);
      if (IsWhole(bytes, i)) {
        reinterpret_cast<uint64_t*>(bytes)[i] = word;
        continue;
      }
      for (uint32_t at = 8 * i; at < Min(8 * i + 8, form_.payload_bytes); ++at, word >>= 8) {
        bytes[at] = static_cast<uint8_t>(word);
      }
    }
  }

  HEARTH_FN void Release(Item item, Index nth) const {
    FreeSlots()[header_->free_slots + nth] = item.payload;
  }

  HEARTH_FN void EndAdmitting(Index count) const {
    const Index reused = Min(count, header_->free_slots);
    header_->free_slots -= reused;
    header_->slots += count - reused;
  }
  HEARTH_FN void EndReleasing(Index count) const {
    header_->free_slots += count;
    if (header_->free_slots == header_->slots) header_->free_slots = header_->slots = 0;
  }

 private:
  HEARTH_FN Span<uint64_t> Slot(Index slot) const {
    return frame_.region<uint64_t>(kPayloadRegion).Slice(slot * Words(form_), Words(form_));
  }
  HEARTH_FN Span<Index> FreeSlots() const { return frame_.region<Index>(kFreeSlotRegion); }

  // Whether a payload's word can be moved in one access.
  HEARTH_FN bool IsWhole(const uint8_t* payload, uint32_t word) const {
    return reinterpret_cast<uintptr_t>(payload) % 8 == 0 && 8 * word + 8 <= form_.payload_bytes;
  }

  Frame frame_;
  Form form_;
  Header* header_;
};

template <typename Order>
struct Descending {
  template <typename Item>
  HEARTH_FN bool operator()(Item a, Item b) const {
    return less(b, a);
  }

  Order less;
};

template <typename Format>
struct FormatTag {
  using Type = Format;
};

// Calls f(tag) for the queue's format.
template <typename F>
HEARTH_FN Step WithFormat(Frame frame, F f) {
  const Form form = FormOf(frame);
  if (form.payload_bytes != 0) return f(FormatTag<WideFormat>{});
  return IsCompact(form.key_type) ? f(FormatTag<PlainFormat<uint32_t>>{})
                                  : f(FormatTag<PlainFormat<uint64_t>>{});
}

// The elements in a column of payloads, for each row.
HEARTH_FN inline Index PayloadElements(Frame frame) { return Max(FormOf(frame).payload_bytes, 1); }

// Done when the first two outputs have room for this many entries.
HEARTH_FN inline Step ReserveEntries(Team team, Frame frame, Index count) {
  HEARTH_TRY(ReserveOutput(team, frame, 0, count));
  return ReserveOutput(team, frame, 1, count * PayloadElements(frame));
}

// In a Once.
HEARTH_FN inline void SetEntries(Frame frame, Index count) {
  frame.SetLength(0, count);
  frame.SetLength(1, count * PayloadElements(frame));
}

// Done unless operand 0, one key, is NaN.
HEARTH_FN inline Step CheckKey(Team team, Frame frame) {
  if (!IsNan(FormOf(frame), frame.instruction().operands[0].data, 0)) return Step::kDone;
  return Fail(team, frame, Error::kNotANumber);
}

}  // namespace hearth::kernels::heap
