// The flags that integer instructions leave. Operands of fewer than 4 bytes have zeros above them.
#pragma once

#include "client/offload/lift/machine.h"

namespace hearth::offload::lift {

// These two give the result. `carry` is a condition.
Value AddWithFlags(Machine& machine, int bytes, Value a, Value b, Value carry);
Value SubtractWithFlags(Machine& machine, int bytes, Value a, Value b, Value borrow);

// Zero, sign and parity follow from the result.
void SetFlags(Machine& machine, int bytes, Value result, Value carry, Value overflow);
// The others keep their values.
void SetCarry(Machine& machine, Value carry);
void ForgetFlags(Machine& machine);

}  // namespace hearth::offload::lift
