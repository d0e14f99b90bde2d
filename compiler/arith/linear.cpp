#include "compiler/arith/linear.h"

#include "compiler/arith/facts.h"

#include <algorithm>

namespace tirade::arith {

using ir::Node;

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

} // namespace tirade::arith
