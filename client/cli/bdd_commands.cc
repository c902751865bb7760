#include <gmpxx.h>
#include <hearth/bdd.h>

#include <chrono>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/formats/pla.h"
#include "client/formats/text_file.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

absl::StatusOr<std::string> SumDecimals(const std::vector<std::string>& terms) {
  mpz_class sum;
  mpz_class term;
  for (const std::string& text : terms) {
    if (term.set_str(text, 10) != 0) return absl::InternalError("a model count is not a number");
    sum += term;
  }
  return sum.get_str();
}

}  // namespace

absl::StatusOr<Answer> BddStats(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(file, formats::TextFile::Read(arguments.name));
  HEARTH_CLIENT_LET(pla, formats::ReadPla(file));
  HEARTH_CLIENT_LET(client, invocation.ConnectOrStart(arguments.daemon));
  HEARTH_CLIENT_LET(info, client.Info());

  const auto start = std::chrono::steady_clock::now();
  HEARTH_CLIENT_LET(manager, BddManager::Create(client, pla.input_count, invocation.call()));
  HEARTH_CLIENT_LET(outputs, manager.Build(pla.on_set, invocation.call()));
  HEARTH_CLIENT_LET(nodes, manager.NodeCount(outputs, invocation.call()));
  HEARTH_CLIENT_LET(counts, manager.ModelCount(outputs, invocation.call()));
  HEARTH_CLIENT_LET(satcount, SumDecimals(counts));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  return Answer{{{"inputs", pla.input_count},
                 {"outputs", pla.output_count},
                 {"nodes", nodes},
                 {"satcount", satcount},
                 {"seconds", elapsed.count()},
                 {"backend", info.backend}},
                Table({{"inputs", absl::StrCat(pla.input_count)},
                       {"outputs", absl::StrCat(pla.output_count)},
                       {"nodes", absl::StrCat(nodes)},
                       {"satcount", satcount},
                       {"seconds", absl::StrFormat("%.6f", elapsed.count())},
                       {"backend", info.backend}})};
}

}  // namespace hearth::cli
