#include "compiler/passes/pipeline.h"
#include "compiler/script/printer.h"
#include "compiler/script/reader.h"
#include "corpus/files.h"
#include "oracles/reference/inputs.h"
#include "tests/passes/meaning.h"
#include "tests/support/support.h"

#include <gtest/gtest.h>

// tests/data/passes/NAME.txt holds the examples of the pass NAME, and lower.txt those of the whole
// pipeline. Each is a line `=== title`, a function, a line `---`, and what must come of it, which
// is nothing where the function must stay as it is.
namespace tirade::testing {
namespace {

struct Example {
  std::string title, before, after;
};

std::vector<Example> examples_of(std::string_view name) {
  const std::string text =
      corpus::read_file(source_path("tests/data/passes/" + std::string(name) + ".txt"));
  std::vector<Example> examples;
  for (size_t start = 0; start < text.size();) {
    const size_t body = text.find('\n', start) + 1;
    const size_t divider = text.find("---\n", body);
    const size_t end = std::min(text.find("=== ", divider), text.size());
    examples.push_back({text.substr(start, body - start), text.substr(body, divider - body),
                        text.substr(divider + 4, end - divider - 4)});
    start = end;
  }
  return examples;
}

std::string trimmed(std::string text) {
  text.erase(text.find_last_not_of('\n') + 1);
  return text;
}

void check_example(const Example& example, const std::function<ir::Node(const ir::Node&)>& change) {
  SCOPED_TRACE(example.title);
  const ir::Node before = script::read_function(example.before);
  const ir::Node after = change(before);
  const std::string expected = trimmed(example.after);
  EXPECT_EQ(trimmed(script::print(after)),
            expected.empty() ? trimmed(script::print(before)) : expected);
  const Meaning meaning(
      before, reference::invent_inputs(before, 1, {.semantics = reference::Semantics::Builtin}));
  ASSERT_TRUE(meaning.is_known());
  EXPECT_EQ(meaning.difference(after), "");
  const ir::Node lowered = passes::lower(after, {});
  EXPECT_EQ(meaning.difference(lowered), "");
  EXPECT_EQ(unlowered_part(lowered), "");
}

TEST(PassExamples, EachPassAlone) {
  for (const passes::Pass& pass : passes::all_passes()) {
    SCOPED_TRACE(pass.name);
    const std::vector<Example> examples = examples_of(pass.name);
    EXPECT_FALSE(examples.empty());
    for (const Example& example : examples) {
      check_example(example, [&](const ir::Node& function) {
        return passes::apply_recipe(function, {.passes = {{pass.name}}});
      });
    }
  }
}

TEST(PassExamples, TheWholePipeline) {
  for (const Example& example : examples_of("lower")) {
    check_example(example, [](const ir::Node& function) { return passes::lower(function, {}); });
  }
}

} // namespace
} // namespace tirade::testing
