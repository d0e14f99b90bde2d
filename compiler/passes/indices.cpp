#include "compiler/passes/indices.h"

#include "compiler/arith/fold.h"

#include <algorithm>
#include <limits>

namespace tirade::passes {
namespace {

/// `base + lane * stride`.
struct Progression {
  Node base;
  int64_t stride = 0;
};

std::optional<Progression> as_progression(const Node& value) {
  if (!value.type().is_vector()) {
    return Progression{value};
  }
  if (value.is(Op::Broadcast)) {
    return Progression{value[0]};
  }
  if (value.is(Op::Ramp) && is_exact(value.type()) && value[1].is(Op::IntConst)) {
    return Progression{value[0], value[1].integer()};
  }
  return std::nullopt;
}

Node folded(Op op, const Node& a, const Node& b) {
  const int64_t neutral = op == Op::Mul ? 1 : 0;
  if (is_constant(b, neutral)) {
    return a;
  }
  return op != Op::Sub && is_constant(a, neutral) ? b : arith::fold(binary(op, a, b));
}

std::optional<__int128> combined_stride(Op op, const Progression& a, const Progression& b) {
  if (op != Op::Mul) {
    return op == Op::Add ? __int128{a.stride} + b.stride : __int128{a.stride} - b.stride;
  }
  const Progression& moving = a.stride != 0 ? a : b;
  const Progression& factor = a.stride != 0 ? b : a;
  if (moving.stride == 0) {
    return 0;
  }
  if (factor.stride != 0 || !factor.base.is(Op::IntConst)) {
    return std::nullopt;
  }
  return __int128{moving.stride} * factor.base.integer();
}

} // namespace

int64_t largest(Type type) {
  const int bits = type.is_signed() ? type.bits - 1 : type.bits;
  return bits >= 63 ? std::numeric_limits<int64_t>::max() : (int64_t{1} << bits) - 1;
}

Type index_type(Type a, Type b) {
  return std::max(largest(a), largest(b)) <= largest(kInt32) ? kInt32 : kInt64;
}

Node converted(Type element, const Node& value) {
  const Type from = value.type();
  if (from.element() == element) {
    return value;
  }
  if (value.is(Op::Broadcast)) {
    return broadcast(converted(element, value[0]), from.lanes);
  }
  if (value.is(Op::Ramp) && from.element() == kInt32 && element == kInt64) {
    return ramp(converted(element, value[0]), converted(element, value[1]), from.lanes);
  }
  return arith::fold(cast(element.with_lanes(from.lanes), value));
}

Node in_lanes(const Node& value, int64_t lanes) {
  return lanes == 1 || value.type().is_vector() ? value : broadcast(value, lanes);
}

Node lanewise(Op op, const Node& a, const Node& b) {
  const int64_t lanes = std::max(a.type().lanes, b.type().lanes);
  const std::optional<Progression> left = as_progression(a);
  const std::optional<Progression> right = as_progression(b);
  if (left && right) {
    // The lanes may all fit their type where the distance from the first to the last does not.
    const int64_t limit = largest(a.type()) / lanes;
    const std::optional<__int128> stride = combined_stride(op, *left, *right);
    if (stride && *stride >= -limit && *stride <= limit) {
      const Node base = folded(op, left->base, right->base);
      return *stride == 0 ? in_lanes(base, lanes)
                          : ramp(base, constant(base.type(), static_cast<int64_t>(*stride)), lanes);
    }
  }
  return binary(op, in_lanes(a, lanes), in_lanes(b, lanes));
}

Node plus(const Node& a, const Node& b) {
  const Type type = index_type(a.type(), b.type());
  return lanewise(Op::Add, converted(type, a), converted(type, b));
}

Node times(const Node& a, const Node& b) {
  const Type type = index_type(a.type(), b.type());
  return lanewise(Op::Mul, converted(type, a), converted(type, b));
}

Node element_count(const Buffer& buffer) {
  Node count = int64(1);
  for (const Node& extent : buffer.shape) {
    count = times(count, extent);
  }
  return count;
}

Nodes strides_of(const Buffer& buffer) {
  Nodes strides(buffer.shape.size(), int64(1));
  for (size_t axis = strides.size(); axis-- > 0;) {
    if (!buffer.strides.empty()) {
      strides[axis] = converted(kInt64, buffer.strides[axis]);
    } else if (axis + 1 < strides.size()) {
      strides[axis] = times(buffer.shape[axis + 1], strides[axis + 1]);
    }
  }
  return strides;
}

Node element_offset(Type type, const Node& offset, const Nodes& strides, const Nodes& indices) {
  Node sum = converted(type, offset);
  for (size_t axis = 0; axis < indices.size(); ++axis) {
    sum = plus(sum, times(converted(type, indices[axis]), converted(type, strides[axis])));
  }
  return sum;
}

} // namespace tirade::passes
