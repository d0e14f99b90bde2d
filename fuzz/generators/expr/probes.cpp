#include "fuzz/generators/expr/probes.h"

#include "compiler/ir/build.h"
#include "fuzz/generators/constants.h"

#include <algorithm>
#include <numeric>

namespace tirade::fuzz::expr_case {
namespace {

using ir::Node;
using ir::Op;

/// The elements that the run wrote, as far as they differ from junk and are not near an edge of
/// int64, in rising order.
std::vector<int64_t> written_values(const ir::Tensor& seen) {
  const int64_t junk = junk_tensor(seen.type(), {}).integer(0);
  std::vector<int64_t> values;
  for (size_t index = 0; index < seen.size(); ++index) {
    if (seen.integer(index) != junk && std::abs(seen.real(index)) < 0x1p61) {
      values.push_back(seen.integer(index));
    }
  }
  std::ranges::sort(values);
  return values;
}

Node literal_or(ir::Type type, int64_t wanted, int64_t otherwise) {
  const bool fits = ir::fits(type, wanted) && (wanted >= 0 || type.is_signed());
  return ir::constant(type, fits ? wanted : otherwise);
}

Node residue_probe(Choices& choices, const Node& value, const std::vector<int64_t>& values) {
  int64_t stride = 0;
  for (const int64_t other : values) {
    stride = std::gcd(stride, other - values.front());
  }
  const int64_t modulus = std::clamp<int64_t>(stride, 1, 30) * choices.pick({2, 3, 4, 1});
  const bool truncates = choices.percent(30);
  const Node rest = binary(truncates ? Op::Mod : Op::FloorMod, value, modulus);
  if (choices.percent(50)) {
    const int64_t sample = choices.pick(values) % modulus;
    return cast(value.type(), eq(rest, sample < 0 && !truncates ? sample + modulus : sample));
  }
  return rest;
}

} // namespace

Node probe(Choices& choices, const Node& value, const ir::Tensor& seen) {
  const std::vector<int64_t> values = written_values(seen);
  if (values.empty()) {
    return value;
  }
  const ir::Type type = value.type();
  const bool upper = choices.percent(50);
  const int64_t end = upper ? values.back() : values.front();
  const int64_t inward = upper ? -1 : 1;
  switch (choices.weighted({6, 2, 2, 3})) {
  case 0: {
    const Op op = upper ? choices.pick({Op::Lt, Op::Ge, Op::Eq, Op::Ne})
                        : choices.pick({Op::Gt, Op::Le, Op::Eq, Op::Ne});
    const int64_t step = choices.pick({0, 0, 0, 0, 1, -1});
    return cast(type, binary(op, value, literal_or(type, end + step, end)));
  }
  case 1: return binary(upper ? Op::Min : Op::Max, value, literal_or(type, end + inward, end));
  case 2: {
    const Op op = choices.pick({Op::FloorDiv, Op::FloorMod, Op::Div, Op::Mod});
    return binary(op, value, literal_or(type, std::max<int64_t>(std::abs(end), 2), 2));
  }
  default: return residue_probe(choices, value, values);
  }
}

} // namespace tirade::fuzz::expr_case
