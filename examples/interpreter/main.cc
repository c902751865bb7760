// Usage: hearth_interpreter FILE
//
// Runs a program in a small Lisp, such as closures.lisp, and prints the value of each outermost
// form. Its environments are versions of an array in the daemon that $HEARTH_SERVER names.
//
//   (define NAME VALUE)  (lambda (NAME...) BODY)  (let NAME VALUE BODY)  (if TEST THEN ELSE)
//   (FUNCTION ARGUMENT...)  and + - * < = on two 63-bit integers
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "examples/interpreter/evaluator.h"
#include "examples/or_throw.h"

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("usage: hearth_interpreter FILE");
  std::ifstream file(arguments[1]);
  const interpreter::Syntax syntax(file);
  if (!file.eof()) throw std::runtime_error("the file cannot be read");

  interpreter::Environments environments(OrThrow(hearth::Client::Connect()));
  interpreter::Evaluator evaluator(environments);
  for (const interpreter::Form* form : syntax.program()) {
    if (const auto value = evaluator.Run(*form)) std::cout << *value << "\n";
  }
  const auto [bindings, versions, lookups, collections] = environments.statistics();
  std::cerr << "bindings " << bindings << ", versions " << versions << ", lookups " << lookups
            << ", collections " << collections << "\n";
} catch (const std::exception& error) {
  std::cerr << "interpreter: " << error.what() << "\n";
  return EXIT_FAILURE;
}
