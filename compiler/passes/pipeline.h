#pragma once

#include "compiler/ir/recipe.h"

#include <functional>

namespace tirade::passes {

/// A function-to-function step. It has the name of its counterpart in TVM, so that one recipe
/// serves both compilers. Its input is verified and has unique names. Every order of passes is
/// legal: each leaves alone what it cannot handle.
struct Pass {
  std::string_view name;
  ir::Node (*run)(const ir::Node& function, const ir::Recipe& recipe);
  /// It never sees a block: where one is left, the driver first runs the passes that lower it.
  bool needs_loops_only = false;
  /// Code generation depends on it, so it can be disabled only where it has nothing to do.
  bool essential = false;
  /// The configuration key that disables it, if there is one.
  std::string_view disabled_by = {};
};

std::span<const Pass> all_passes();

/// The names of the passes that `lower` runs after the recipe's own, in order.
std::span<const std::string_view> default_pipeline();

/// Hears of each schedule step (as `sch.NAME`) and each pass. Either callback may be empty.
struct Observer {
  std::function<void(std::string_view pass)> before;
  std::function<void(std::string_view pass, const ir::Node& function)> after;
};

/// Applies the recipe's schedule and its passes, verifying after each. Throws `ir::InputError` for
/// an ill-formed function, and `ir::Unsupported` for a step or construct that is declined.
/// Names are looked up in `table`, so a copy of `all_passes()` with a row replaced plants a fault.
ir::Node apply_recipe(const ir::Node& function, const ir::Recipe& recipe,
                      const Observer& observer = {}, std::span<const Pass> table = all_passes());

/// `apply_recipe`, then the default pipeline, whose result is ready for code generation.
ir::Node lower(const ir::Node& function, const ir::Recipe& recipe, const Observer& observer = {},
               std::span<const Pass> table = all_passes());

} // namespace tirade::passes
