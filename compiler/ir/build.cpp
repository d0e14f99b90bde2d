#include "compiler/ir/build.h"

namespace tirade::ir {

Node constant(Type type, int64_t value) {
  if (type.is_float()) {
    return real_constant(type, static_cast<double>(value));
  }
  const Node scalar(Op::IntConst, {}, value, type.element());
  return type.is_vector() ? broadcast(scalar, type.lanes) : scalar;
}

Node real_constant(Type type, double value) {
  const Node scalar(Op::FloatConst, {}, value, type.element());
  return type.is_vector() ? broadcast(scalar, type.lanes) : scalar;
}

std::optional<int64_t> as_integer(const Node& node) {
  if (!node.is(Op::IntConst) || (node.type() == kUInt64 && node.integer() < 0)) {
    return std::nullopt;
  }
  return node.integer();
}

bool fits(Type type, int64_t value) {
  if (type.bits >= 64) {
    return true;
  }
  const int64_t values = int64_t{1} << type.bits;
  return type.is_signed() ? value >= -values / 2 && value < values / 2
                          : value >= 0 && value < values;
}

Node seq(const Nodes& statements) {
  Nodes flat;
  flat.reserve(statements.size());
  for (const Node& statement : statements) {
    if (statement && statement.is(Op::Seq)) {
      flat.insert(flat.end(), statement.operands().begin(), statement.operands().end());
    } else if (statement) {
      flat.push_back(statement);
    }
  }
  return {Op::Seq, std::move(flat)};
}

} // namespace tirade::ir
