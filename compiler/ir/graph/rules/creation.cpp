#include "compiler/ir/graph/rules/typing.h"

#include <cmath>

namespace tirade::ir::graph {
namespace {

Node filled_type(const Typing& use) { return Shaped{use.dtype("dtype"), use.shape(0)}.node(); }

Node full_type(const Typing& use) {
  return Shaped{use.dtype("dtype", use.tensor(1, 0).dtype), use.shape(0)}.node();
}

Node like_type(const Typing& use) {
  const Shaped model = use.tensor(0);
  return Shaped{use.dtype("dtype", model.dtype), model.shape}.node();
}

Node full_like_type(const Typing& use) {
  use.tensor(1, 0);
  return like_type(use);
}

Extent integer_operand(const Typing& use, std::string_view parameter) {
  require(use[parameter].type().is_integer(), "type mismatch",
          "a size or offset must be an integer");
  return Extent::of(use[parameter]);
}

Node eye_type(const Typing& use) {
  integer_operand(use, "k");
  return Shaped{use.dtype("dtype"),
                {integer_operand(use, "n"), integer_operand(use, use.has("m") ? "m" : "n")}}
      .node();
}

Node eye_like_type(const Typing& use) {
  use.tensor(0, 2);
  integer_operand(use, "k");
  return like_type(use);
}

Node triangle_type(const Typing& use) {
  require_rank(use.tensor(0).rank(), 2);
  integer_operand(use, "k");
  return use.type_at(0);
}

/// NaN unless it is a literal.
double literal_value(const Node& node) {
  return node.is(Op::IntConst)     ? static_cast<double>(node.integer())
         : node.is(Op::FloatConst) ? node.real()
                                   : NAN;
}

Node arange_type(const Typing& use) {
  const Node start = use.has("end") ? use["start"] : int64(0);
  const Node& end = use[use.has("end") ? "end" : "start"];
  const Node& step = use["step"];
  require(literal_value(step) != 0, "bad attribute", "the step is zero");
  const bool is_whole =
      !start.type().is_float() && !end.type().is_float() && !step.type().is_float();
  Extent count = Extent::unknown();
  if (is_whole) {
    count = greatest(0 - (Extent::of(start) - Extent::of(end)) / Extent::of(step), 0);
  } else if (const double steps = (literal_value(end) - literal_value(start)) / literal_value(step);
             !std::isnan(steps)) {
    require(steps < 0x1p62, "bad shape", "an extent overflows");
    count = steps > 0 ? static_cast<int64_t>(std::ceil(steps)) : 0;
  }
  return Shaped{use.dtype("dtype", is_whole ? kInt64 : kFloat32), {count}}.node();
}

Node hamming_type(const Typing& use) {
  const Extent size = integer_operand(use, "window_size");
  require(!size.is_below(1), "bad attribute", "the window is empty");
  require(use.dtype("dtype").is_float(), "bad attribute", "dtype must be a float");
  return Shaped{use.dtype("dtype"), {size}}.node();
}

Node one_hot_type(const Typing& use) {
  const Extents shape = use.tensor(0).shape;
  const size_t axis = use.axis("axis", shape.size() + 1);
  require_dtype(use["off_value"].type(), use["on_value"].type());
  return Shaped{use["on_value"].type(),
                part(shape, 0, axis) + Extents{use.positive("depth")} + part(shape, axis)}
      .node();
}

Node meshgrid_type(const Typing& use) {
  const std::vector<Shaped> vectors = use.tensors(0);
  Shaped grid{vectors[0].dtype};
  for (const Shaped& vector : vectors) {
    require_rank(vector.rank(), 1, 1);
    grid.shape.push_back(vector.shape[0]);
  }
  if (use.text("indexing") == "xy" && grid.rank() > 1) {
    std::swap(grid.shape[0], grid.shape[1]);
  }
  return tuple_type(Nodes(grid.rank(), grid.node()));
}

Node shape_of_type(const Typing& use) { return ShapeType{nodes_of(use.tensor(0).shape)}.node(); }

Node size_type(const Typing& use) {
  use.tensor(0);
  return tensor_type(kInt64, {});
}

Node shape_to_tensor_type(const Typing& use) {
  return tensor_type(kInt64, {std::ssize(use.shape(0))});
}

Node tensor_to_shape_type(const Typing& use) {
  constexpr int64_t kHighestRank = 64;
  const std::optional<int64_t> rank = use.tensor(0, 1).shape[0].value();
  require(rank.value_or(0) <= kHighestRank, "bad shape", "the rank is too high");
  return ShapeType{Nodes(rank.value_or(0), none()), rank.has_value()}.node();
}

} // namespace

Rows creation_rows() {
  return {
      {"full", "shape:shape, fill_value, dtype:dtype=None", full_type},
      {"full_like", "x, fill_value, dtype:dtype=None", full_like_type},
      {"ones", "shape:shape, dtype:dtype", filled_type},
      {"zeros", "shape:shape, dtype:dtype", filled_type},
      {"ones_like", "x, dtype:dtype=None", like_type},
      {"zeros_like", "x, dtype:dtype=None", like_type},
      {"eye", "n:scalar, m:scalar=None, k:scalar=0, dtype:dtype=float32", eye_type},
      {"eye_like", "x, k:scalar=0, dtype:dtype=None", eye_like_type},
      {"tril", "x, k:scalar=0", triangle_type},
      {"triu", "x, k:scalar=0", triangle_type},
      {"arange", "start:scalar, end:scalar=None, step:scalar=1, dtype:dtype=None", arange_type},
      {"hamming_window",
       "window_size:scalar, periodic:scalar, alpha:scalar, beta:scalar, dtype:dtype", hamming_type,
       kNumbers, 25},
      {"one_hot", "indices, on_value:scalar, off_value:scalar, depth:int, axis:axis=-1",
       one_hot_type, kIntegers},
      {"meshgrid", "tensors:tensors, indexing:ij|xy=ij", meshgrid_type, kNumbers, 25},
      {"shape_of", "expr", shape_of_type},
      {"size", "expr", size_type, kNumbers, 25},
      {"shape_to_tensor", "expr:shape", shape_to_tensor_type},
      {"tensor_to_shape", "expr", tensor_to_shape_type, kIntegers},
  };
}

} // namespace tirade::ir::graph
