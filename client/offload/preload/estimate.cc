#include "client/offload/preload/estimate.h"

#include "client/offload/board.h"
#include "client/offload/preload/system.h"
#include "kernels/nest/formulas.h"

namespace hearth::offload::preload {
namespace {

uint64_t Capped(unsigned __int128 work) {
  return work < kMostEstimatedWork ? static_cast<uint64_t>(work) : kMostEstimatedWork;
}

// Reads what the function itself might never read, and so asks the kernel about each new page.
class CarefulReader {
 public:
  explicit CarefulReader(uint64_t stack) : stack_page_(stack / kPageBytes), page_(stack_page_) {}

  uint64_t Read(uint64_t address, uint64_t bytes) {
    if (!CanRead(address) || !CanRead(address + bytes - 1)) return 0;
    uint64_t value = 0;
    while (bytes-- != 0) value = value << 8 | *At<const uint8_t>(address + bytes);
    return value;
  }

 private:
  bool CanRead(uint64_t address) {
    const uint64_t page = address / kPageBytes;
    if (page == stack_page_ || page == page_) return true;
    if (!IsReadable(address)) return false;
    page_ = page;
    return true;
  }

  const uint64_t stack_page_;
  uint64_t page_;
};

}  // namespace

uint64_t EstimateWork(const Hook& hook, const wire::Registers& registers) {
  const auto* terms = reinterpret_cast<const Term*>(&hook + 1);
  CarefulReader memory(registers.general[wire::kRsp]);
  uint64_t values[kMostTerms];
  uint64_t value = values[0] = 0;
  for (uint32_t i = 0; i < hook.terms; ++i) {
    const Term& term = terms[i];
    const uint64_t a = values[term.a];
    const uint64_t b = values[term.b];
    switch (term.kind) {
      case Term::kConstant:
        value = term.number;
        break;
      case Term::kRegister:
        value = At<const uint64_t>(Word(&registers))[term.number];
        break;
      case Term::kLoadBias:
        value = hook.load_bias;
        break;
      case Term::kThreadPointer:
        asm volatile("mov %%fs:0, %0" : "=r"(value));
        break;
      case Term::kLoad:
        value = b != 0 ? memory.Read(a, term.number) : 0;
        break;
      case Term::kFormula:
        value = kernels::nest::Compute(static_cast<kernels::nest::Formula>(term.number), a, b);
        break;
      case Term::kSelect:
        value = a != 0 ? b : values[term.c];
        break;
      case Term::kRounds:
        value = static_cast<int64_t>(b) < 0 ? 0 : Capped(static_cast<unsigned __int128>(a) * b);
        break;
      case Term::kAccumulate:
        value = Capped(a + static_cast<unsigned __int128>(b) * term.number);
        break;
    }
    values[i] = value;
  }
  return Capped(value);
}

}  // namespace hearth::offload::preload
