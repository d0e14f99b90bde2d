#include "corpus/case_reader.h"
#include "corpus/case_writer.h"
#include "corpus/files.h"
#include "corpus/npz.h"
#include "tests/support/sections.h"
#include "tests/support/support.h"
#include "tests/support/tvm.h"

#include <gmock/gmock.h>

namespace tirade::corpus {
namespace {

const std::string kPreamble = R"(import ml_dtypes
import numpy as np
import tvm
from tvm.script import tirx as T

@T.prim_func(s_tir=True)
def main(A: T.Buffer((2, 2), "int32"), B: T.Buffer((2, 2), "int32")):
    for i, j in T.grid(2, 2):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vi, vj] + 1

)";

/// The array that the lines leave in `x`.
ir::Tensor array_from(const std::string& lines, const std::string& folder = {}) {
  const ScriptCase read =
      read_cases(kPreamble + lines + "\ntvm.compile(main)(x, np.ones(1))\n", folder).front();
  if (!read.unknown_calls.empty()) {
    throw ir::Unsupported(read.unknown_calls.front());
  }
  return read.test_case.inputs.at(0).at(0);
}

TEST(CaseReader, Scripts) {
  const std::vector<testing::Section> sections =
      testing::read_sections("tests/data/cases/scripts.txt");
  ASSERT_GT(sections.size(), 10);
  for (const auto& [title, input, label, expected] : sections) {
    SCOPED_TRACE(title);
    const ScriptCase read = read_cases(kPreamble + input).front();
    const std::string unknown = read.unknown_calls.empty() ? "" : read.unknown_calls[0].what();
    if (label == "unknown") {
      EXPECT_EQ(unknown + "\n", expected);
      continue;
    }
    EXPECT_EQ(unknown, "");
    ScriptOptions options{.dialect = *script::dialect_for(label)};
    for (const Assertion& assertion : read.assertions) {
      options.expectations.push_back({assertion.run, assertion.parameter, assertion.expected});
    }
    const std::string written = write_case(read.test_case, options);
    EXPECT_EQ(written.substr(written.rfind("\n\n\n") + 3), expected);
    EXPECT_TRUE(read_cases(written).front().test_case == read.test_case);
  }
}

TEST(CaseReader, ArraysAreNumPys) {
  const std::vector<std::string> lines = testing::read_entries("tests/data/cases/arrays.txt");
  const testing::ScratchFolder folder;
  std::vector<std::string> arguments = {testing::source_path("tests/cases/evaluate_arrays.py"),
                                        folder / "x.npz"};
  arguments.insert(arguments.end(), lines.begin(), lines.end());
  ASSERT_EQ(testing::exit_status(testing::run_tvm_python("0.27", arguments)), 0);
  const std::vector<NamedTensor> arrays = read_npz(folder / "x.npz");
  ASSERT_EQ(arrays.size(), lines.size());
  for (const auto& [number, array] : arrays) {
    const std::string& line = lines[std::stoul(number)];
    EXPECT_NO_THROW(EXPECT_TRUE(array_from(line) == array) << line) << line;
  }
}

TEST(CaseReader, UnseededArraysVaryAndRepeat) {
  const std::string lines = "x = np.random.default_rng().normal(size=9) + np.random.rand(9)";
  EXPECT_NE(array_from(lines).real(0), array_from(lines).real(1));
  EXPECT_TRUE(array_from(lines) == array_from(lines));
}

TEST(CaseReader, LoadsOnlyFromItsFolder) {
  const testing::ScratchFolder folder;
  ir::Tensor value(ir::kInt16, {3});
  value.set_integer(1, -7);
  std::filesystem::create_directory(folder / "inner");
  write_npz(folder / "inner/in.npz", {{"A", value}});
  write_npz(folder / "out.npz", {{"A", value}});
  std::filesystem::create_symlink(folder / "out.npz", folder / "inner/link.npz");
  const auto load = [&](const std::string& path) {
    return array_from("import os, pathlib\nx = np.load(" + path + ")['A']", folder / "inner");
  };
  for (const char* path : {"'in.npz'", "os.path.join(os.path.dirname(__file__), 'in.npz')",
                           "pathlib.Path(__file__).parent / 'in.npz'"}) {
    EXPECT_TRUE(load(path) == value) << path;
  }
  for (const std::string& path :
       {folder / "out.npz", std::string("../out.npz"), std::string("link.npz")}) {
    EXPECT_THROW(load("'" + path + "'"), ir::Unsupported) << path;
  }
}

TEST(CaseReader, TellsTheDialect) {
  EXPECT_EQ(read_cases(kPreamble).front().dialect, script::kNewestDialect);
  const std::string old = write_case(read_cases(kPreamble).front().test_case,
                                     {.dialect = script::Dialect::Tvm19, .comment = "import tirx"});
  EXPECT_EQ(read_cases(old).front().dialect, script::Dialect::Tvm19);
}

TEST(Record, ComesBackAsWritten) {
  const std::vector<KnownFailure> known = {
      {"builtin", "crash", "check \"a\\b\"\n# ///", {}},
      {"tvm", "miscompile", "Größe", {"0.26.0", "0.27.0"}, "0.28.0"}};
  const std::string written =
      write_case(read_cases(kPreamble).front().test_case,
                 {.dependencies = {"apache-tvm==0.27.0"}, .known = known, .comment = "/// script"});
  EXPECT_TRUE(written.starts_with("# /// script\n# dependencies = [\"apache-tvm==0.27.0\"]\n"));
  EXPECT_TRUE(read_record(written) == known);
  EXPECT_TRUE(read_record(kPreamble).empty());
}

TEST(Record, FaultsHaveTheirLine) {
  for (const char* line :
       {"known.tvm = {", "known.tvm = { verdict = 1 }", "known = 3", "format = 2"}) {
    try {
      read_record(std::string("# /// script\r\n# [tool.tirade]\r\n# ") + line + "\r\n# ///\r\n");
      ADD_FAILURE() << line;
    } catch (const ir::InputError& error) {
      EXPECT_EQ(error.span.line, 3) << line;
    }
  }
  EXPECT_THROW(read_record("# /// script\nimport tvm\n"), ir::InputError);
}

} // namespace
} // namespace tirade::corpus
