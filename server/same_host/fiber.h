// A stack of its own for a function, which runs on its owner's thread between Resume and Suspend.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

namespace hearth::server {

class Fiber {
 public:
  // Null if there is no memory for a stack. `task` is called again each time that it has returned.
  static std::unique_ptr<Fiber> Create(std::function<void()> task);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  // The task must not be under way.
  ~Fiber();

  // Begins the task, or goes on with it. Returns whether it has ended.
  bool Resume();
  // For the task. `awaited`, if any, is set when it has something to do again.
  void Suspend(const std::atomic<bool>* awaited);
  const std::atomic<bool>* awaited() const { return awaited_; }

 private:
  struct Context;

  explicit Fiber(std::function<void()> task);

  const std::function<void()> task_;
  const std::unique_ptr<Context> context_;
  const std::atomic<bool>* awaited_ = nullptr;
  bool under_way_ = false;
};

}  // namespace hearth::server
