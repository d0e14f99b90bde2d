#include "compiler/passes/pipeline.h"
#include "compiler/script/printer.h"
#include "corpus/case_reader.h"
#include "corpus/case_writer.h"
#include "fuzz/generators/mutator.h"
#include "fuzz/libfuzzer/subjects.h"
#include "oracles/blame.h"

#include <fmt/core.h>

namespace tirade::fuzz {
namespace {

constexpr Profile kBuiltinProfile{.semantics = reference::Semantics::Builtin};
/// Under the sanitizers, longer runs would take most of the time.
reference::Options sanitized_run() {
  return {.semantics = reference::Semantics::Builtin, .fuel = 200'000};
}

/// Marks a mutated script, which a generator's bytes will not do by chance.
constexpr std::string_view kScriptMark = "# A mutated case.\n";

using Compilation = decltype(&passes::lower);

bool keeps_meaning(const corpus::Case& test_case, Compilation compile) {
  const oracles::Expectation expectation = oracles::expect(test_case, sanitized_run());
  if (expectation.status != reference::Status::Finished) {
    return false;
  }
  std::vector<oracles::Stage> stages;
  const passes::Observer observer{.after = [&](std::string_view pass, const ir::Node& function) {
    if (function != (stages.empty() ? test_case.function : stages.back().function)) {
      stages.push_back({std::string(pass), function});
    }
  }};
  try {
    compile(test_case.function, test_case.recipe, observer, passes::all_passes());
  } catch (const ir::Unsupported&) { // NOLINT(bugprone-empty-catch)
    // The steps before a refusal must still be right.
  }
  const oracles::Blame blame =
      oracles::blame_stages(test_case, expectation, stages, sanitized_run());
  if (blame.after) {
    throw ir::InternalError("changed-meaning",
                            fmt::format("{}: {}\n{}\nbecame\n{}", blame.pass, blame.detail,
                                        script::print(blame.before), script::print(blame.after)));
  }
  return !stages.empty();
}

} // namespace

bool is_script(FuzzerInput input) { return as_text(input).starts_with(kScriptMark); }

std::optional<corpus::Case> decode_case(const Subject& subject, FuzzerInput input) {
  if (!is_script(input)) {
    Choices choices(input);
    return subject.generate(choices, kBuiltinProfile);
  }
  try {
    std::vector<corpus::ScriptCase> cases = corpus::read_cases(as_text(input));
    if (!cases.empty() && !cases.front().test_case.inputs.empty() &&
        oracles::expect(cases.front().test_case, sanitized_run()).may_run()) {
      return std::move(cases.front().test_case);
    }
  } catch (const ir::InputError&) {  // NOLINT(bugprone-empty-catch)
  } catch (const ir::Unsupported&) { // NOLINT(bugprone-empty-catch)
  }
  return std::nullopt;
}

std::string mutated_script(const corpus::Case& test_case, uint64_t seed) {
  Choices choices(seed);
  const corpus::Case mutant = mutate_case(test_case, choices, kBuiltinProfile);
  try {
    return std::string(kScriptMark) + corpus::write_case(mutant, {.tirade_target = "builtin"});
  } catch (const ir::Unsupported&) {
    return {};
  }
}

bool check_simplifier(const Subject& subject, FuzzerInput input) {
  std::optional<corpus::Case> test_case = decode_case(subject, input);
  if (!test_case) {
    return false;
  }
  // Unrolling puts constants in the place of variables, for the second round to fold.
  test_case->recipe = {
      .passes = {{"StmtSimplify"}, {"UnrollLoop"}, {"StmtSimplify"}, {"LowerIntrin"}}};
  return keeps_meaning(*test_case, passes::apply_recipe);
}

bool check_lowering(const Subject& subject, FuzzerInput input) {
  const std::optional<corpus::Case> test_case = decode_case(subject, input);
  return test_case && keeps_meaning(*test_case, passes::lower);
}

} // namespace tirade::fuzz
