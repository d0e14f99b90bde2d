#include "compiler/script/reader.h"
#include "fuzz/generator_table.h"
#include "oracles/judge.h"
#include "oracles/workers/wire.h"
#include "tests/support/processes.h"
#include "tests/support/tvm.h"

#include <csignal>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace tirade::oracles {
namespace {

/// Its reference is never asked, so the body may be undefined.
corpus::Case on_five_integers(const std::string& body) {
  return {script::read_function("@T.prim_func\ndef main(A: T.Buffer((5,), \"int32\")):\n" + body),
          {{ir::Tensor(ir::kInt32, {5})}}};
}

const char* const kCounts = "    for i in range(5):\n        A[i] = i + 1\n";

std::unique_ptr<Target> open_named(const std::string& name) {
  return testing::open_test_target(name == "builtin" ? name : testing::tvm_spec(name));
}

void expect_faults_to_cost_one_job(Target& target, Route route) {
  const std::vector<corpus::Case> cases = {
      on_five_integers(kCounts),
      on_five_integers("    A[1] = 7\n    while A[0] == 0:\n        A[1] = A[1] ^ 1\n"),
      on_five_integers("    A[A[0] + 5] = 1\n"),
      on_five_integers("    A[A[0] + 16] = 1\n"),
      on_five_integers("    A[A[0] - 1] = 1\n"),
      on_five_integers("    assert A[0] > 0, \"positive\"\n    A[1] = 1\n"),
      on_five_integers(kCounts)};
  std::vector<Job> jobs;
  jobs.reserve(cases.size());
  for (const corpus::Case& test_case : cases) {
    jobs.push_back({.test_case = &test_case, .run_seconds = 0.2});
  }
  const std::vector<Outcome> outcomes = target.execute(jobs, route);
  for (const size_t healthy : {0, 6}) {
    ASSERT_EQ(outcomes[healthy].ending, Ending::Done) << outcomes[healthy].log;
    EXPECT_EQ(outcomes[healthy].outputs[0][0].integer(4), 5);
    EXPECT_FALSE(outcomes[healthy].stray_write);
  }
  EXPECT_EQ(outcomes[1].ending, Ending::OutOfTime);
  EXPECT_EQ(outcomes[1].phase, Phase::Run);
  EXPECT_EQ(outcomes[2].stray_write, 0);
  EXPECT_EQ(outcomes[3].message, "SIGSEGV");
  EXPECT_EQ(outcomes[4].stray_write, 0);
  EXPECT_EQ(outcomes[5].ending, Ending::Raised);
}

void expect_to_outlive_kills(Target& target) {
  const corpus::Case counts = on_five_integers(kCounts);
  const std::array jobs{Job{&counts}};
  // First the server, then the warm process that it was forked from.
  for (const size_t from_last : {1, 2}) {
    ASSERT_EQ(target.execute(jobs, Route::Batch)[0].ending, Ending::Done);
    const std::vector<pid_t> workers = testing::descendants_of(getpid());
    ASSERT_EQ(workers.size(), 2);
    kill(workers[workers.size() - from_last], SIGKILL);
  }
  EXPECT_EQ(target.execute(jobs, Route::Batch)[0].ending, Ending::Done);
}

/// The batch builds from nodes what TVM's parser builds from text, so their verdicts must agree.
void expect_routes_to_agree(Target& target) {
  std::vector<corpus::Case> cases;
  for (const fuzz::Generator& generator : fuzz::generators_named({})) {
    for (uint64_t number = 0; number < 24; ++number) {
      cases.push_back(fuzz::generate_case(generator, 7, number,
                                          {target.info().semantics, target.info().dialect}));
    }
  }
  const std::vector<Judgement> batched = judge(cases, target, {.route = Route::Batch});
  const std::vector<Judgement> alone = judge(cases, target, {.route = Route::Alone});
  size_t passes = 0;
  for (size_t index = 0; index < cases.size(); ++index) {
    passes += batched[index].verdict == Verdict::Pass ? 1 : 0;
    // Whether IR that a pass has broken goes wrong in a run depends on the LLVM level.
    if (!batched[index].blame.after && !alone[index].blame.after) {
      EXPECT_EQ(batched[index].verdict, alone[index].verdict)
          << index << ": " << batched[index].message << " / " << alone[index].message;
    }
  }
  EXPECT_GT(passes, cases.size() / 2);
}

class EachTarget : public ::testing::TestWithParam<const char*> {};

TEST_P(EachTarget, SurvivesFaultsAndKillsAndAgreesWithItself) {
  const auto target = open_named(GetParam());
  expect_faults_to_cost_one_job(*target, Route::Batch);
  expect_faults_to_cost_one_job(*target, Route::Alone);
  expect_routes_to_agree(*target);
  expect_to_outlive_kills(*target);
}

INSTANTIATE_TEST_SUITE_P(Targets, EachTarget,
                         ::testing::Values("builtin", "0.19", "0.25", "0.26", "0.27"));

TEST(Wire, NodesSurviveTheTrip) {
  for (const fuzz::Generator& generator : fuzz::generators_named({})) {
    for (uint64_t number = 0; number < 200; ++number) {
      const ir::Node function = fuzz::generate_case(generator, 3, number, {}).function;
      ASSERT_EQ(decode_node(Json::parse(to_line(encode_node(function)))), function);
    }
  }
}

} // namespace
} // namespace tirade::oracles
