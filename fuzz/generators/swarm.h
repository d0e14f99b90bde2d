#pragma once

#include "fuzz/generators/choices.h"
#include "fuzz/generators/generator.h"

#include <bitset>

namespace tirade::fuzz {

/// What a case may use beyond int32 `+`, `-` and `*`, comparisons, loads, stores and plain loops.
// clang-format off
enum class Feature : uint8_t {
  // Types.
  NarrowIntegers, WideIntegers, Unsigned, BoolValues, Floats, HalfFloats, WideIndices,
  // Operators.
  FloorDivision, TruncatingDivision, NegativeDivisors, VariableDivisors, MinMax, BitOperators,
  Shifts, BitCounts, FixedPoint, Rounding, Transcendentals, Casts, Reinterprets, Selects,
  LazyConditionals, Logic, LetExpressions, Vectors, Verbatim,
  // Values. `Wrapping` lets 8- and 16-bit arithmetic and integer casts lose bits.
  EdgeValues, Wrapping, LiteralOperands, RepeatedTerms, IndirectIndices,
  // Statements.
  OffsetLoops, DependentLoops, SteppedLoops, Unrolling, Vectorizing, Parallelism, WhileLoops,
  Branches, Bindings, Temporaries, Accumulation, Blocks, Views, Hints, LargeExtents,
  // What is known only at run time.
  ScalarParameters, SymbolicExtents, Assertions,
};
// clang-format on

/// Swarm testing: each case has a few features and uses them densely, which reaches deeper than
/// having them all, and keeps a shallow bug in one from masking the rest.
class Features {
public:
  Features() = default;
  Features(std::initializer_list<Feature> features);

  bool has(Feature feature) const { return enabled_[static_cast<size_t>(feature)]; }
  void set(Feature feature, bool on = true) { enabled_[static_cast<size_t>(feature)] = on; }
  /// For `Choices::weighted`: the weight if the feature is on, and else 0.
  int weight(Feature feature, int weight) const { return has(feature) ? weight : 0; }

private:
  std::bitset<64> enabled_;
};

Features random_features(Choices& choices, const Profile& profile);

} // namespace tirade::fuzz
