// The records of server/images/records.proto.
#pragma once

#include "server/images/records.pb.h"

namespace hearth::server {

namespace records = ::hearth::store::v1;

}  // namespace hearth::server
