#pragma once

#include "compiler/script/dialect.h"
#include "corpus/case.h"

#include <string>

namespace tirade::corpus {

/// A script's own claim about a buffer after a run. A graph's results count on from its parameters.
struct Assertion {
  size_t run = 0;
  size_t parameter = 0;
  ir::Tensor expected;
  double rtol = 0;
  double atol = 0;
  ir::Span span = {};
};

struct ScriptCase {
  Case test_case;
  std::vector<Assertion> assertions = {};
  /// Calls that may affect the program or its inputs, and that the reader does not know. A case
  /// with any never passes.
  std::vector<ir::Unsupported> unknown_calls = {};
  /// That of 0.19, or else the newest: a text seldom tells the later ones apart.
  script::Dialect dialect = script::kNewestDialect;
};

/// A case for each function that a script builds or, if it builds none, defines; the one that it
/// calls comes first. Nothing is executed. `folder` is where the script's `.npz` files are; no file
/// outside it is read. Throws `ir::InputError` or `ir::Unsupported`.
std::vector<ScriptCase> read_cases(std::string_view text, const std::string& folder = {});

/// The same, from a file.
std::vector<ScriptCase> read_case_file(const std::string& path);

} // namespace tirade::corpus
