#include "fuzz/generators/swarm.h"

namespace tirade::fuzz {
namespace {

/// The percentage of cases that have a feature. On TVM some are rarer: those that are costly to
/// compile, and those whose results it does not promise.
struct FeatureShare {
  Feature feature;
  int tvm;
  int builtin = tvm;
};

constexpr FeatureShare kFeatureShares[] = {
    {Feature::NarrowIntegers, 20},
    {Feature::WideIntegers, 15},
    {Feature::Unsigned, 20},
    {Feature::BoolValues, 12},
    {Feature::Floats, 20},
    {Feature::HalfFloats, 6, 14},
    {Feature::WideIndices, 15},
    {Feature::FloorDivision, 60},
    {Feature::TruncatingDivision, 30},
    {Feature::NegativeDivisors, 25},
    {Feature::VariableDivisors, 25},
    {Feature::MinMax, 40},
    {Feature::BitOperators, 18},
    {Feature::Shifts, 18},
    {Feature::BitCounts, 7},
    {Feature::FixedPoint, 4},
    {Feature::Rounding, 45},
    {Feature::Transcendentals, 35},
    {Feature::Casts, 35},
    {Feature::Reinterprets, 6},
    {Feature::Selects, 35},
    {Feature::LazyConditionals, 35},
    {Feature::Logic, 45},
    {Feature::LetExpressions, 10},
    {Feature::Vectors, 14},
    {Feature::Verbatim, 20},
    {Feature::EdgeValues, 15},
    {Feature::Wrapping, 15, 40},
    {Feature::LiteralOperands, 12},
    {Feature::RepeatedTerms, 50},
    {Feature::IndirectIndices, 12},
    {Feature::OffsetLoops, 30},
    {Feature::DependentLoops, 18},
    {Feature::SteppedLoops, 10},
    {Feature::Unrolling, 22},
    {Feature::Vectorizing, 28},
    {Feature::Parallelism, 5, 12},
    {Feature::WhileLoops, 8},
    {Feature::Branches, 45},
    {Feature::Bindings, 28},
    {Feature::Temporaries, 28, 40},
    {Feature::Accumulation, 22},
    {Feature::Blocks, 20, 35},
    {Feature::Views, 12, 20},
    {Feature::Hints, 10, 25},
    {Feature::LargeExtents, 1},
    {Feature::ScalarParameters, 6, 15},
    {Feature::SymbolicExtents, 6, 15},
    {Feature::Assertions, 2, 8},
};

} // namespace

Features::Features(std::initializer_list<Feature> features) {
  for (const Feature feature : features) {
    set(feature);
  }
}

Features random_features(Choices& choices, const Profile& profile) {
  const bool for_tvm = profile.semantics == reference::Semantics::Tvm;
  Features features;
  for (const FeatureShare& share : kFeatureShares) {
    features.set(share.feature, choices.percent(for_tvm ? share.tvm : share.builtin));
  }
  return features;
}

} // namespace tirade::fuzz
