// One daemon as gRPC sees it: the channel, the headers of every call, and what their statuses mean.
// Thread-safe.
#pragma once

#include <hearth/options.h>

#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/cpp/connect_options.h"

namespace grpc {
class Channel;
class ClientContext;
class Status;
}  // namespace grpc

namespace hearth::internal {

// A little over the daemon's limit, so that its own error is the one that users see.
inline constexpr size_t kMaxWireBytes = kMaxMessageBytes + (size_t{2} << 20);

class Endpoint {
 public:
  // Reads the files that TLS needs. The first call makes the connection.
  static absl::StatusOr<Endpoint> Create(const ClientOptions& options);

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  void AddHeaders(grpc::ClientContext& context) const;

  absl::Status Explain(const grpc::Status& status, const grpc::ClientContext& context) const;
  // Reason::kUnavailable.
  absl::Status OutOfReach(const std::string& cause) const;

 private:
  Endpoint(ClientOptions options, std::shared_ptr<grpc::Channel> channel)
      : options_(std::move(options)), channel_(std::move(channel)) {}

  std::string WhyNotConnected(const std::string& message) const;

  ClientOptions options_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace hearth::internal
