#pragma once

#include "compiler/ir/views.h"
#include "fuzz/generators/value_range.h"

#include <unordered_map>

namespace tirade::fuzz {

/// An expression that may be used here, and its values: a variable, something that a guard has
/// narrowed, or a subexpression that is worth repeating.
struct Term {
  ir::Node expression;
  ValueRange range;
};

/// A buffer that may be read here, in the box of those extents that starts at `origin`.
struct Readable {
  ir::Buffer buffer;
  std::vector<int64_t> extents;
  ValueRange values;
  ir::Nodes origin = {}; ///< Empty for all zeros.
};

/// What is visible at the place being generated. Later entries are nearer, and are preferred.
struct Scope {
  std::vector<Term> terms;
  std::vector<Readable> buffers;
  /// The input buffers, which outlive every nested scope.
  std::vector<Readable> inputs;
  /// By hash, the ranges of expressions that have a scope inside, which is gone once they are
  /// built.
  std::unordered_map<uint64_t, ValueRange> remembered;
};

/// Drops, when it ends, the terms and buffers that were added since it began.
class NestedScope {
public:
  explicit NestedScope(Scope& scope)
      : scope_(scope), terms_(scope.terms.size()), buffers_(scope.buffers.size()) {}
  ~NestedScope() {
    scope_.terms.resize(terms_);
    scope_.buffers.resize(buffers_);
  }
  NestedScope(const NestedScope&) = delete;
  NestedScope& operator=(const NestedScope&) = delete;

private:
  Scope& scope_;
  size_t terms_, buffers_;
};

/// Bounds on a defined expression. What the scope does not know has its whole type.
ValueRange range_of(const Scope& scope, const ir::Node& expression);

/// Adds the terms that are narrower where the condition has that outcome.
void assume(Scope& scope, const ir::Node& condition, bool outcome = true);

} // namespace tirade::fuzz
