#pragma once

#include "compiler/ir/scopes.h"
#include "fuzz/generators/constants.h"
#include "fuzz/generators/scope.h"
#include "fuzz/generators/swarm.h"

namespace tirade::fuzz {

/// A case in the making: `Draft draft{choices, profile, random_features(choices, profile)}`.
struct Draft {
  Choices& choices;
  Profile profile;
  Features features;
  Scope scope = {};
  /// Of extents, and of the loop variables that generators make.
  ir::Type index_type = ir::kInt32;

  /// The function's parameters and their values.
  ir::Nodes params = {};
  ir::Arguments arguments = {};
  /// Expressions add inputs of their own, shaped to fit their indices, until there are this many.
  size_t max_inputs = 0;
  /// How many loads are being made, each within the indices of the last.
  int nested_loads = 0;

  /// Expressions, and `BufferRef`s of readable buffers, that nothing has used yet. Expressions take
  /// these first, and strike them off.
  ir::Nodes unused = {};
  /// The factors, divisors and extents so far. Rewrite rules apply where constants are related.
  std::vector<int64_t> factors = {};

  ir::NameSupply names = {};
  size_t buffer_count = 0, loop_count = 0, value_count = 0;
};

/// The next free name among those that people use: `A`, `B`, ...; `i`, `j`, ...; `x`, `y`, ...
ir::Name buffer_name(Draft& draft);
ir::Name loop_name(Draft& draft);
ir::Name value_name(Draft& draft);

/// A buffer with a new name and constant extents of the index type.
ir::Buffer new_buffer(Draft& draft, ir::Type element, const std::vector<int64_t>& extents);

/// Each adds a parameter: a buffer of random values; a buffer of junk; a scalar with the value of
/// this literal, which also becomes a term of the present scope.
Readable add_input(Draft& draft, ir::Type element, const std::vector<int64_t>& extents,
                   Flavor flavor);
ir::Buffer add_output(Draft& draft, ir::Type element, const std::vector<int64_t>& extents);
ir::Node add_scalar(Draft& draft, const ir::Node& literal);

/// The case with this body and the draft's parameters. It has no recipe, and is not yet checked.
corpus::Case finish_case(Draft& draft, const ir::Node& body);

} // namespace tirade::fuzz
