#include "compiler/arith/context.h"
#include "compiler/arith/effects.h"
#include "compiler/arith/linear.h"
#include "compiler/passes/blocks.h"
#include "compiler/passes/buffers.h"
#include "compiler/passes/indices.h"

#include <algorithm>

// Each dimension of an allocation shrinks to the span that its indices cover. Terms that all of
// them share, and that are fixed for the life of the allocation, only shift that span, so they go.
namespace tirade::passes {
namespace {

/// What is known of one index of one access, at its place.
struct IndexFacts {
  arith::Bounds whole;
  arith::LinearForm form = {};
  std::vector<arith::Bounds> atoms = {};
};

/// A dimension keeps `extent` elements, from `shift + first` on.
struct Cut {
  std::vector<arith::LinearTerm> shift;
  int64_t first = 0;
  int64_t extent = 0;
};

bool has_term(const std::vector<arith::LinearTerm>& terms, const arith::LinearTerm& term) {
  return std::ranges::any_of(terms, [&](const arith::LinearTerm& other) {
    return other.atom == term.atom && other.coefficient == term.coefficient;
  });
}

/// Bounds on the index less the shift, unless its parts are so large that they might overflow.
std::optional<arith::Bounds> shifted_bounds(const IndexFacts& index,
                                            const std::vector<arith::LinearTerm>& shift) {
  constexpr int64_t kMaxMagnitude = int64_t{1} << 29;
  const auto is_small = [](__int128 value) {
    return value >= -kMaxMagnitude && value <= kMaxMagnitude;
  };
  arith::Bounds sum{index.form.constant, index.form.constant};
  __int128 magnitude = 0;
  for (size_t position = 0; position < index.atoms.size(); ++position) {
    const arith::LinearTerm& term = index.form.terms[position];
    if (has_term(shift, term)) {
      continue;
    }
    const __int128 a = __int128{index.atoms[position].lower} * term.coefficient;
    const __int128 b = __int128{index.atoms[position].upper} * term.coefficient;
    magnitude += std::max({a, -a, b, -b});
    if (!is_small(magnitude) || !is_small(sum.lower) || !is_small(term.coefficient)) {
      return std::nullopt;
    }
    sum.lower += static_cast<int64_t>(std::min(a, b));
    sum.upper += static_cast<int64_t>(std::max(a, b));
  }
  return is_small(index.form.constant) ? std::optional(sum) : std::nullopt;
}

std::optional<Cut> cut_with(std::vector<arith::LinearTerm> shift,
                            const std::vector<IndexFacts>& indices, int64_t limit) {
  arith::Bounds hull{arith::Bounds::kNoUpper, arith::Bounds::kNoLower};
  for (const IndexFacts& index : indices) {
    const std::optional<arith::Bounds> bounds =
        shift.empty() ? arith::Bounds{std::max<int64_t>(index.whole.lower, 0), index.whole.upper}
                      : shifted_bounds(index, shift);
    if (!bounds) {
      return std::nullopt;
    }
    hull = {std::min(hull.lower, bounds->lower), std::max(hull.upper, bounds->upper)};
  }
  const bool shrinks = hull.lower <= hull.upper && hull.upper - hull.lower < limit - 1;
  if (!shrinks || hull.upper > largest(kInt32)) {
    return std::nullopt;
  }
  return Cut{std::move(shift), hull.lower, hull.upper - hull.lower + 1};
}

Node shifted_index(const Node& index, const Cut& cut) {
  if (cut.shift.empty()) {
    return plus(index, int32(-cut.first));
  }
  arith::LinearForm form = arith::linear_form(index);
  std::erase_if(form.terms,
                [&](const arith::LinearTerm& term) { return has_term(cut.shift, term); });
  form.constant -= cut.first;
  return form.node(index_type(index.type()));
}

class Compactor {
public:
  explicit Compactor(const Node& function) : function_(function) {
    const Aliases aliases(function);
    for (const Buffer& buffer : allocated_buffers(function)) {
      if (is_dense(buffer) && !aliases.is_shared(buffer.name())) {
        candidates_.emplace(buffer.name(), Candidate{buffer});
      }
    }
  }

  Node run() {
    if (candidates_.empty()) {
      return function_;
    }
    order_ = definition_order(function_);
    arith::walk_in_context(analyzer_, function_, [&](const Node& node) {
      if (is_access(node) && candidates_.contains(node[0].name())) {
        record(Access::of(node));
      }
      return true;
    });
    for (const auto& [name, candidate] : candidates_) {
      choose_cuts(candidate);
    }
    if (cuts_.empty()) {
      return function_;
    }
    return rewrite(forget_regions(function_), [&](const Node& node) { return apply(node); });
  }

private:
  struct Candidate {
    Buffer buffer;
    std::vector<std::vector<IndexFacts>> dimensions = {};
  };

  void record(const Access& access) {
    Candidate& candidate = candidates_.at(access.buffer.name());
    candidate.dimensions.resize(access.indices.size());
    for (size_t axis = 0; axis < access.indices.size(); ++axis) {
      const Node& index = access.indices[axis];
      IndexFacts facts{analyzer_.bounds(index)};
      if (!index.type().is_vector()) {
        facts.form = arith::linear_form(index);
      }
      for (const arith::LinearTerm& term : facts.form.terms) {
        facts.atoms.push_back(analyzer_.bounds(term.atom));
      }
      candidate.dimensions[axis].push_back(std::move(facts));
    }
  }

  bool is_fixed_for(const Buffer& buffer, const Node& atom) const {
    const size_t born = order_.at(buffer.name());
    return !arith::reads_memory(atom) && !any_node(atom, [&](const Node& node) {
      return node.is(Op::Var) && order_.at(node.name()) > born;
    });
  }

  std::vector<arith::LinearTerm> shared_terms(const Buffer& buffer,
                                              const std::vector<IndexFacts>& indices) const {
    std::vector<arith::LinearTerm> terms = indices.front().form.terms;
    std::erase_if(terms, [&](const arith::LinearTerm& term) {
      return !is_fixed_for(buffer, term.atom) ||
             std::ranges::any_of(indices, [&](const IndexFacts& index) {
               return !has_term(index.form.terms, term);
             });
    });
    return terms;
  }

  void choose_cuts(const Candidate& candidate) {
    // A symbolic extent may be small at run time, so only a small constant is sure to gain.
    constexpr int64_t kSymbolicLimit = 1024;
    const Buffer& buffer = candidate.buffer;
    for (size_t axis = 0; axis < candidate.dimensions.size(); ++axis) {
      const std::vector<IndexFacts>& indices = candidate.dimensions[axis];
      const int64_t limit = as_integer(buffer.shape[axis]).value_or(kSymbolicLimit);
      const std::optional<Cut> fixed = cut_with({}, indices, limit);
      const std::optional<Cut> moving =
          cut_with(shared_terms(buffer, indices), indices, fixed ? fixed->extent : limit);
      if (fixed || moving) {
        cuts_[buffer.name()].emplace_back(axis, moving ? *moving : *fixed);
      }
    }
  }

  Node apply(const Node& node) const {
    if (is_access(node) && cuts_.contains(node[0].name())) {
      Access access = Access::of(node);
      for (const auto& [axis, cut] : cuts_.at(access.buffer.name())) {
        access.indices[axis] = shifted_index(access.indices[axis], cut);
      }
      return access.node();
    }
    if (node.is(Op::Buffer) && cuts_.contains(defined_name(node))) {
      Buffer buffer = Buffer::of(node);
      for (const auto& [axis, cut] : cuts_.at(buffer.name())) {
        buffer.shape[axis] = constant(index_type(buffer.shape[axis].type()), cut.extent);
      }
      return buffer.node();
    }
    return node;
  }

  Node function_;
  arith::Analyzer analyzer_;
  std::unordered_map<Name, size_t> order_;
  std::unordered_map<Name, Candidate> candidates_;
  std::unordered_map<Name, std::vector<std::pair<size_t, Cut>>> cuts_;
};

} // namespace

Node compact_buffers(const Node& function) { return Compactor(function).run(); }

} // namespace tirade::passes
