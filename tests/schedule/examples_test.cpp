#include "compiler/ir/views.h"
#include "compiler/schedule/contracts.h"
#include "compiler/schedule/schedule.h"
#include "compiler/script/printer.h"
#include "corpus/case_reader.h"
#include "corpus/files.h"
#include "oracles/reference/inputs.h"
#include "tests/schedule/meaning.h"
#include "tests/support/support.h"

#include <gmock/gmock.h>
#include <sstream>

// A data file is a function, and then pairs of sections: `--- steps`, and one of `--- gives` (the
// body of the result), `--- is accepted`, `--- is refused` (part of the reason),
// `--- keeps TVM's contract` and `--- breaks TVM's contract` (how).
namespace tirade {
namespace {

struct Section {
  std::string title, text;
};

std::vector<Section> sections_of(const std::string& file) {
  std::vector<Section> sections(1);
  std::istringstream lines(corpus::read_file(file));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("--- ")) {
      sections.push_back({line.substr(4), ""});
    } else if (!line.empty()) {
      sections.back().text += line + "\n";
    }
  }
  return sections;
}

void expect_outcome(const corpus::Case& test_case, const Section& outcome) {
  if (outcome.title.ends_with("TVM's contract")) {
    const auto breach = schedule::broken_contract(test_case.function, test_case.recipe.schedule);
    EXPECT_EQ(breach ? *breach + "\n" : "", outcome.text);
    return;
  }
  ir::Node scheduled;
  try {
    scheduled = schedule::apply_schedule(test_case.function, test_case.recipe.schedule);
  } catch (const ir::Unsupported& refusal) {
    ASSERT_EQ(outcome.title, "is refused") << refusal.what();
    EXPECT_THAT(refusal.what() + std::string("\n"), ::testing::HasSubstr(outcome.text));
    return;
  }
  const std::string body = script::print(ir::Function::of(scheduled).body);
  ASSERT_NE(outcome.title, "is refused") << body;
  EXPECT_TRUE(outcome.title == "is accepted" || body == outcome.text) << body;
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
    const std::vector<Section> sections = sections_of(file);
    for (size_t index = 1; index + 1 < sections.size(); index += 2) {
      SCOPED_TRACE(file + "\n" + sections[index].text);
      const corpus::ScriptCase read =
          corpus::read_cases(sections.front().text + "sch = tvm.s_tir.Schedule(main)\n" +
                             sections[index].text + "tvm.compile(sch.mod, target=\"llvm\")\n")
              .front();
      ASSERT_TRUE(read.unknown_calls.empty()) << read.unknown_calls.front().what();
      expect_outcome(read.test_case, sections[index + 1]);
    }
  }
}

} // namespace
} // namespace tirade
