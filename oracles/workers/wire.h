#pragma once

#include "compiler/ir/recipe.h"

#include <nlohmann/json_fwd.hpp>

// How IR travels to and from a worker.
namespace tirade::oracles {

using Json = nlohmann::json;

/// `[operator, dtype, payload, operand...]`.
Json encode_node(const ir::Node& node);
ir::Node decode_node(const Json& encoded);

Json encode_step(const ir::Step& step);
std::vector<ir::Step> decode_steps(const Json& encoded);

/// One line. Bytes that are not UTF-8, as a log may hold, are replaced.
std::string to_line(const Json& message);

} // namespace tirade::oracles
