#include "fuzz/ledger.h"
#include "reports/html.h"
#include "reports/markdown.h"
#include "tests/support/support.h"

#include <gmock/gmock.h>

namespace tirade::reports {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Sighting = fuzz::Ledger::Sighting;

Finding miscompile(const std::string& cause) {
  return describe_finding({.verdict = oracles::Verdict::Miscompile,
                           .expectation = {.valid = true},
                           .symptom = "miscompile: Simplify",
                           .signature = "miscompile: Simplify: " + cause},
                          {.compiler = "tvm"});
}

TEST(Reports, TextFromAProgramStaysText) {
  const std::string hostile = "<script>x</script> ```\n# [link](a) @name";
  const std::string report = write_report(
      {.verdict = oracles::Verdict::Crash, .expectation = {.valid = true}, .message = hostile}, {},
      "pass");
  EXPECT_THAT(report, HasSubstr(R"(Crash: \<script\>x\</script\> \`\`\` \# \[link\](a) \@name)"));
  EXPECT_THAT(report, HasSubstr("````text\n" + hostile + "\n````\n"));
  EXPECT_THAT(write_index({}, std::array{Finding{.message = hostile}}), Not(HasSubstr("<script>")));
}

TEST(Ledger, LooksAgainAtASymptomLessOftenWhileThatBringsNothingNew) {
  const testing::ScratchFolder scratch;
  Store store(scratch / "out");
  fuzz::Ledger ledger(store);
  const Finding raw = miscompile("unreduced");
  std::vector<int> looks;
  for (int sighting = 1; sighting <= 40; ++sighting) {
    if (ledger.sighted(raw, true) == Sighting::Look) {
      looks.push_back(sighting);
      EXPECT_EQ(ledger.found(raw, miscompile("FloorMod"), {}), sighting == 1);
    }
  }
  EXPECT_EQ(looks, (std::vector{1, 2, 4, 8, 16, 32}));
  EXPECT_EQ(ledger.snapshot(0, 0).findings.at(0).count, 40);
}

TEST(Ledger, CountsNothingThatWasNotConfirmed) {
  const testing::ScratchFolder scratch;
  Store store(scratch / "out");
  fuzz::Ledger ledger(store);
  ASSERT_EQ(ledger.sighted(miscompile("a"), false), Sighting::Look);
  ledger.dismissed(miscompile("a"));
  EXPECT_EQ(ledger.sighted(miscompile("b"), true), Sighting::Unconfirmed);
  EXPECT_EQ(ledger.sighted(miscompile("c"), true), Sighting::Look);
  EXPECT_TRUE(store.findings().empty());
}

TEST(Store, HoldsAFindingWithoutACheckpoint) {
  const testing::ScratchFolder scratch;
  Finding finding = miscompile("FloorMod");
  finding.valid = std::nullopt;
  Store(scratch / "out").add(finding, {.reproducer = "pass"});
  const std::vector<Finding> read = Store::findings_in(scratch / "out");
  ASSERT_EQ(read.size(), 1);
  EXPECT_EQ(read[0].signature, finding.signature);
  EXPECT_EQ(read[0].valid, std::nullopt);
  EXPECT_TRUE(std::filesystem::exists(reproducer_path(scratch / "out", read[0])));
}

} // namespace
} // namespace tirade::reports
