#pragma once

#include "compiler/ir/recipe.h"
#include "compiler/ir/tensor.h"

namespace tirade::corpus {

/// A program, the values to run it on, and how to compile it.
struct Case {
  ir::Node function;
  /// One entry for each run. Empty where a script gives no values.
  std::vector<ir::Arguments> inputs = {};
  ir::Recipe recipe = {};

  bool operator==(const Case&) const = default;
};

} // namespace tirade::corpus
