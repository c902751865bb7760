// Boost's fiber class tells AddressSanitizer of a switch only when it is built on swapcontext,
// which makes a system call, and tells ThreadSanitizer nothing. So this uses the switch beneath it.
#include "server/same_host/fiber.h"

#include <boost/context/detail/fcontext.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <new>
#include <utility>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#endif
#if defined(__SANITIZE_THREAD__)
#include <sanitizer/tsan_interface.h>
#endif

namespace hearth::server {
namespace {

namespace fcontext = boost::context::detail;

// A program may call the GPU's driver. Only the pages that it touches take memory.
constexpr size_t kFiberStackBytes = 1 << 20;

// The fiber, or the thread that resumes it.
struct FiberSide {
  fcontext::fcontext_t paused_at = nullptr;
  const void* stack_bottom = nullptr;
  size_t stack_bytes = 0;
  void* fake_stack = nullptr;
  void* sanitizer_fiber = nullptr;
};

void ArriveFrom(FiberSide& other, [[maybe_unused]] FiberSide& own, fcontext::transfer_t transfer) {
  other.paused_at = transfer.fctx;
#if defined(__SANITIZE_ADDRESS__)
  __sanitizer_finish_switch_fiber(own.fake_stack, &other.stack_bottom, &other.stack_bytes);
#endif
}

void SwitchTo(FiberSide& other, FiberSide& own, void* data) {
  const fcontext::fcontext_t target = other.paused_at;
#if defined(__SANITIZE_ADDRESS__)
  __sanitizer_start_switch_fiber(&own.fake_stack, other.stack_bottom, other.stack_bytes);
#endif
#if defined(__SANITIZE_THREAD__)
  own.sanitizer_fiber = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(other.sanitizer_fiber, 0);
#endif
  ArriveFrom(other, own, fcontext::jump_fcontext(target, data));
}

}  // namespace

struct Fiber::Context {
  Context() {
    inside.stack_bottom = static_cast<char*>(stack.sp) - stack.size;
    inside.stack_bytes = stack.size;
    inside.paused_at = fcontext::make_fcontext(stack.sp, stack.size, Enter);
#if defined(__SANITIZE_THREAD__)
    inside.sanitizer_fiber = __tsan_create_fiber(0);
#endif
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() {
#if defined(__SANITIZE_THREAD__)
    __tsan_destroy_fiber(inside.sanitizer_fiber);
#endif
#if defined(__SANITIZE_ADDRESS__)
    __asan_unpoison_memory_region(inside.stack_bottom, inside.stack_bytes);
#endif
    allocator.deallocate(stack);
  }

  // Between tasks its stack holds nothing that needs destroying, so it need never return.
  [[noreturn]] static void Enter(fcontext::transfer_t transfer) {
    Fiber& fiber = *static_cast<Fiber*>(transfer.data);
    ArriveFrom(fiber.context_->outside, fiber.context_->inside, transfer);
    for (;;) {
      fiber.under_way_ = true;
      fiber.task_();
      fiber.under_way_ = false;
      fiber.Suspend(nullptr);
    }
  }

  boost::context::protected_fixedsize_stack allocator{kFiberStackBytes};
  boost::context::stack_context stack = allocator.allocate();
  FiberSide inside;
  FiberSide outside;
};

std::unique_ptr<Fiber> Fiber::Create(std::function<void()> task) {
  try {
    return std::unique_ptr<Fiber>(new Fiber(std::move(task)));
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

Fiber::Fiber(std::function<void()> task)
    : task_(std::move(task)), context_(std::make_unique<Context>()) {}

Fiber::~Fiber() = default;

bool Fiber::Resume() {
  SwitchTo(context_->inside, context_->outside, this);
  return !under_way_;
}

void Fiber::Suspend(const std::atomic<bool>* awaited) {
  awaited_ = awaited;
  SwitchTo(context_->outside, context_->inside, nullptr);
}

}  // namespace hearth::server
