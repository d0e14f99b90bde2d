#include "compiler/ir/graph/rules/typing.h"

#include "compiler/ir/graph/einsum.h"
#include <map>

namespace tirade::ir::graph {
namespace {

Node matmul_type(const Typing& use) {
  const Shaped a = use.tensor(0);
  const Shaped b = use.has("out_dtype") ? use.tensor(1) : use.like_first(1);
  require_rank(std::min(a.rank(), b.rank()), 1);
  const size_t a_batch = std::max<size_t>(a.rank(), 2) - 2;
  const size_t b_batch = std::max<size_t>(b.rank(), 2) - 2;
  same_extent(a.shape.back(), b.shape[b_batch]);
  const Extents batch = broadcast_shapes(part(a.shape, 0, a_batch), part(b.shape, 0, b_batch));
  return Shaped{use.dtype("out_dtype", a.dtype),
                batch + part(a.shape, a_batch, a.rank() - 1) + part(b.shape, b_batch + 1)}
      .node();
}

Node outer_type(const Typing& use) {
  use.like_first(1);
  return Shaped{use.tensor(0).dtype, use.tensor(0, 1).shape + use.tensor(1, 1).shape}.node();
}

Node einsum_type(const Typing& use) {
  const std::vector<Shaped> operands = use.tensors(0);
  std::vector<size_t> ranks;
  ranks.reserve(operands.size());
  for (const Shaped& operand : operands) {
    ranks.push_back(operand.rank());
  }
  const std::optional<Subscripts> subscripts = read_subscripts(use.text("subscripts"), ranks);
  if (!subscripts) {
    throw Problem{"bad attribute", "the subscripts do not suit the operands"};
  }
  std::map<char, Extents> extents;
  for (size_t index = 0; index < operands.size(); ++index) {
    const std::string& labels = subscripts->operands[index];
    const Extents& shape = operands[index].shape;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const Extent extent = same_extent(shape[axis], shape[labels.find(labels[axis])]);
      extents[labels[axis]] = broadcast_shapes(extents[labels[axis]], {extent});
    }
  }
  Shaped result{operands[0].dtype};
  for (const char label : subscripts->result) {
    result.shape.push_back(extents[label][0]);
  }
  return result.node();
}

Node attention_type(const Typing& use) {
  const Extents query = use.tensor(0, 4).shape;
  const Extents value = use.tensor(2, 4).shape;
  use.like_first(2);
  if (use.has("window_size") || query[2].differs_from(value[2])) {
    throw Untyped{};
  }
  same_shape(use.like_first(1).shape,
             {same_extent(query[0], value[0]), value[1], value[2], query[3]});
  require(!value[1].equals(0) && !query[3].equals(0), "bad shape",
          "it has no value over an empty axis");
  if (use.has("bias")) {
    same_extent(use.tensor(3, 4).shape[3], value[1]);
    require_broadcast_to(use.like_first(3).shape, {query[0], query[2], query[1], value[1]});
  }
  return Shaped{use.tensor(0).dtype, {query[0], query[1], query[2], value[3]}}.node();
}

Node cross_entropy_type(const Typing& use) {
  const Shaped predictions = use.tensor(0);
  same_shape(use.like_first(1).shape, predictions.shape);
  return tensor_type(predictions.dtype, {});
}

Node nll_loss_type(const Typing& use) {
  const Shaped predictions = use.tensor(0);
  require_rank(predictions.rank(), 1);
  const size_t axis = predictions.rank() == 1 ? 0 : 1;
  const Extents shape = same_shape(use.indices(1).shape, part(predictions.shape, 0, axis) +
                                                             part(predictions.shape, axis + 1));
  if (use.has("weights")) {
    same_shape(use.like_first(2).shape, {predictions.shape[axis]});
  }
  return Shaped{predictions.dtype, use.text("reduction") == "none" ? shape : Extents()}.node();
}

} // namespace

Rows contraction_rows() {
  return {
      {"matmul", "x1, x2, out_dtype:dtype=None", matmul_type, kReals},
      {"outer", "x1, x2", outer_type, kReals, 25},
      {"einsum", "operands:tensors, subscripts:text", einsum_type, kReals},
      {"nn.attention",
       "query, key, value, bias=None, scale:scalar=None, causal_mask:TopLeft|BottomRight=None, "
       "window_size:int=None",
       attention_type, kFloats},
      {"nn.cross_entropy_with_logits", "predictions, labels", cross_entropy_type, kFloats},
      {"nn.nll_loss",
       "predictions, targets, weights=None, reduction:mean|sum|none=mean, ignore_index:int=-100",
       nll_loss_type, kFloats},
  };
}

} // namespace tirade::ir::graph
