#pragma once

#include "compiler/ir/recipe.h"
#include "compiler/ir/scopes.h"
#include "compiler/script/dialect.h"

namespace tirade::corpus {

/// Names the results that later steps use `v0`, `v1` and so on, and the others not at all.
void number_results(std::vector<ir::Step>& steps);

/// The lines that apply the steps to the schedule `sch`. New variables come from `names`.
std::string schedule_lines(std::vector<ir::Step> steps, script::Dialect dialect,
                           ir::NameSupply& names);

/// The expression that makes a pass. `for_builtin` admits those that the release lacks.
std::string pass_expression(const ir::Step& pass, script::Dialect dialect, bool for_builtin);

/// The expressions for the recipe's `PassContext`, empty if it needs none, and for its target.
std::string context_expression(const ir::Recipe& recipe, script::Dialect dialect);
std::string target_expression(const ir::Recipe& recipe);

} // namespace tirade::corpus
