#include "compiler/ir/graph/rules/typing.h"

#include <algorithm>

namespace tirade::ir::graph {
namespace {

/// Checks the operands from the second to the `last`, which scale or shift along these axes.
void require_affine(const Typing& use, const std::vector<size_t>& axes, size_t last) {
  const Shaped data = use.tensor(0);
  Extents shape;
  for (const size_t axis : axes) {
    shape.push_back(data.shape[axis]);
  }
  for (size_t position = 1; position <= last; ++position) {
    same_shape(use.like_first(position).shape, shape);
  }
}

Node batch_norm_type(const Typing& use) {
  require_affine(use, {use.axis("axis", use.tensor(0).rank())}, 4);
  require(use.real("momentum") >= 0 && use.real("momentum") <= 1, "bad attribute",
          "the momentum must lie between 0 and 1");
  return tuple_type({use.type_at(0), use.type_at(3), use.type_at(4)});
}

Node layer_norm_type(const Typing& use) {
  require_affine(use, use.axes("axes", use.tensor(0).rank()), use.op->position_of("beta") ? 2 : 1);
  return use.type_at(0);
}

Node instance_norm_type(const Typing& use) {
  const size_t rank = use.tensor(0).rank();
  const size_t channel = use.axis("channel_axis", rank);
  require(std::ranges::count(use.axes("axes", rank), channel) == 0, "bad axis",
          "the channel axis cannot be among the axes");
  require_affine(use, {channel}, 2);
  return use.type_at(0);
}

Node group_norm_type(const Typing& use) {
  const Shaped data = use.tensor(0);
  require_multiple(data.shape[use.axis("channel_axis", data.rank())], use.positive("num_groups"));
  return instance_norm_type(use);
}

Node lrn_type(const Typing& use) {
  use.tensor(0, 4);
  require(use.positive("size") % 2 == 1, "bad attribute", "the size must be odd");
  require(use.integer("axis") == 1 || use.integer("axis") == 3, "bad axis",
          "the axis must be 1 or 3");
  return use.type_at(0);
}

} // namespace

Rows normalization_rows() {
  const std::string affine = "epsilon:float=1e-5, center:bool=True, scale:bool=True";
  const std::string channels = "channel_axis:axis, axes:axes, " + affine;
  return {
      {"nn.batch_norm",
       "data, gamma, beta, moving_mean, moving_var, axis:axis, " + affine +
           ", momentum:float=0.1, training:bool=True",
       batch_norm_type, kFloats},
      {"nn.layer_norm", "data, gamma, beta, axes:axes, " + affine, layer_norm_type, kFloats},
      {"nn.group_norm", "data, gamma, beta, num_groups:int, " + channels, group_norm_type, kFloats},
      {"nn.instance_norm", "data, gamma, beta, " + channels, instance_norm_type, kFloats, 25},
      {"nn.rms_norm", "data, weight, axes:axes=[-1], epsilon:float=1e-5", layer_norm_type, kFloats},
      {"topi.nn.lrn",
       "data, size:int, axis:axis=1, alpha:float=0.0001, beta:float=0.75, bias:float=2", lrn_type,
       kFloats},
  };
}

} // namespace tirade::ir::graph
