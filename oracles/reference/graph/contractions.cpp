#include "oracles/reference/graph/meaning.h"

#include "compiler/ir/graph/einsum.h"
#include <cmath>

namespace tirade::reference::graph {
namespace {

/// A dot product's terms once its operands' own sums are multiplied out. Passes turn (A B) C into
/// A (B C), and A (B + C) into A B + A C, so that what cancelled in an operand may cancel only
/// later.
class MultipliedOut {
public:
  void add(const Number& a, const Number& b) {
    if (const double size = a.magnitude() * b.magnitude(); size != 0 && std::isfinite(size)) {
      magnitude_ += size;
      grain_ = std::min(grain_, grain_of_terms(a.value) + grain_of_terms(b.value));
      depth_ = std::max<uint64_t>(depth_, uint64_t{a.value.terms} + b.value.terms);
      ++count_;
    }
  }

  Value covering(Value sum) const {
    if (depth_ != 0 && std::isfinite(sum.natural())) {
      sum.magnitude = magnitude_;
      sum.grain = static_cast<int16_t>(grain_);
      sum.terms = static_cast<uint32_t>(std::min<uint64_t>(2 * (count_ + depth_ + 1), UINT32_MAX));
    }
    return sum;
  }

private:
  double magnitude_ = 0;
  int grain_ = INT16_MAX;
  uint64_t depth_ = 0, count_ = 0;
};

Datum matmul(const Use& use) {
  const Array& a = use.tensor(0);
  const Array& b = use.tensor(1);
  const ir::Type dtype = use.dtype("out_dtype", a.dtype);
  const Array a_batch{dtype, part(a.shape, 0, a.rank() == 1 ? 0 : a.rank() - 2)};
  const Array b_batch{dtype, part(b.shape, 0, b.rank() == 1 ? 0 : b.rank() - 2)};
  const Shape rows = part(a.shape, a_batch.rank(), a.rank() - 1);
  const Shape columns = part(b.shape, b_batch.rank() + 1);
  const Shape batch = broadcast_shape(a_batch.shape, b_batch.shape);
  const int64_t height = element_count(rows);
  const int64_t width = element_count(columns);
  const int64_t depth = a.shape.back();
  const bool may_regroup = dtype.is_float() && (a.is_sum || b.is_sum);
  Array result = tabulate(dtype, joined(batch, {height, width}), [&](const Index& index) {
    const Index outer = part(index, 0, batch.size());
    const size_t row = (a_batch.broadcast_place(outer) * height + index[batch.size()]) * depth;
    const size_t column = b_batch.broadcast_place(outer) * depth * width + index.back();
    use.run.spend(0);
    Number sum{&use.run, dtype};
    MultipliedOut terms;
    for (int64_t k = 0; k < depth; ++k) {
      const Number left = use.number(a, row + k).as(dtype);
      const Number right = use.number(b, column + k * width).as(dtype);
      sum = sum + left * right;
      if (may_regroup) {
        terms.add(left, right);
      }
    }
    return terms.covering(sum.value);
  });
  result.shape = joined(batch, joined(rows, columns));
  result.is_sum = true;
  return result;
}

Datum contract(const Use& use, const Data& operands, const ir::graph::Subscripts& subscripts) {
  std::string labels = subscripts.result;
  Shape extents(labels.size(), 1);
  for (size_t entry = 0; entry < operands.size(); ++entry) {
    size_t axis = 0;
    for (const char label : subscripts.operands[entry]) {
      if (!labels.contains(label)) {
        labels += label;
        extents.push_back(1);
      }
      const int64_t extent = operands[entry].array->shape[axis++];
      extents[labels.find(label)] = extent == 1 ? extents[labels.find(label)] : extent;
    }
  }
  const ir::Type dtype = operands[0].array->dtype;
  const Shape summed = part(extents, subscripts.result.size());
  return tabulate(dtype, part(extents, 0, subscripts.result.size()), [&](const Index& outer) {
    Number sum{&use.run, dtype};
    for_each_index(summed, [&](const Index& inner) {
      const Index all = joined(outer, inner);
      Numbers factors;
      for (size_t entry = 0; entry < operands.size(); ++entry) {
        Index index;
        for (const char label : subscripts.operands[entry]) {
          index.push_back(all[labels.find(label)]);
        }
        factors.push_back(use.number(*operands[entry].array, index));
      }
      use.run.spend(std::ssize(labels));
      sum = sum + fold(ir::Op::Mul, factors);
    });
    return sum.value;
  });
}

Datum einsum(const Use& use) {
  std::vector<size_t> ranks;
  for (const Datum& operand : use.tensors(0)) {
    ranks.push_back(operand.array->rank());
  }
  return contract(
      use, use.tensors(0),
      ir::graph::read_subscripts(use.text("subscripts"), ranks).value_or(ir::graph::Subscripts()));
}

/// How much one query, at (batch, position, head), attends to each key that its mask leaves it.
Numbers attention_weights(const Use& use, int64_t batch, int64_t position, int64_t head) {
  const Array& query = use.tensor(0);
  const Array& key = use.tensor(1);
  int64_t visible = key.shape[1];
  if (use.has("causal_mask")) {
    const int64_t diagonal =
        use.text("causal_mask") == "TopLeft" ? 0 : std::abs(query.shape[1] - visible);
    visible = std::min(visible, position + diagonal + 1);
  }
  const Number root = compute(ir::Op::Sqrt, use.whole(query.shape[3], query.dtype));
  Numbers scores;
  for (int64_t other = 0; other < visible; ++other) {
    Number score{&use.run, query.dtype};
    for (int64_t k = 0; k < query.shape[3]; ++k) {
      score = score + use.number(query, {batch, position, head, k}) *
                          use.number(key, {batch, other, head, k});
    }
    score = use.has("scale") ? score * use.literal("scale", query.dtype) : score / root;
    scores.push_back(use.has("bias")
                         ? score + use.number(use.tensor(3), {batch, head, position, other})
                         : score);
  }
  // A masked score may count as zero when the largest is looked for.
  for (Number& score : scores) {
    score = score.widened(
        visible < key.shape[1] ? 2 * score.magnitude() * format_of(score.type).unit : 0);
  }
  use.run.spend(0);
  return softmax_of(scores);
}

Datum attention(const Use& use) {
  const Array& value = use.tensor(2);
  Numbers weights;
  return tabulate(value.dtype, joined(part(use.tensor(0).shape, 0, 3), {value.shape[3]}),
                  [&](const Index& index) {
                    if (index[3] == 0) {
                      weights = attention_weights(use, index[0], index[1], index[2]);
                    }
                    Number sum{&use.run, value.dtype};
                    for (int64_t other = 0; other < std::ssize(weights); ++other) {
                      sum = sum + weights[other] *
                                      use.number(value, {index[0], other, index[2], index[3]});
                    }
                    return sum.value;
                  });
}

Datum cross_entropy(const Use& use) {
  const Array& predictions = use.tensor(0);
  Number loss{&use.run, predictions.dtype};
  for (size_t place = 0; place < predictions.values.size(); ++place) {
    loss = loss - use.number(predictions, place) * use.number(use.tensor(1), place);
  }
  return Array{
      loss.type, {}, {mean_of(loss, predictions.rank() > 1 ? predictions.shape[0] : 1).value}};
}

Datum nll_loss(const Use& use) {
  const Array& predictions = use.tensor(0);
  const Array& targets = use.tensor(1);
  const size_t axis = std::min<size_t>(predictions.rank() - 1, 1);
  const Number zero{&use.run, predictions.dtype};
  Number total = zero;
  Number total_weight = zero;
  Array losses = tabulate(zero.type, targets.shape, [&](const Index& index) {
    const Value& target = targets.at(index);
    Number weight = zero;
    Number loss = zero;
    if (target.bits != use.integer("ignore_index")) {
      if (target.bits < 0 || target.bits >= predictions.shape[axis]) {
        use.run.stop(Status::Undefined, "index out of range", "a target names no class");
      }
      weight =
          use.has("weights") ? use.number(use.tensor(2), Index{target.bits}) : zero.constant(1);
      loss = zero - use.number(predictions, joined(part(index, 0, axis),
                                                   joined({target.bits}, part(index, axis)))) *
                        weight;
    }
    loss.value.distrust(target.trust);
    total = total + loss;
    total_weight = total_weight + weight;
    return loss.value;
  });
  const std::string_view reduction = use.text("reduction");
  return reduction == "none"
             ? losses
             : Array{zero.type, {}, {(reduction == "sum" ? total : total / total_weight).value}};
}

} // namespace

Meanings contraction_meanings() {
  return {
      {"matmul", matmul},
      {"einsum", einsum},
      {"outer", [](const Use& use) { return contract(use, use.values, {{"i", "j"}, "ij"}); }},
      {"nn.attention", attention},
      {"nn.cross_entropy_with_logits", cross_entropy},
      {"nn.nll_loss", nll_loss},
  };
}

} // namespace tirade::reference::graph
