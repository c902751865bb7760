// Passes connections from loopback on to a daemon there or on a Unix socket, and fails as a network
// can.
#pragma once

#include <atomic>
#include <string>
#include <thread>

namespace hearth::client_test {

class Relay {
 public:
  explicit Relay(std::string daemon_address);
  ~Relay();

  const std::string& address() const { return address_; }

  // Requests still arrive, but nothing comes back.
  void LoseReplies() { losing_replies_ = true; }
  // Nothing arrives.
  void LoseRequests() { losing_requests_ = true; }
  bool has_lost_a_request() const { return has_lost_a_request_; }
  // Hangs up on new connections, until it is told otherwise.
  void Refuse(bool refuse) { refusing_ = refuse; }
  // Breaks every connection. New ones lose nothing.
  void Cut();

 private:
  void Serve();

  const std::string daemon_address_;
  const int listener_;
  std::string address_;
  std::atomic<bool> losing_replies_ = false;
  std::atomic<bool> losing_requests_ = false;
  std::atomic<bool> has_lost_a_request_ = false;
  std::atomic<bool> refusing_ = false;
  std::atomic<bool> cutting_ = false;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace hearth::client_test
