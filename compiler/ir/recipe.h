#pragma once

#include "compiler/ir/node.h"

#include <optional>

namespace tirade::ir {

/// One call on a `Schedule`, or one pass, under TVM's newest name for it (`get_sblock`, `split`,
/// `StmtSimplify`), with no module prefix.
///
/// An argument is a constant, a `String`, `None`, a `List`, a `Lambda` (parameters, result), the
/// result of an earlier step (a `Var` of handle type), or an `Item` of such a result (the payload
/// is the position, negative from the end).
struct Step {
  Name name;
  Nodes arguments = {};
  Nodes keywords = {}; ///< `Attr`s.
  Name result = {};    ///< Empty if nothing refers to it.
  Span span = {};

  bool operator==(const Step& other) const {
    return name == other.name && arguments == other.arguments && keywords == other.keywords &&
           result == other.result;
  }
};

/// How a function is compiled: first the schedule, then the passes, then the target's own pipeline.
struct Recipe {
  std::vector<Step> schedule;
  std::vector<Step> passes;
  /// Of the `PassContext`. Pass names and keys lack the dialect's prefix: `disable_vectorize`.
  std::optional<int> opt_level;
  std::vector<Name> disabled_passes;
  Nodes config; ///< `Attr`s; a nested dictionary is a `List` of them.
  /// Of the LLVM target. Without `mcpu`, code is for the baseline of the host's architecture.
  std::optional<int> llvm_opt_level;
  std::string mcpu;
  std::vector<std::string> mattr;

  bool operator==(const Recipe&) const = default;
};

} // namespace tirade::ir
