#pragma once

#include "compiler/ir/node.h"
#include "fuzz/generators/choices.h"

namespace tirade::fuzz::schedule_case {

/// One parameter of an index map.
struct MappedIndex {
  int64_t extent; ///< 0 if it is not a constant.
  /// Only indices of the same group are mixed, and those of a negative group are left out.
  int group = 0;
};

/// A `Lambda` that is one-to-one on those that are not left out: it permutes, splits, joins,
/// reverses, rotates or skews them. Unless it `may_pad`, the result fills a box too.
ir::Node random_index_map(Choices& choices, const std::vector<MappedIndex>& indices, bool may_pad);

/// The parameters that index maps have, `x0` and on.
ir::Nodes lambda_parameters(size_t count);
ir::Node lambda(const ir::Nodes& parameters, const ir::Nodes& results);

} // namespace tirade::fuzz::schedule_case
