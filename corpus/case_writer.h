#pragma once

#include "compiler/script/dialect.h"
#include "corpus/case.h"
#include "corpus/record.h"

#include <string>

namespace tirade::corpus {

/// What one buffer must hold after one run. A graph's results count on from its parameters.
struct Expectation {
  size_t run = 0;
  size_t parameter = 0;
  ir::Tensor value;
  /// For each element, how far off it may be; infinite where it is not compared. Empty for exact.
  std::vector<double> tolerance = {};
};

struct ScriptOptions {
  script::Dialect dialect = script::kNewestDialect;
  std::vector<Expectation> expectations = {};
  /// False for a program that must not run natively: the script ends after the build, and a
  /// diagnostic from TVM's parser counts as success.
  bool runs = true;
  /// The program's own assertion fails on these inputs, so a run must raise.
  bool expects_assertion = false;
  /// Puts each argument between junk-filled margins, and asserts that they stay as they were.
  bool checks_margins = false;
  /// Fails the script after this many seconds, for a hang; 0 for never.
  int deadline_seconds = 0;
  /// If set, the script runs `tirade check` on itself with this target instead of importing TVM.
  std::string tirade_target = {};
  /// The PEP 723 block is written if either of these has entries.
  std::vector<std::string> dependencies = {};
  std::vector<KnownFailure> known = {};
  std::string comment = {};
};

/// The script that a TVM user would write for this case. `read_cases` gives back
/// `as_written(test_case, options.dialect)`. Throws `ir::Unsupported` for what the dialect lacks.
std::string write_case(const Case& test_case, const ScriptOptions& options = {});

/// The case with its function ported to the dialect, and the results of its steps named in order
/// `v0`, `v1` and so on: a script does not keep those names.
Case as_written(Case test_case, script::Dialect dialect);

} // namespace tirade::corpus
