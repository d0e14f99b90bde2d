#include "compiler/ir/graph/rules/typing.h"

#include <algorithm>
#include <fmt/core.h>
#include <numeric>

namespace tirade::ir::graph {
namespace {

Node text_of(std::string_view text) { return string_constant(text); }
Node swapped_last_axes(const Node& batch) {
  return apply_operator("permute_dims", {batch, list(integers({0, 2, 1}))});
}

/// The Relax operator of the same name, whose first parameters are the same.
Node namesake(const Typing& use) {
  return apply_operator(use.op->name.text().substr(sizeof "topi"), use.operands);
}

Node as_reshape(const Typing& use) { return apply_operator("reshape", use.operands); }

Node with_bias(const Typing& use, const Node& product) {
  return use.has("bias") ? apply_operator("add", {product, use["bias"]}) : product;
}

Node expand_linear(const Typing& use) {
  const Node weight = apply_operator("permute_dims", {use["weight"]});
  return with_bias(use, apply_operator("matmul", {use["data"], weight, use["out_dtype"]}));
}

Node expand_dense(const Typing& use) {
  use.tensor(0, 2);
  use.tensor(1, 2);
  if (use.has("bias")) {
    same_shape(use.tensor(2).shape, {use.tensor(1).shape[0]});
  }
  return expand_linear(use);
}

Node expand_batch_matmul(const Typing& use) {
  const Node a = use.flag("transpose_a") ? swapped_last_axes(use["tensor_a"]) : use["tensor_a"];
  const Node b = use.flag("transpose_b") ? swapped_last_axes(use["tensor_b"]) : use["tensor_b"];
  const Extents left = use.tensor(0, 3).shape;
  const Extents right = use.tensor(1, 3).shape;
  if (use.has("oshape")) {
    same_shape(extents_of(use["oshape"].operands()),
               {broadcast_shapes({left[0]}, {right[0]})[0], left[use.flag("transpose_a") ? 2 : 1],
                right[use.flag("transpose_b") ? 1 : 2]});
  }
  return apply_operator("matmul", {a, b, use["out_dtype"]});
}

Node expand_topi_matmul(const Typing& use) {
  const auto operand = [&](size_t position) {
    use.tensor(position, 2);
    const Node& matrix = use.operands[position];
    return use.operands[position + 2].integer() != 0 ? apply_operator("permute_dims", {matrix})
                                                     : matrix;
  };
  return apply_operator("matmul", {operand(0), operand(1)});
}

Node expand_masked_fill(const Typing& use) {
  const Node dtype = text_of(to_string(use.tensor(2).dtype));
  return apply_operator(
      "where",
      {use["mask"], apply_operator("full_like", {use["x"], use["value"], dtype}), use["x"]});
}

Node expand_global_pool(const Typing& use) {
  return apply_operator("topi.nn.adaptive_pool",
                        {use["data"], int64(1), use["pool_type"], use["layout"]});
}

Node expand_pool(const Typing& use) {
  const size_t rank = use.op->name.text().end()[-2] - '0';
  require(use["kernel"].operands().size() == rank && use["stride"].operands().size() == rank &&
              use["dilation"].operands().size() == rank &&
              use["padding"].operands().size() == 2 * rank,
          "bad attribute", "each axis needs its own window, stride, dilation and two paddings");
  return apply_operator(fmt::format("nn.{}_pool{}d", use.text("pool_type"), rank),
                        {use["data"], use["kernel"], use["stride"], use["padding"], use["dilation"],
                         use["ceil_mode"], use["count_include_pad"], use["layout"]});
}

Node expand_convolution(const Typing& use) {
  const bool is_nhwc = use.op->name.text().ends_with("nhwc");
  return apply_operator("nn.conv2d",
                        {use["Input"], use["Filter"], use["stride"], use["padding"],
                         use["dilation"], use.op->position_of("groups") ? use["groups"] : int64(1),
                         text_of(is_nhwc ? "NHWC" : "NCHW"), text_of(is_nhwc ? "HWIO" : "OIHW"),
                         none(), use["out_dtype"]});
}

Node expand_depthwise(const Typing& use) {
  const Extents filter = use.tensor(1, 4).shape;
  if (!filter[0].value()) {
    throw Untyped{};
  }
  const Node weight = apply_operator(
      "reshape",
      {use["Filter"], shape(nodes_of({filter[0] * filter[1], 1, filter[2], filter[3]}))});
  return apply_operator(
      "nn.conv2d",
      {use["Input"], weight, use["stride"], use["padding"], use["dilation"], filter[0].node()},
      {attr("out_dtype", use["out_dtype"])});
}

Node expand_pad(const Typing& use) {
  const Nodes& before = use["pad_before"].operands();
  const Nodes& after = use.has("pad_after") ? use["pad_after"].operands() : before;
  require(before.size() == after.size(), "bad attribute", "each axis needs two widths");
  Nodes widths;
  for (size_t axis = 0; axis < before.size(); ++axis) {
    widths.insert(widths.end(), {before[axis], after[axis]});
  }
  return apply_operator("nn.pad", {use["data"], list(widths)},
                        {attr("pad_value", use["pad_value"])});
}

Node expand_slice(const Typing& use) {
  std::vector<int64_t> leading(use["begin"].operands().size());
  std::iota(leading.begin(), leading.end(), 0);
  return apply_operator("strided_slice",
                        {use["a"], use.has("axes") ? use["axes"] : list(integers(leading)),
                         use["begin"], use["end"], use["strides"]});
}

Node expand_take(const Typing& use) {
  if (use.integer("batch_dims") != 0) {
    throw Untyped{};
  }
  return apply_operator("take", {use.has("axis") ? use["a"] : apply_operator("flatten", {use["a"]}),
                                 use["indices"], use["axis"], use["mode"]});
}

Node expand_new_axes(const Typing& use) {
  require(use.positive("num_newaxis") <= 64, "bad shape", "the rank is too high");
  std::vector<int64_t> axes(use.integer("num_newaxis"));
  std::iota(axes.begin(), axes.end(), use.axis("axis", use.tensor(0).rank() + 1));
  return apply_operator("expand_dims", {use["a"], list(integers(axes))});
}

Node expand_sort(const Typing& use) {
  return apply_operator("sort", {use["data"], use["axis"], boolean(!use.flag("is_ascend"))});
}

Node expand_topk(const Typing& use) {
  return apply_operator("topk", {use["data"], use["k"], use["axis"], use["ret_type"],
                                 boolean(!use.flag("is_ascend")), use["dtype"]});
}

// clang-format off
Rows other_abbreviations() {
  const std::string convolution = "Input, Filter, stride:ints, padding:ints, dilation:ints, ";
  const std::string dense = "data, weight, bias=None, out_dtype:dtype=None";
  return {
    {"linear", dense, expand_linear, kReals},
    {"masked_fill", "x, mask, value", expand_masked_fill},
    {"nn.relu6", "data",
     [](const Typing& use) { return apply_operator("clip", {use["data"], int64(0), int64(6)}); },
     kReals, 25},
    {"vm.builtin.reshape", "x, shape:shape", as_reshape},
    {"topi.reshape", "a, newshape:shape", as_reshape},
    {"topi.cast", "x, dtype:dtype",
     [](const Typing& use) { return apply_operator("astype", use.operands); }},
    {"topi.transpose", "a, axes:axes=None",
     [](const Typing& use) { return apply_operator("permute_dims", use.operands); }},
    {"topi.concatenate", "a_tuple:tensors, axis:axis=0",
     [](const Typing& use) { return apply_operator("concat", use.operands); }},
    {"topi.nn.leaky_relu", "x, alpha:float",
     [](const Typing& use) { return apply_operator("nn.leakyrelu", use.operands); }, kFloats},
    {"topi.nn.flatten", "data",
     [](const Typing& use) { return apply_operator("nn.batch_flatten", use.operands); }},
    {"topi.collapse_sum", "data, target_shape:shape",
     [](const Typing& use) { return apply_operator("collapse_sum_to", use.operands); }, kReals},
    {"topi.gather", "data, axis:axis, indices", [](const Typing& use) {
       return apply_operator("gather_elements", {use["data"], use["indices"], use["axis"]});
     }},
    {"topi.expand_dims", "a, axis:axis, num_newaxis:int=1", expand_new_axes},
    {"topi.take", "a, indices, axis:axis=None, batch_dims:int=0, mode:fast|clip|wrap=fast!",
     expand_take},
    {"topi.strided_slice", "a, begin:ints, end:ints, strides:ints=None, axes:axes=None",
     expand_slice},
    {"topi.sort", "data, axis:axis=-1, is_ascend:bool=True", expand_sort, kReals},
    {"topi.topk", "data, k:int=1, axis:axis=-1, ret_type:both|values|indices=both, "
                  "is_ascend:bool=False, dtype:dtype=int64", expand_topk, kReals},
    {"topi.matmul", "a, b, transp_a:bool=False, transp_b:bool=False", expand_topi_matmul, kReals},
    {"topi.nn.dense", dense, expand_dense, kReals},
    {"topi.nn.batch_matmul", "tensor_a, tensor_b, oshape:ints=None, out_dtype:dtype=None, "
                             "transpose_a:bool=False, transpose_b:bool=True",
     expand_batch_matmul, kReals},
    {"topi.nn.pad", "data, pad_before:ints, pad_after:ints=None, pad_value:float=0", expand_pad},
    {"topi.nn.global_pool", "data, pool_type:avg|max, layout:text=NCHW", expand_global_pool,
     kReals},
    {"topi.nn.conv2d_nchw", convolution + "out_dtype:dtype=None", expand_convolution, kReals},
    {"topi.nn.conv2d_nhwc", convolution + "out_dtype:dtype=float32", expand_convolution, kReals},
    {"topi.nn.group_conv2d_nchw", convolution + "groups:int, out_dtype:dtype=None",
     expand_convolution, kReals},
    {"topi.nn.depthwise_conv2d_nchw", convolution + "out_dtype:dtype=None", expand_depthwise,
     kReals},
  };
}
// clang-format on

/// TOPI's functions that differ from Relax's only in the names of their parameters.
void add_namesakes(Rows& rows) {
  Rows models = elementwise_rows();
  for (const auto more : {layout_rows, reduction_rows}) {
    for (Row& row : more()) {
      models.push_back(std::move(row));
    }
  }
  const auto add = [&](std::initializer_list<std::string> names, const char* signature) {
    for (const std::string& name : names) {
      const Row& model = *std::ranges::find(models, name, &Row::name);
      rows.push_back({"topi." + name, signature, namesake, model.domain, model.since});
    }
  };
  add({"abs", "negative", "sign", "ceil", "floor", "round", "exp", "log", "sqrt", "rsqrt",
       "sigmoid", "erf", "sin", "cos", "tan", "tanh", "isnan", "nn.relu"},
      "x");
  add({"logical_not", "bitwise_not"}, "data");
  add({"add",         "subtract",   "multiply",    "divide",      "floor_divide", "mod",
       "floor_mod",   "power",      "maximum",     "minimum",     "left_shift",   "right_shift",
       "equal",       "not_equal",  "less",        "less_equal",  "greater",      "greater_equal",
       "logical_and", "logical_or", "logical_xor", "bitwise_and", "bitwise_or",   "bitwise_xor"},
      "lhs, rhs");
  add({"sum", "prod", "max", "min"}, "data, axis:axes=None, keepdims:bool=False");
  add({"cumsum", "cumprod"}, "data, axis:axis=None, dtype:dtype=None, exclusive:bool=False");
  add({"nn.softmax", "nn.log_softmax"}, "x, axis:axis=-1");
  add({"clip"}, "x, a_min:scalar, a_max:scalar");
  add({"where"}, "condition, x, y");
  add({"broadcast_to"}, "data, shape:shape");
  add({"squeeze"}, "a, axis:axes=None");
  add({"flip"}, "a, axis:axis=0");
  add({"repeat"}, "a, repeats:int, axis:axis");
  add({"tile"}, "a, reps:ints");
}

} // namespace

Rows abbreviation_rows() {
  Rows rows = other_abbreviations();
  add_namesakes(rows);
  for (size_t rank = 1; rank <= 3; ++rank) {
    rows.push_back(
        {fmt::format("topi.nn.pool{}d", rank),
         fmt::format(
             "data, kernel:ints, stride:ints, dilation:ints, padding:ints, pool_type:avg|max, "
             "ceil_mode:bool=False, layout:text=NC{}, count_include_pad:bool=True",
             std::string_view("DHW").substr(3 - rank)),
         expand_pool, kReals});
  }
  return rows;
}

} // namespace tirade::ir::graph
