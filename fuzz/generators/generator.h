#pragma once

#include "compiler/script/dialect.h"
#include "corpus/case.h"
#include "fuzz/generators/choices.h"
#include "oracles/reference/interpreter.h"

namespace tirade::fuzz {

/// What the cases are for.
struct Profile {
  reference::Semantics semantics = reference::Semantics::Tvm;
  /// Cases use only what this dialect can say.
  script::Dialect dialect = script::kNewestDialect;
  /// About how many statements or blocks a case has; 0 leaves it to the generator.
  int size = 0;
};

/// Each returns a verified case with one set of inputs, which is defined but for rare misses.
corpus::Case generate_expr_case(Choices& choices, const Profile& profile);
corpus::Case generate_tir_case(Choices& choices, const Profile& profile);
corpus::Case generate_schedule_case(Choices& choices, const Profile& profile);

} // namespace tirade::fuzz
