#include "compiler/arith/linear.h"

#include "compiler/arith/facts.h"
#include "compiler/arith/fold.h"
#include "compiler/arith/search.h"
#include "compiler/ir/build.h"

#include <algorithm>

namespace tirade::arith {

using ir::Node;
using ir::Op;

namespace {

/// Builds one part of an affine form, most of whose operands are 0 or 1.
Node combine_parts(Op op, const Node& a, const Node& b) {
  if (op == Op::Mul && (ir::is_constant(a, 0) || ir::is_constant(b, 0))) {
    return ir::constant(a.type(), 0);
  }
  const int64_t neutral = op == Op::Mul ? 1 : 0;
  if (ir::is_constant(b, neutral)) {
    return a;
  }
  return op != Op::Sub && ir::is_constant(a, neutral) ? b : fold(ir::binary(op, a, b));
}

AffineForm map_parts(AffineForm form, const std::function<Node(const Node&)>& change) {
  std::ranges::transform(form.coefficients, form.coefficients.begin(), change);
  form.base = change(form.base);
  return form;
}

std::optional<AffineForm> split_sum(const Node& sum, std::span<const ir::Name> variables) {
  std::optional<AffineForm> a = split_by(sum[0], variables);
  const std::optional<AffineForm> b = a ? split_by(sum[1], variables) : std::nullopt;
  if (!b) {
    return std::nullopt;
  }
  for (size_t index = 0; index < variables.size(); ++index) {
    a->coefficients[index] =
        combine_parts(sum.op(), a->coefficients[index], b->coefficients[index]);
  }
  a->base = combine_parts(sum.op(), a->base, b->base);
  return a;
}

std::optional<AffineForm> split_product(const Node& product, std::span<const ir::Name> variables) {
  const size_t side = uses_variable(product[1], variables) ? 1 : 0;
  const Node& factor = product[1 - side];
  const std::optional<AffineForm> form =
      uses_variable(factor, variables) ? std::nullopt : split_by(product[side], variables);
  if (!form) {
    return std::nullopt;
  }
  return map_parts(*form, [&](const Node& part) { return combine_parts(Op::Mul, part, factor); });
}

std::optional<AffineForm> split_cast(const Node& cast, std::span<const ir::Name> variables) {
  const ir::Type from = cast[0].type();
  const bool keeps_sums = from.is_integer() && limits_of(cast.type()).contains(limits_of(from)) &&
                          (cast[0].is(Op::Var) || (from.is_signed() && !wraps(from)));
  const std::optional<AffineForm> form = keeps_sums ? split_by(cast[0], variables) : std::nullopt;
  if (!form) {
    return std::nullopt;
  }
  return map_parts(*form, [&](const Node& part) { return fold(ir::cast(cast.type(), part)); });
}

} // namespace

int64_t LinearForm::coefficient(const Node& atom) const {
  const auto found = std::ranges::find(terms, atom, &LinearTerm::atom);
  return found == terms.end() ? 0 : found->coefficient;
}

Node LinearForm::node(ir::Type type) const {
  Sum sum{{}, constant};
  for (const LinearTerm& term : terms) {
    sum.add(term.atom, term.coefficient);
  }
  Node written = write_sum(sum, type);
  if (!written) {
    throw ir::Unsupported("an index whose parts do not fit its type");
  }
  return written;
}

LinearForm linear_form(const Node& expression) {
  Facts facts;
  const Sum& sum = facts.know(expression).sum;
  if (!fits(ir::kInt64, sum.constant)) {
    return {{{expression}}};
  }
  LinearForm form{{}, static_cast<int64_t>(sum.constant)};
  for (const auto& [atom, coefficient] : ordered_terms(sum)) {
    form.terms.push_back({atom, static_cast<int64_t>(coefficient)});
  }
  return form;
}

std::optional<AffineForm> split_by(const Node& expression, std::span<const ir::Name> variables) {
  const ir::Type type = expression.type();
  if (!is_scalar_integer(type)) {
    return std::nullopt;
  }
  const Node zero = ir::constant(type, 0);
  AffineForm form{ir::Nodes(variables.size(), zero), expression};
  if (!uses_variable(expression, variables)) {
    return form;
  }
  switch (expression.op()) {
  case Op::Var:
    form.coefficients[std::ranges::find(variables, expression.name()) - variables.begin()] =
        ir::constant(type, 1);
    form.base = zero;
    return form;
  case Op::Add:
  case Op::Sub: return split_sum(expression, variables);
  case Op::Mul: return split_product(expression, variables);
  case Op::Cast: return split_cast(expression, variables);
  default: return std::nullopt;
  }
}

} // namespace tirade::arith
