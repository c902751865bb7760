// Passes connections on to a daemon on loopback, and fails as a network can.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>

namespace hearth::client_test {

class Relay {
 public:
  explicit Relay(const std::string& daemon_address);
  ~Relay();

  const std::string& address() const { return address_; }

  // Requests still arrive, but nothing comes back.
  void LoseReplies() { losing_ = true; }
  // Breaks every connection. New ones work.
  void Cut();

 private:
  void Serve();

  const uint16_t daemon_port_;
  const int listener_;
  std::string address_;
  std::atomic<bool> losing_ = false;
  std::atomic<bool> cutting_ = false;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace hearth::client_test
