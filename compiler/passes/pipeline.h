#pragma once

#include "compiler/ir/recipe.h"

#include <functional>

namespace tirade::passes {

/// A function-to-function step. It has the name of its counterpart in TVM, so that one recipe
/// serves both compilers. Its input is verified and has unique names.
struct Pass {
  std::string_view name;
  ir::Node (*run)(const ir::Node& function, const ir::Recipe& recipe);
};

std::span<const Pass> all_passes();

/// Hears of each schedule step (as `sch.NAME`) and each pass. Either callback may be empty.
struct Observer {
  std::function<void(std::string_view pass)> before;
  std::function<void(std::string_view pass, const ir::Node& function)> after;
};

/// Applies the recipe's schedule and its passes, verifying after each. Throws `ir::InputError` for
/// an ill-formed function, and `ir::Unsupported` for a step or construct that is declined.
ir::Node apply_recipe(const ir::Node& function, const ir::Recipe& recipe,
                      const Observer& observer = {});

/// `apply_recipe`, then the default pipeline, whose result is ready for code generation.
ir::Node lower(const ir::Node& function, const ir::Recipe& recipe, const Observer& observer = {});

} // namespace tirade::passes
