#include "compiler/ir/verify.h"
#include "compiler/ir/walk.h"
#include "compiler/script/printer.h"
#include "compiler/script/python/text.h"
#include "compiler/script/reader.h"
#include "compiler/script/recipe_names.h"
#include "tests/support/sections.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace tirade::script {
namespace {

using ::testing::HasSubstr;
using namespace ir;

/// "error LINE:COLUMN" or "unsupported LINE:COLUMN", and the message.
std::pair<std::string, std::string> failure_of(const std::string& text) {
  try {
    read_function(text);
  } catch (const InputError& error) {
    return {fmt::format("error {}:{}", error.span.line, error.span.column), error.what()};
  } catch (const Unsupported& error) {
    return {fmt::format("unsupported {}:{}", error.span.line, error.span.column), error.what()};
  }
  return {"read", ""};
}

std::string repeated(std::string_view text, int times) {
  std::string result;
  for (int time = 0; time < times; ++time) {
    result += text;
  }
  return result;
}

std::string storing(const std::string& value) {
  return "@T.prim_func\ndef main(A: T.Buffer((1,), \"int32\")):\n    A[0] = " + value + "\n";
}

TEST(Script, Expressions) {
  const Nodes scope = {variable("i"),
                       variable("j"),
                       variable("n", kInt64),
                       variable("c", kInt8),
                       variable("u", kUInt32),
                       variable("b", kBool),
                       variable("h", kFloat16),
                       variable("x", kFloat32),
                       variable("d", kFloat64),
                       variable("v", kInt32.with_lanes(4)),
                       Buffer{buffer_ref("A", kInt32), {int32(16)}}.node(),
                       Buffer{buffer_ref("M", kFloat32), {int32(4), int32(8)}}.node()};
  const std::vector<std::string> entries =
      testing::read_entries("tests/data/script/expressions.txt");
  ASSERT_GT(entries.size(), 50);
  for (const std::string& entry : entries) {
    SCOPED_TRACE(entry);
    const size_t arrow = entry.find(" => ");
    const Node read = read_expression(entry.substr(0, arrow), scope);
    EXPECT_EQ(print(read), entry.substr(arrow + 4));
    for (const Dialect dialect : kDialects) {
      EXPECT_TRUE(read_expression(print(read, dialect), scope) == read) << print(read, dialect);
    }
  }
}

TEST(Script, Functions) {
  const std::vector<testing::Section> sections =
      testing::read_sections("tests/data/script/functions.txt");
  ASSERT_GT(sections.size(), 20);
  for (const auto& [title, input, label, expected] : sections) {
    SCOPED_TRACE(title);
    if (!dialect_for(label)) {
      const auto [where, message] = failure_of(input);
      EXPECT_EQ(where, label) << message;
      EXPECT_THAT(message, HasSubstr(expected.substr(0, expected.size() - 1)));
      continue;
    }
    const Node function = read_function(input);
    EXPECT_EQ(print(function, *dialect_for(label)), expected);
    for (const Dialect dialect : kDialects) {
      EXPECT_TRUE(read_function(print(function, dialect)) == ported(function, dialect))
          << print(function, dialect);
    }
  }
}

TEST(Script, AStringThatIsNotUtf8SurvivesPrinting) {
  const Node function =
      read_function("@T.prim_func\ndef main(n: T.int32):\n  assert n > 0, '\xFF\\ud800'\n");
  EXPECT_EQ(read_function(print(function)), function);
}

TEST(Script, LayoutDoesNotMatter) {
  const Node plain = read_function("@T.prim_func\ndef main(größe: T.Buffer((2,), 'int32')):\n"
                                   "  for i in range(2):\n    größe[i] = i + 1\n");
  for (const char* text : {
           "\xEF\xBB\xBF@T.prim_func\r\ndef main(größe: T.Buffer((2,), 'int32')):\r\n"
           "\tfor i in range(2):\r\n\r\n  # note\r\n\t\tgröße[i] = i + \\\r\n 1",
           "    @T.prim_func\r    def main(\rgröße: T.Buffer([2], dtype=\"int\" \"32\"),\r) -> "
           "None:\r"
           "      '''Text.'''\r      for i in range(0, 2): größe[i] = (i +  # note\r1);\r  ",
       }) {
    EXPECT_TRUE(read_function(text) == plain) << text;
  }
  EXPECT_THAT(print(plain), HasSubstr("größe[i]"));
}

TEST(Script, NodesKnowTheirPlace) {
  const Node function = read_function(storing("(A[0] +\n        A[0] // 2)"));
  const Node sum = Access::of(Function::of(function).body[0]).value;
  EXPECT_EQ(sum.span().line, 3);
  EXPECT_EQ(sum[1].span().line, 4);
  EXPECT_EQ(sum[1].span().column, 14);
  EXPECT_EQ(verify(read_function(storing("T.Add(1,\n T.int8(300))")))->span.line, 4);
}

TEST(Script, NamesAndStringsStayText) {
  const std::string text = "\"); import os  # \\ \n\t'''é\U0001F600";
  const Node index = variable("T");
  const Node buffer = buffer_ref("a b\nimport os", kInt32);
  const Node body =
      seq({assertion(boolean(true), text), store(buffer, {index}, variable("lambda"))});
  const Node loop =
      Loop{.variable = index, .stop = int32(1), .body = Block{.name = text, .body = body}.node()}
          .node();
  const Node function =
      Function{"1 f", {Buffer{buffer, {int32(1)}}.node(), variable("lambda")}, {}, loop}.node();
  const std::string printed = print(function);
  EXPECT_THAT(printed, HasSubstr("a_b_import_os[T_] = lambda_"));
  EXPECT_THAT(printed, HasSubstr("def _1_f("));
  EXPECT_FALSE(printed.contains("'''"));
  EXPECT_TRUE(read_function(printed) == ported(function, kNewestDialect));
  EXPECT_EQ(comment_lines("a\rimport os\n/// coding: x"), "# a import os\n# // / coding : x\n");
  EXPECT_THROW(print(Node(Op::Opaque, {}, Name("x(); y"), kInt32)), Unsupported);
}

TEST(Script, DeepProgramsAreRead) {
  const Node nested =
      read_function(storing(repeated("((", 1000) + "A[0]" + repeated(" + 1) // 3)", 1000)));
  EXPECT_GT(nested.depth(), 2000);
  EXPECT_TRUE(read_function(print(nested)) == nested);
  EXPECT_GT(read_function(storing(repeated("T.abs(", 1500) + "A[0]" + repeated(")", 1500))).depth(),
            1500);
}

TEST(Script, EndlessScriptsAreRefused) {
  const int many = 100'000;
  const std::string keeps = "@T.prim_func\ndef main():\n  T.func_attr({'a': a})\n";
  for (const std::string& text : {
           storing(repeated("(", many)),
           storing(repeated("T.abs(", many)),
           storing(repeated("[{1: ", many)),
           storing(repeated("A[", many)),
           storing(repeated("-", many) + "1"),
           storing(repeated("lambda: ", many) + "1"),
           storing(repeated("1 if 1 else ", many) + "1"),
           storing("A[0]" + repeated(" + 1", many)),
           storing("A[0]" + repeated(" < 1", many)),
           storing("A" + repeated(".a", many)),
           storing("T.all(*[A[0] > 0] * 100000)"),
           storing("1") + repeated("    T.attr(0, 'k', 1)\n", many),
           "if 1: pass\n" + repeated("elif 1: pass\n", many),
           std::string("while True: pass"),
           std::string("def f(): f()\nf()"),
           std::string("f = lambda: list(map(lambda x: f(), [1]))\nf()"),
           std::string(
               "s = 'tvm.script.from_source(s, {\"s\": s})'\ntvm.script.from_source(s, {'s': s})"),
           std::string("s = 'ab'\nwhile True: s += s"),
           std::string("a = [0] * 10**15"),
           std::string("x = te.var('x')\nfor i in range(99): x = x + x"),
           std::string(
               "@T.macro\ndef m():\n  for i in range(1):\n    m()\n@T.prim_func\ndef f():\n  m()"),
           "a = []\na.append(a)\n" + keeps,
           "a = 0\nfor i in range(60): a = [a, a]\n" + keeps,
       }) {
    const auto [where, message] = failure_of(text);
    EXPECT_THAT(message, ::testing::ContainsRegex("levels|too many steps|too deeply"))
        << text.substr(0, 100);
  }
}

TEST(Script, DialectsAndRecipeNames) {
  EXPECT_EQ(dialect_for("0.27.0.post1"), Dialect::Tvm27);
  EXPECT_EQ(dialect_for("0.8.dev0"), Dialect::Tvm19);
  EXPECT_EQ(dialect_for("1.0"), kNewestDialect);
  EXPECT_EQ(dialect_for("newest"), std::nullopt);
  EXPECT_EQ(primitive_spelling("get_sblock", Dialect::Tvm19), "get_block");
  EXPECT_EQ(pass_spelling("LoopPartition", Dialect::Tvm26), "tvm.s_tir.transform.LoopPartition");
  EXPECT_EQ(config_key("StmtSimplify", Dialect::Tvm19), "tir.Simplify");
  EXPECT_EQ(option_named("tir.Simplify"), Name("StmtSimplify"));
  EXPECT_THROW(primitive_spelling("__class__", kNewestDialect), Unsupported);
  EXPECT_THROW(pass_spelling("CanonicalizeLoop", Dialect::Tvm19), Unsupported);
}

} // namespace
} // namespace tirade::script
