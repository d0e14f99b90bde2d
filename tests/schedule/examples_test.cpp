#include "compiler/ir/views.h"
#include "compiler/schedule/contracts.h"
#include "compiler/schedule/schedule.h"
#include "compiler/script/printer.h"
#include "corpus/case_reader.h"
#include "oracles/reference/inputs.h"
#include "tests/schedule/meaning.h"
#include "tests/support/sections.h"
#include "tests/support/support.h"

#include <gmock/gmock.h>

// A data file is a function, and then sections of steps, each with one of `--- gives` (the
// body of the result), `--- is accepted`, `--- is refused` (part of the reason),
// `--- keeps TVM's contract` and `--- breaks TVM's contract` (how).
namespace tirade {
namespace {

void expect_outcome(const corpus::Case& test_case, const testing::Section& outcome) {
  if (outcome.label.ends_with("TVM's contract")) {
    const auto breach = schedule::broken_contract(test_case.function, test_case.recipe.schedule);
    EXPECT_EQ(breach ? *breach + "\n" : "", outcome.expected);
    return;
  }
  ir::Node scheduled;
  try {
    scheduled = schedule::apply_schedule(test_case.function, test_case.recipe.schedule);
  } catch (const ir::Unsupported& refusal) {
    ASSERT_EQ(outcome.label, "is refused") << refusal.what();
    EXPECT_THAT(refusal.what() + std::string("\n"), ::testing::HasSubstr(outcome.expected));
    return;
  }
  const std::string body = script::print(ir::Function::of(scheduled).body);
  ASSERT_NE(outcome.label, "is refused") << body;
  EXPECT_TRUE(outcome.label == "is accepted" || body == outcome.expected) << body;
  const reference::Options options{.semantics = reference::Semantics::Builtin};
  for (const ir::Arguments& inputs : reference::invent_inputs(test_case.function, 1, options)) {
    const reference::Execution expected = reference::execute(test_case.function, inputs, options);
    ASSERT_EQ(expected.status, reference::Status::Finished);
    EXPECT_EQ(testing::fault_of(test_case.function, inputs, expected, scheduled), "") << body;
  }
}

TEST(ScheduleExamples, GiveTheirRecordedOutcomes) {
  const std::vector<std::string> files = testing::files_in("tests/data/schedule", ".txt");
  ASSERT_FALSE(files.empty());
  for (const std::string& file : files) {
    const std::vector<testing::Section> sections = testing::read_sections(file);
    for (const testing::Section& section : std::span(sections).subspan(1)) {
      SCOPED_TRACE(file + "\n" + section.input);
      const corpus::ScriptCase read =
          corpus::read_cases(sections.front().input + "\nsch = tvm.s_tir.Schedule(main)\n" +
                             section.input + "\ntvm.compile(sch.mod, target=\"llvm\")\n")
              .front();
      ASSERT_TRUE(read.unknown_calls.empty()) << read.unknown_calls.front().what();
      expect_outcome(read.test_case, section);
    }
  }
}

} // namespace
} // namespace tirade
