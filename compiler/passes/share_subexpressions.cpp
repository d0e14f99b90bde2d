#include "compiler/passes/statements.h"

// A value is bound where the program first computes it, and reused wherever that place has surely
// been passed, so nothing is ever computed earlier than its guard allows. One traversal finds which
// first occurrences are reused, and a second, which meets them in the same order, binds those.
namespace tirade::passes {
namespace {

class SubexpressionSharer {
public:
  explicit SubexpressionSharer(const Node& function) : names_(function) {}

  Node run(const Node& body) {
    visit_region(body);
    if (reused_.empty()) {
      return body;
    }
    binding_ = true;
    occurrences_ = 0;
    return visit_region(body);
  }

private:
  struct Occurrence {
    size_t number;
    /// For a value that reads memory, the state of memory that it belongs to.
    std::optional<size_t> epoch;
    Node variable;
  };

  /// A body, or an expression that may not be evaluated: what it computes is not known after it.
  Node visit_region(const Node& node) {
    const size_t outer = introduced_.size();
    const Node result =
        node.is(Op::Seq) ? map_operands(node, [&](const Node& inner) { return visit_site(inner); })
                         : visit_site(node);
    for (; introduced_.size() > outer; introduced_.pop_back()) {
      available_.erase(introduced_.back());
    }
    return result;
  }

  /// Somewhere that bindings can go.
  Node visit_site(const Node& node) {
    Prelude prelude(names_);
    const Node result =
        is_expression(node.op()) ? visit_expression(node, prelude) : visit_statement(node, prelude);
    return prelude.then(result);
  }

  Node visit_statement(const Node& node, Prelude& prelude) {
    const bool repeats = node.is(Op::For) || node.is(Op::While);
    epoch_ += repeats ? 1 : 0;
    const Node result = map_operands(node, [&](const Node& operand) {
      if (operand.is(Op::Seq) || node.is(Op::While)) {
        epoch_ += repeats ? 1 : 0;
        return visit_region(operand);
      }
      // Other passes read a loop's bounds, and a hint is never evaluated.
      const bool is_kept = node.is(Op::For) || node.is(Op::Annotate) || node.is(Op::Assume);
      return is_kept || !is_expression(operand.op()) ? operand : visit_expression(operand, prelude);
    });
    epoch_ += node.is(Op::Store) ? 1 : 0;
    return result;
  }

  Node visit_expression(const Node& node, Prelude& prelude) {
    const bool is_candidate =
        node.size() > 2 && node.type().is_number() && !node.type().is_vector();
    if (const Node known = is_candidate ? reuse(node) : Node()) {
      return known;
    }
    const size_t loads_before = loads_;
    loads_ += node.is(Op::Load) ? 1 : 0;
    size_t position = 0;
    const Node result = map_operands(node, [&](const Node& operand) {
      const size_t index = position++;
      if (node.is(Op::IfThenElse) && index > 0) {
        // Under a vector condition, each lane decides for itself.
        loads_ += node[0].type().is_vector() ? 1 : 0;
        return node[0].type().is_vector() ? operand : visit_region(operand);
      }
      return node.is(Op::Let) && index == 2 ? visit_region(operand)
                                            : visit_expression(operand, prelude);
    });
    return is_candidate ? introduce(node, result, loads_ > loads_before, prelude) : result;
  }

  Node reuse(const Node& node) {
    const auto found = available_.find(node);
    if (found == available_.end() || found->second.epoch.value_or(epoch_) != epoch_) {
      return {};
    }
    reused_.insert(found->second.number);
    loads_ += found->second.epoch ? 1 : 0;
    return binding_ ? found->second.variable : node;
  }

  Node introduce(const Node& node, const Node& value, bool reads_memory, Prelude& prelude) {
    const size_t number = occurrences_++;
    const Node result = binding_ && reused_.contains(number) ? prelude.bind(value, "cse") : value;
    const std::optional<size_t> epoch = reads_memory ? std::optional(epoch_) : std::nullopt;
    available_.insert_or_assign(node, Occurrence{number, epoch, result});
    introduced_.push_back(node);
    return result;
  }

  FreshNames names_;
  std::unordered_map<Node, Occurrence> available_;
  Nodes introduced_;
  std::unordered_set<size_t> reused_;
  size_t occurrences_ = 0;
  /// Rises wherever memory may change, and with each load that is met.
  size_t epoch_ = 0, loads_ = 0;
  bool binding_ = false;
};

} // namespace

Node share_subexpressions(const Node& function) {
  return map_body(function,
                  [&](const Node& body) { return SubexpressionSharer(function).run(body); });
}

} // namespace tirade::passes
