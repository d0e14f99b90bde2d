#include "minimizer/edit.h"

#include "compiler/ir/hash.h"
#include "minimizer/refit.h"

#include <algorithm>

namespace tirade::minimizer {
namespace {

using ir::Op;

/// Observing is slow, and the start of a long run shows enough.
constexpr int64_t kObservationFuel = 1'000'000;

uint64_t statement_key(const ir::Node& node) {
  const auto name = std::ranges::find_if(node.operands(), [&](const ir::Node& operand) {
    return operand.is(Op::BufferRef) || operand.is(Op::Var);
  });
  return name == node.operands().end() ? 0 : name->name().hash();
}

/// `site` is a copy, because `sites` grows.
// NOLINTNEXTLINE(performance-unnecessary-value-param): a reference could point into `sites`.
void collect_sites(const Site site, bool is_inert, std::vector<Site>& sites) {
  sites.push_back(site);
  const ir::Node& node = site.node;
  is_inert = is_inert || node.is(Op::Attr) || node.is(Op::Region);
  for (size_t index = 0; index < node.operands().size(); ++index) {
    const ir::Node& operand = node[index];
    const ir::Slot slot = ir::info(node.op()).slot(index);
    const bool is_operand_inert = is_inert || slot == ir::Slot::Definition ||
                                  slot == ir::Slot::Params ||
                                  (node.is(Op::Annotate) && slot != ir::Slot::Body);
    const uint64_t path =
        ir::is_statement(operand.op()) ? statement_key(operand) : ir::mix_hash(site.key, index);
    collect_sites(
        {operand, node.is(Op::List) ? site.owner : node, static_cast<uint32_t>(sites.size()),
         site.loop_depth + (node.is(Op::For) ? 1 : 0),
         ir::mix_hash(path, static_cast<uint64_t>(operand.op())),
         !is_operand_inert && ir::is_expression(operand.op()) && operand.type().is_number()},
        is_operand_inert, sites);
  }
}

std::vector<Site> sites_of(const ir::Node& function) {
  std::vector<Site> sites;
  sites.reserve(function.size());
  collect_sites({function, function, 0, 0, 0, false}, false, sites);
  return sites;
}

/// `edits` are in order of position, and those within the node are taken from its front.
ir::Node apply_node_edits(const ir::Node& node, uint32_t position, std::span<const Edit*>& edits) {
  if (edits.empty() || edits.front()->position >= position + node.size()) {
    return node;
  }
  const auto own = edits.first(
      std::ranges::find_if(edits, [&](const Edit* edit) { return edit->position != position; }) -
      edits.begin());
  edits = edits.subspan(own.size());
  uint32_t next = position + 1;
  ir::Node result = ir::map_operands(node, [&](const ir::Node& operand) {
    next += operand.size();
    return apply_node_edits(operand, next - operand.size(), edits);
  });
  for (const Edit* edit : own) {
    result = result.is(node.op()) ? edit->change_node(result) : result;
  }
  return result;
}

Seen seen_once(const ir::Node& value) {
  const int64_t number = value.is(Op::IntConst) ? value.integer() : 0;
  return {value, value, number, number};
}

} // namespace

Edit change_at(const Site& site, uint64_t variant, NodeChange change) {
  return {ir::mix_hash(site.key, variant), site.position, std::move(change)};
}

Edit replace_at(const Site& site, uint64_t variant, const ir::Node& replacement) {
  return change_at(site, variant, [replacement](const ir::Node&) { return replacement; });
}

Edit change_case(uint64_t key, CaseChange change) { return {key, 0, {}, std::move(change)}; }

Edit change_everywhere(uint64_t key, NodeChange change) {
  return change_case(key, [change = std::move(change)](corpus::Case& test_case) {
    test_case.function = ir::rewrite(test_case.function, change);
  });
}

Subject::Subject(corpus::Case test_case, reference::Semantics semantics)
    : test_case(std::move(test_case)), semantics(semantics),
      sites(sites_of(this->test_case.function)) {}

std::optional<Seen> Subject::seen(const ir::Node& expression) const {
  if (is_literal(expression)) {
    return seen_once(expression);
  }
  if (!observations_) {
    observations_.emplace();
    const auto observe = [&](const ir::Node& node, const ir::Node& value) {
      const Seen now = seen_once(value);
      Seen& known = observations_->try_emplace(node, now).first->second;
      known = {known.first, value, std::min(known.least, now.least),
               std::max(known.greatest, now.greatest)};
    };
    if (!ir::verify(test_case.function)) {
      for (const ir::Arguments& arguments : test_case.inputs) {
        reference::execute(test_case.function, arguments,
                           {semantics, false, kObservationFuel, observe});
      }
    }
  }
  const auto found = observations_->find(expression);
  return found == observations_->end() ? std::nullopt : std::optional(found->second);
}

corpus::Case Subject::edited(std::span<const Edit> edits) const {
  std::vector<const Edit*> node_edits;
  for (const Edit& edit : edits) {
    if (edit.change_node) {
      node_edits.push_back(&edit);
    }
  }
  std::ranges::sort(node_edits, {},
                    [](const Edit* edit) { return std::pair(edit->position, edit); });
  corpus::Case result = test_case;
  std::span pending(node_edits);
  result.function = apply_node_edits(test_case.function, 0, pending);
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
    if (edit->change_case) {
      edit->change_case(result);
    }
  }
  if (!edits.empty() && edits.front().finish) {
    edits.front().finish(result);
  }
  refit_inputs(result);
  if (!result.recipe.schedule.empty()) {
    refit_schedule(test_case.function, result);
  }
  return result;
}

bool is_literal(const ir::Node& node) { return node.is(Op::IntConst) || node.is(Op::FloatConst); }

std::vector<int64_t> simpler_numbers(int64_t value) {
  if (value >= 0 && value <= 4) {
    return value < 2    ? std::vector<int64_t>{}
           : value == 4 ? std::vector<int64_t>{2, 3}
                        : std::vector{value - 1};
  }
  if (value < 0 && value >= -3) {
    return value == -1 ? std::vector<int64_t>{1} : std::vector{-value, value + 1};
  }
  std::vector<int64_t> numbers = {2};
  if (value < 0) {
    numbers.push_back(-2);
  }
  // Halving alone would take 60 runs to come down from the top of int64.
  if (const int width = std::bit_width(static_cast<uint64_t>(value < 0 ? ~value : value));
      width > 8) {
    numbers.push_back(value >> (width / 2));
  }
  numbers.push_back(value == 5 ? 3 : value / 2);
  return numbers;
}

} // namespace tirade::minimizer
