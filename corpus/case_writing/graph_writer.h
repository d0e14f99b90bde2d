#pragma once

#include "compiler/ir/node.h"

// A graph takes and gives nested tuples, where a case has flat lists.
namespace tirade::corpus {

/// The type of what the module's entry returns; `None` if that cannot be told.
ir::Node result_type_of(const ir::Node& module);

/// The arguments of a call of the entry, from an expression for each of its arrays.
std::string graph_arguments(const ir::Node& module, std::span<const std::string> arrays);

/// For each result, the part of `out` that holds it; empty for one that is no tensor.
std::vector<std::string> graph_results(const ir::Node& module);

} // namespace tirade::corpus
