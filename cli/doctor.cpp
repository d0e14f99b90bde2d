#include "cli/commands.h"
#include "cli/common.h"
#include "compiler/script/reader.h"
#include "oracles/judge.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace tirade::cli {
namespace {

constexpr std::string_view kDoctorProgram = R"(
@T.prim_func
def main(A: T.Buffer((8,), "int8"), B: T.Buffer((8,), "int32")):
    for i in range(8):
        B[i] = T.Cast("int32", A[i]) * 3 + i
)";

/// Opening a target has run its own self-test; this adds each route that Tirade takes through it.
void try_routes(oracles::Target& target) {
  corpus::Case probe{script::read_function(kDoctorProgram)};
  oracles::supply_inputs(probe, {});
  for (const oracles::Route route : {oracles::Route::Alone, oracles::Route::Batch}) {
    const oracles::Judgement judgement = oracles::judge(probe, target, {.route = route});
    if (judgement.verdict != oracles::Verdict::Pass) {
      throw oracles::TargetUnavailable(
          fmt::format("a trivial program gives '{}' {}: {}\n{}", to_string(judgement.verdict),
                      route == oracles::Route::Alone ? "on its own" : "in a batch",
                      judgement.message, judgement.log));
    }
  }
}

} // namespace

int run_doctor(const DoctorArguments& arguments, bool json) {
  nlohmann::json result = {
      {"target", arguments.target}, {"ok", false}, {"version", nullptr}, {"problem", nullptr}};
  std::string text;
  try {
    const auto target = oracles::open_target(arguments.target);
    const oracles::TargetInfo& info = target->info();
    result.update({{"version", info.version},
                   {"python", text_or_null(info.python)},
                   {"requirements", info.requirements}});
    try_routes(*target);
    result["ok"] = true;
    text = fmt::format("{} works: version {}{}", arguments.target, info.version,
                       info.python.empty() ? "" : ", in " + info.python);
  } catch (const oracles::TargetUnavailable& error) {
    result["problem"] = error.what();
    text = fmt::format("{} cannot run: {}", arguments.target, error.what());
  }
  json ? print_json(result) : fmt::print("{}\n", printable(text));
  return result["ok"] ? kNothingFound : kTargetUnavailable;
}

} // namespace tirade::cli
