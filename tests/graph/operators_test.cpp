#include "compiler/ir/graph/types.h"
#include "corpus/files.h"
#include "oracles/reference/compare.h"
#include "tests/graph/exchange.h"
#include "tests/support/sections.h"
#include "tests/support/support.h"
#include "tests/support/tvm.h"

#include <cmath>
#include <gtest/gtest.h>
#include <re2/re2.h>
#include <sstream>

namespace tirade::testing {
namespace {

std::vector<Sample> samples_of_all(int count) {
  std::vector<Sample> samples;
  for (const ir::graph::Operator& op : ir::graph::all_operators()) {
    for (int seed = 0; seed < count; ++seed) {
      std::optional<Sample> sample = sample_of(op, seed);
      EXPECT_TRUE(sample) << op.name.text();
      if (sample && op.family != ir::graph::Family::Packed) {
        samples.push_back(std::move(*sample));
      }
    }
  }
  return samples;
}

std::string described(const Sample& sample) {
  std::string text = call_text(sample);
  for (const ir::Tensor& argument : sample.arguments) {
    text += " " + ir::graph::type_text(ir::graph::tensor_type(argument.type(), argument.shape()));
  }
  return text;
}

/// Empty if TVM's reply is right.
std::string disagreement(const Sample& sample, const std::string& reply) {
  const std::optional<ir::Arguments> results = read_reply(reply);
  if (!results) {
    return reply;
  }
  ir::Arguments actual = sample.arguments;
  actual.insert(actual.end(), results->begin(), results->end());
  const reference::Comparison comparison =
      reference::compare(sample.module, sample.expected, actual);
  return comparison.wrong ? comparison.wrong->description : "";
}

/// Rounding at each step, in order, is one of the correct ways to compute a result.
bool encloses_own_value(const reference::Outcome& result) {
  for (size_t index = 0; index < result.radius.size(); ++index) {
    const bool is_promised =
        result.certainty.empty() || result.certainty[index] == reference::Certainty::Promised;
    if (is_promised &&
        std::abs(result.value.real(index) - result.center[index]) > result.radius[index]) {
      return false;
    }
  }
  return true;
}

// The reference also checks each result's shape, which it finds for itself, against the type rule.
TEST(GraphOperators, EachRunsOnWhatItsTypeRuleAccepts) {
  for (const Sample& sample : samples_of_all(3)) {
    EXPECT_FALSE(ir::verify(sample.module)) << call_text(sample);
    EXPECT_TRUE(std::ranges::all_of(sample.expected.results, encloses_own_value))
        << described(sample);
  }
}

TEST(GraphOperators, EachAgreesWithTvmOrTheDisagreementIsExplained) {
  const char* const wanted = std::getenv("TIRADE_OPERATOR_SAMPLES");
  const std::vector<Sample> samples = samples_of_all(wanted != nullptr ? std::stoi(wanted) : 1);
  std::string requests;
  for (const Sample& sample : samples) {
    requests += request_line(sample);
  }
  const ScratchFolder folder;
  corpus::write_file(folder / "requests", requests);
  std::istringstream replies(
      run_tvm_python("0.27", {source_path("tests/graph/run_operators.py"), folder / "requests"})
          .output);
  const std::vector<std::string> explained = read_entries("tests/data/graph/disagreements.txt");
  size_t agreements = 0;
  for (const Sample& sample : samples) {
    std::string reply;
    ASSERT_TRUE(std::getline(replies, reply));
    const std::string fault = disagreement(sample, reply);
    const std::string line = described(sample) + " => " + fault;
    const auto explains = [&](const std::string& pattern) {
      return RE2::PartialMatch(line, pattern);
    };
    EXPECT_TRUE(fault.empty() || std::ranges::any_of(explained, explains)) << line;
    agreements += fault.empty() ? 1 : 0;
  }
  EXPECT_GT(agreements * 100, samples.size() * 85);
  std::printf("%zu of %zu samples agree\n", agreements, samples.size());
}

} // namespace
} // namespace tirade::testing
