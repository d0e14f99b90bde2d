#include "compiler/script/reader.h"
#include "oracles/crash_log.h"
#include "oracles/failure.h"
#include "oracles/signature.h"

#include <gtest/gtest.h>

namespace tirade::oracles {
namespace {

ir::Node storing(const std::string& value) {
  return script::read_function("@T.prim_func\ndef main(Out: T.Buffer((4,), \"int32\")):\n"
                               "    for idx in range(4):\n        Out[idx] = " +
                               value + "\n");
}

TEST(CrashLog, FindsTheInnermostPlaceAndTheMessage) {
  const LoggedFailure raised = read_crash_log(
      "Traceback (most recent call last):\n"
      "  File \"build.py\", line 3, in build\n"
      "  File \"/src/outer.cc\", line 10, in tvm::sym::IntSetAnalyzer::operator()()\n"
      "  File \"<unknown>\", line 0, in tvm::sym::AnalyzerObj::Bind()\n"
      "  File \"/src/const_fold.h\", line 42, in g\n"
      "tvm.error.InternalError: Divide by zero\n");
  EXPECT_EQ(raised.message, "Divide by zero");
  EXPECT_EQ(raised.source_file, "const_fold.h");
  EXPECT_EQ(raised.line, 42);
  EXPECT_EQ(raised.analysis, "IntSetAnalyzer");

  const LoggedFailure aborted = read_crash_log(
      "terminate called after throwing an instance of 'Error'\n"
      "  what():  [10:11:12] /src/bound.cc:7: InternalError: Check failed: a == b (3 vs. 2) : \n"
      "Stack trace:\n  0: f()\n");
  EXPECT_EQ(aborted.message, "Check failed: a == b (3 vs. 2) :");
  EXPECT_EQ(aborted.source_file, "bound.cc");
}

TEST(MessageKey, IgnoresValuesNamesAndTheReleasesWording) {
  const ir::Node function = storing("idx");
  EXPECT_EQ(message_key("Check failed: a.size() == n (34 vs. 33) : at 0x12", function),
            "a.size() == n");
  EXPECT_EQ(message_key("Check failed: (allow) is false: Binding of idx", function), "allow");
  EXPECT_EQ(message_key("Check failed: allow: Binding of idx", function), "allow");
  EXPECT_EQ(message_key("cannot find variable idx", function), "cannot find variable");
  EXPECT_EQ(message_key("not defined: xrange(min=0)", function), "not defined");
  EXPECT_EQ(message_key("cannot find variable idx_s", function), "cannot find variable");
  EXPECT_EQ(message_key("Invalid operands\n  %5 = fcmp oeq i1 %3, %4", function),
            "Invalid operands");
}

TEST(ChangeKey, NamesOnlyTheOperatorsThatAPassChanged) {
  EXPECT_EQ(change_key(storing("T.min(idx, 2) * ((idx + 2) % 4)"), storing("T.min(idx, 2) * idx")),
            "FloorMod");
  EXPECT_EQ(change_key(storing("(idx - 7) % 3"), storing("0")), "FloorMod");
  EXPECT_EQ(change_key(storing("T.max(idx // 3, 1)"), storing("1")), "FloorDiv,minmax");
}

TEST(Refusal, IsToldFromAnInternalError) {
  const auto raised = [](Phase phase, const char* type, const char* message) {
    return Outcome{
        .ending = Ending::Raised, .phase = phase, .error_type = type, .message = message};
  };
  EXPECT_TRUE(is_refusal(raised(Phase::Schedule, "ScheduleError", "not affine"), true));
  EXPECT_TRUE(is_refusal(raised(Phase::Schedule, "IndexError", "list index out of range"), true));
  EXPECT_TRUE(
      is_refusal(raised(Phase::Pass, "InternalError", "Scalable vectors are not supported"), true));
  EXPECT_TRUE(is_refusal(raised(Phase::Pass, "ValueError", "Shift amount is negative"), false));
  EXPECT_FALSE(is_refusal(raised(Phase::Pass, "ValueError", "Shift amount is negative"), true));
  EXPECT_FALSE(is_refusal(raised(Phase::Schedule, "InternalError", "Check failed: x"), true));
  EXPECT_FALSE(is_refusal({.ending = Ending::Died, .phase = Phase::Parse}, true));
}

} // namespace
} // namespace tirade::oracles
