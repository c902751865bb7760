// What the daemon keeps in memory beside its log. Recovery fills it, drafts keep it up to date, and
// snapshots read it.
#pragma once

#include "server/durable/ledger.h"
#include "server/durable/name_gate.h"
#include "server/durable/receipts.h"

namespace hearth::server::durable {

struct Books {
  Ledger ledger;
  NameGate gate;
  Receipts receipts;
};

}  // namespace hearth::server::durable
