#include "compiler/ir/build.h"
#include "compiler/script/reader.h"
#include "corpus/files.h"
#include "oracles/reference/interpreter.h"
#include "tests/support/support.h"

#include <algorithm>
#include <cmath>
#include <gtest/gtest.h>

namespace tirade::reference {
namespace {

using Words = std::vector<std::string>;

Words split(const std::string& text, const std::string& separator) {
  Words parts;
  size_t start = 0;
  for (size_t end = 0; (end = text.find(separator, start)) != std::string::npos;) {
    parts.push_back(text.substr(start, end - start));
    start = end + separator.size();
  }
  parts.push_back(text.substr(start));
  return parts;
}

ir::Tensor tensor_of(ir::Type type, std::vector<int64_t> shape,
                     std::span<const std::string> words) {
  ir::Tensor tensor(type, std::move(shape));
  for (size_t index = 0; index < words.size(); ++index) {
    if (type.is_float()) {
      tensor.set_real(index, std::stod(words[index]));
    } else {
      tensor.set_integer(index, static_cast<int64_t>(std::stoull(words[index])));
    }
  }
  return tensor;
}

/// The notation is at the top of expressions.txt.
void expect_element(const Outcome& outcome, size_t index, const std::string& word) {
  SCOPED_TRACE("element " + std::to_string(index));
  const Certainty certainty =
      outcome.certainty.empty() ? Certainty::Promised : outcome.certainty[index];
  if (word == "?") {
    EXPECT_EQ(certainty, Certainty::Uncompared);
    return;
  }
  EXPECT_EQ(certainty, word.starts_with('~') ? Certainty::Disputed : Certainty::Promised);
  EXPECT_EQ(!outcome.radius.empty() && outcome.radius[index] > 0, word.ends_with("+-"));
  const ir::Tensor wanted =
      tensor_of(outcome.value.type(), {}, Words{word.substr(word.starts_with('~'))});
  EXPECT_EQ(outcome.value.integer(index), wanted.integer(0)) << outcome.value.real(index);
}

std::string problem_kind(const Execution& run) { return run.problem ? run.problem->kind : ""; }

void check_expression(const Words& columns, Semantics semantics, const std::string& result) {
  const Words operands = split(columns[0], " ");
  const ir::Type type = *ir::parse_type(operands[0]);
  ir::Nodes params;
  ir::Arguments arguments;
  for (size_t index = 1; index < operands.size(); ++index) {
    params.push_back(ir::variable(std::string(1, "abc"[index - 1]), type));
    arguments.push_back(tensor_of(type, {}, Words{operands[index]}));
  }
  const ir::Node expression = script::read_expression(columns[1], params);
  const ir::Buffer output{ir::buffer_ref("output", expression.type()), {}};
  params.push_back(output.node());
  arguments.emplace_back(expression.type(), std::vector<int64_t>{});
  const ir::Node function =
      ir::Function{.params = params, .body = ir::store(output.ref, {}, expression)}.node();
  ASSERT_FALSE(ir::verify(function));
  const Execution run = execute(function, arguments, {semantics});
  const bool is_problem = result.find(' ') != std::string::npos;
  ASSERT_EQ(problem_kind(run), is_problem ? result : "");
  if (!is_problem) {
    expect_element(run.parameters.back(), 0, result);
  }
}

TEST(Reference, GivesEachExpressionItsMeaning) {
  const std::string table =
      corpus::read_file(testing::source_path("tests/data/reference/expressions.txt"));
  for (const std::string& line : split(table, "\n")) {
    if (!line.empty() && !line.starts_with('#')) {
      SCOPED_TRACE(line);
      const Words columns = split(line, " | ");
      EXPECT_NO_THROW(check_expression(columns, Semantics::Tvm, columns[2]));
      EXPECT_NO_THROW(check_expression(columns, Semantics::Builtin, columns.back()));
    }
  }
}

/// The words after "# <start> ".
Words directive(const std::string& text, const std::string& start) {
  const Words parts = split(text, "\n# " + start + " ");
  return parts.size() == 1 ? Words{} : split(split(parts[1], "\n")[0], " ");
}

void check_program(const std::string& text) {
  const ir::Node function = script::read_function(text);
  ASSERT_FALSE(ir::verify(function)) << ir::verify(function)->detail;
  const ir::Nodes params = ir::Function::of(function).params;
  ir::Arguments arguments;
  for (const ir::Node& param : params) {
    const ir::Buffer buffer = ir::Buffer::of(param);
    const Words values = directive(text, "given " + buffer.name().string());
    std::vector<int64_t> shape(buffer.shape.size());
    std::ranges::transform(buffer.shape, shape.begin(), [&](const ir::Node& extent) {
      return ir::as_integer(extent).value_or(std::ssize(values));
    });
    arguments.push_back(tensor_of(buffer.element_type(), shape, values));
  }
  const Execution run = execute(
      function, arguments, {.speculative = !directive(text, "under").empty(), .fuel = 100'000});

  const Words around_mark = split(text, "  # ");
  if (around_mark.size() > 1) {
    ASSERT_EQ(problem_kind(run), split(around_mark[1], "\n")[0]);
    EXPECT_EQ(run.problem->span.line, split(around_mark[0], "\n").size());
    return;
  }
  ASSERT_EQ(problem_kind(run), "") << run.problem->detail;
  size_t checked = 0;
  for (size_t index = 0; index < params.size(); ++index) {
    const Words values = directive(text, "gives " + ir::defined_name(params[index]).string());
    for (size_t element = 0; element < values.size(); ++element, ++checked) {
      expect_element(run.parameters[index], element, values[element]);
    }
  }
  EXPECT_GT(checked, 0);
}

TEST(Reference, RunsEachProgramOrFindsItsFault) {
  for (const std::string& path : testing::files_in("tests/data/reference", ".py")) {
    const Words cases = split(corpus::read_file(path), "# case:");
    ASSERT_GT(cases.size(), 1) << path;
    for (size_t index = 1; index < cases.size(); ++index) {
      SCOPED_TRACE(split(cases[index], "\n")[0]);
      EXPECT_NO_THROW(check_program("#" + cases[index]));
    }
  }
}

} // namespace
} // namespace tirade::reference
