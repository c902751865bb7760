// Uses both installed libraries, with the daemon that $HEARTH_SERVER names.
#include <hearth/diagram_text.h>
#include <hearth/hearth.h>

#include <iostream>

int main() {
  const hearth::Client client = hearth::Client::Connect({}).value();
  const auto queue = hearth::Queue<double>::Create(client).value();
  if (!queue.Insert({2.5, -1.0, 7.25}, {10, 20, 30}).ok()) return 1;
  std::cout << queue.DeleteMin(1).value().keys[0] << "\n";
  return hearth::FromDddmp("not a diagram").ok() ? 1 : 0;
}
