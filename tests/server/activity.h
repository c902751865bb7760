// What the Activity call says of one namespace.
#pragma once

#include <stdexcept>
#include <string>

#include "tests/server/peer.h"

namespace hearth::server_test {

inline v1::ActivityResponse ActivityFor(Peer& peer) {
  v1::ActivityResponse response;
  response.ParseFromString(client_test::Must(peer.Unary("Activity", "")));
  return response;
}

// Empty if it is not listed.
inline v1::NamespaceActivity ActivityIn(Peer& peer, const std::string& space = "default") {
  const v1::ActivityResponse response = ActivityFor(peer);
  for (const v1::NamespaceActivity& activity : response.namespaces()) {
    if (activity.name() == space) return activity;
  }
  return {};
}

// Waits until a job is at this operation.
inline v1::Job AwaitJob(Peer& peer, const std::string& operation,
                        const std::string& space = "default") {
  v1::Job found;
  const auto listed = [&] {
    const v1::NamespaceActivity activity = ActivityIn(peer, space);
    for (const v1::Job& job : activity.jobs()) {
      if (job.operation() == operation) found = job;
    }
    return found.id() != 0;
  };
  if (!Eventually(listed)) throw std::runtime_error("no job has reached " + operation);
  return found;
}

}  // namespace hearth::server_test
