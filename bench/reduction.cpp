// Reduces the first failures that a generator finds in a target, and says how small they came out
// and at what cost. Each result goes to standard error.
// Usage: bench_reduction TARGET [COUNT [GENERATOR]]

#include "fuzz/reduction.h"
#include "compiler/script/printer.h"
#include "fuzz/generator_table.h"
#include "minimizer/minimizer.h"

#include <algorithm>
#include <fmt/core.h>
#include <map>
#include <set>

namespace {

using namespace tirade;

/// Shallow bugs would otherwise be nearly the whole sample.
constexpr int kMostPerSymptom = 4;
const oracles::JudgeOptions kQuickly{.route = oracles::Route::Batch, .retries = false};
constexpr uint64_t kMostCases = 100'000;

std::vector<fuzz::Failure> find_failures(oracles::Target& target, const fuzz::Generator& generator,
                                         size_t count) {
  const fuzz::Profile profile{target.info().semantics, target.info().dialect};
  std::vector<fuzz::Failure> failures;
  std::map<std::string, int> repeats;
  for (uint64_t number = 0; failures.size() < count && number < kMostCases;) {
    std::vector<corpus::Case> batch(64);
    std::ranges::generate(batch,
                          [&] { return fuzz::generate_case(generator, 1, number++, profile); });
    const std::vector<oracles::Judgement> judgements = oracles::judge(batch, target, kQuickly);
    for (size_t index = 0; index < batch.size() && failures.size() < count; ++index) {
      if (!is_finding(judgements[index].verdict) ||
          ++repeats[judgements[index].symptom] > kMostPerSymptom) {
        continue;
      }
      if (oracles::Judgement alone = oracles::judge(batch[index], target, kQuickly);
          is_finding(alone.verdict)) {
        failures.push_back({batch[index], std::move(alone)});
      }
    }
  }
  return failures;
}

void print_spread(std::string_view what, std::vector<int64_t> values) {
  std::ranges::sort(values);
  fmt::print("{}: median {}, 90th percentile {}, most {}\n", what, values[values.size() / 2],
             values[values.size() * 9 / 10], values.back());
}

} // namespace

int main(int argc, char** argv) try {
  ir::ensure(argc > 1, "usage: bench_reduction TARGET [COUNT [GENERATOR]]");
  const std::unique_ptr<oracles::Target> target = oracles::open_target(argv[1]);
  const std::vector<std::string> names = {argc > 3 ? argv[3] : "tir"};
  const std::vector<fuzz::Failure> failures =
      find_failures(*target, fuzz::generators_named(names)[0], argc > 2 ? std::stoul(argv[2]) : 50);
  ir::ensure(!failures.empty(), "the target passed every case");
  std::vector<int64_t> lines;
  std::vector<int64_t> runs;
  std::set<std::string> texts;
  int changed_again = 0;
  for (const fuzz::Failure& failure : failures) {
    minimizer::Options options{[&](const corpus::Case& candidate) {
                                 const bool fails =
                                     oracles::judge(candidate, *target, kQuickly).symptom ==
                                     failure.judgement.symptom;
                                 return fails;
                               },
                               target->info().semantics};
    if (const auto& wrong = failure.judgement.comparison.wrong) {
      options.wrong_element = {0, wrong->parameter, wrong->element};
    }
    const minimizer::Result first = minimizer::minimize(failure.test_case, options);
    options.wrong_element = {};
    const minimizer::Result second = minimizer::minimize(first.best, options);
    const corpus::Case& result = first.best;
    const std::string text = script::print(result.function);
    lines.push_back(std::ranges::count(text, '\n') + std::ssize(result.recipe.schedule));
    runs.push_back(first.target_runs);
    texts.insert(text);
    changed_again += second.best == result ? 0 : 1;
    fmt::print(stderr, "# {}\n# {} nodes to {} in {} runs; {} to reduce it again\n{}\n",
               failure.judgement.symptom, minimizer::node_count(failure.test_case),
               minimizer::node_count(result), first.target_runs, second.target_runs, text);
  }
  fmt::print("{} failures gave {} texts; {} changed when reduced again\n", failures.size(),
             texts.size(), changed_again);
  print_spread("lines of function and schedule", lines);
  print_spread("target runs", runs);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
