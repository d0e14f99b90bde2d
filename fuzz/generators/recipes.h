#pragma once

#include "fuzz/generators/choices.h"
#include "fuzz/generators/generator.h"

// Ways of compiling that must not change a program's meaning.
namespace tirade::fuzz {

/// Passes to run before the target's own pipeline, in an order that is legal for the profile's
/// target: always some.
std::vector<ir::Step> random_passes(Choices& choices, const Profile& profile);

/// Whether each pass gets the form that TVM's own pipeline would give it. A failure outside that is
/// the recipe's fault.
bool is_legal_tvm_order(const ir::Node& function, std::span<const ir::Step> passes);

/// Sets a few options of the `PassContext`.
void add_random_options(ir::Recipe& recipe, Choices& choices, const Profile& profile);

/// Sets a CPU model, which the host may be unable to run, or LLVM's optimization level.
void add_random_machine(ir::Recipe& recipe, Choices& choices);

/// Any of the three, and no schedule. For TVM it is nearly always empty, because only cases with
/// equal recipes can share one compilation.
ir::Recipe random_recipe(Choices& choices, const Profile& profile);

} // namespace tirade::fuzz
