#include "compiler/ir/graph/rules/typing.h"

#include <algorithm>

namespace tirade::ir::graph {
namespace {

Shaped reduced(const Typing& use, const std::vector<size_t>& axes, bool needs_an_element) {
  const Shaped data = use.tensor(0);
  Shaped result{data.dtype};
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) {
      result.shape.push_back(data.shape[axis]);
      continue;
    }
    require(!needs_an_element || !data.shape[axis].equals(0), "bad shape",
            "it has no value over an empty axis");
    if (use.flag("keepdims")) {
      result.shape.emplace_back(1);
    }
  }
  return result;
}

Node total_type(const Typing& use) {
  return reduced(use, use.axes("axis", use.tensor(0).rank()), false).node();
}

Node statistic_type(const Typing& use) {
  return reduced(use, use.axes("axis", use.tensor(0).rank()), true).node();
}

Node position_type(const Typing& use) {
  const size_t rank = use.tensor(0).rank();
  const std::vector<size_t> axes =
      use["axis"].is(Op::IntConst) ? std::vector{use.axis("axis", rank)} : use.axes("axis", rank);
  return Shaped{kInt64, reduced(use, axes, true).shape}.node();
}

Node median_type(const Typing& use) {
  const Shaped values = reduced(use, use.axes("axis", use.tensor(0).rank()), true);
  return use["axis"].operands().size() == 1
             ? tuple_type({values.node(), Shaped{kInt64, values.shape}.node()})
             : values.node();
}

Node collapse_type(const Typing& use) {
  const Extents shape =
      use.op->parameters[1].kind == Kind::Shape ? use.shape(1) : use.tensor(1).shape;
  require_broadcast_to(shape, use.tensor(0).shape);
  return Shaped{use.tensor(0).dtype, shape}.node();
}

Node scan_type(const Typing& use) {
  const Shaped data = use.tensor(0);
  if (use.has("axis")) {
    use.axis("axis", data.rank());
  }
  return Shaped{use.dtype("dtype", data.dtype),
                use.has("axis") ? data.shape : Extents{product(data.shape)}}
      .node();
}

Node along_axis_type(const Typing& use) {
  use.axis("axis", use.tensor(0).rank());
  return use.type_at(0);
}

Type index_dtype(const Typing& use) {
  require(!use.dtype("dtype").is_bool(), "bad attribute", "indices cannot be bools");
  return use.dtype("dtype");
}

Node argsort_type(const Typing& use) {
  along_axis_type(use);
  return Shaped{index_dtype(use), use.tensor(0).shape}.node();
}

Node topk_type(const Typing& use) {
  Shaped values = use.tensor(0);
  Extent& extent = values.shape[use.axis("axis", values.rank())];
  require(!extent.is_below(use.integer("k")), "bad attribute", "k is larger than the axis");
  extent = use.integer("k") < 1 ? extent : use.integer("k");
  const Node indices = Shaped{index_dtype(use), values.shape}.node();
  const std::string_view wanted = use.text("ret_type");
  return wanted == "both"     ? tuple_type({values.node(), indices})
         : wanted == "values" ? values.node()
                              : indices;
}

} // namespace

Rows reduction_rows() {
  const std::string over_axes = "x, axis:axes=None, keepdims:bool=False";
  const std::string over_axis = "x, axis:axis=None, keepdims:bool=False";
  const std::string topi = "data, axis:axes=None, keepdims:bool=False";
  const std::string scan = "data, axis:axis=None, dtype:dtype=None, exclusive:bool=False";
  return {
      {"sum", over_axes, total_type, kReals},
      {"prod", over_axes, total_type},
      {"max", over_axes, statistic_type},
      {"min", over_axes, statistic_type},
      {"mean", over_axes, statistic_type, kReals},
      {"variance", over_axes, statistic_type, kFloats},
      {"std", over_axes, statistic_type, kFloats},
      {"median", over_axes, median_type, kReals, 25},
      {"argmax", over_axis, position_type},
      {"argmin", over_axis, position_type},
      {"topi.all", topi, total_type, kBools},
      {"topi.any", topi, total_type, kBools},
      {"topi.argmax", topi + ", select_last_index:bool=False", position_type},
      {"topi.argmin", topi + ", select_last_index:bool=False", position_type},
      {"collapse_sum_like", "data, collapse_target", collapse_type, kReals},
      {"collapse_sum_to", "data, shape:shape", collapse_type, kReals},
      {"cumsum", scan, scan_type},
      {"cumprod", scan, scan_type},
      {"sort", "x, axis:axis=-1, descending:bool=False", along_axis_type, kReals},
      {"argsort", "data, axis:axis=-1, descending:bool=False, dtype:dtype=int32", argsort_type,
       kReals},
      {"topk",
       "data, k:int=1, axis:axis=-1, ret_type:both|values|indices=both, largest:bool=True, "
       "dtype:dtype=int32",
       topk_type, kReals},
      {"nn.softmax", "data, axis:axis=-1", along_axis_type, kFloats},
      {"nn.log_softmax", "data, axis:axis=-1", along_axis_type, kFloats},
  };
}

} // namespace tirade::ir::graph
