#include "compiler/ir/scopes.h"
#include "minimizer/reductions.h"
#include "minimizer/refit.h"

#include <algorithm>

namespace tirade::minimizer {
namespace {

using ir::Op;
using Renaming = std::unordered_map<ir::Name, ir::Name>;

/// The letters in turn, and then again with a number.
class Alphabet {
public:
  explicit Alphabet(std::string_view letters) : letters_(letters) {}

  std::string at(size_t index) const {
    const size_t round = index / letters_.size();
    return letters_[index % letters_.size()] + (round == 0 ? "" : std::to_string(round));
  }
  std::string next() { return at(used_++); }

private:
  std::string_view letters_;
  size_t used_ = 0;
};

/// Loops are named by their depth, and axes by their place in the nest of blocks, as people do.
void name_by_depth(const ir::Node& node, size_t loops, size_t axes, Renaming& names) {
  const Alphabet letters("ijkl");
  if (node.is(Op::For)) {
    names[ir::Loop::of(node).variable.name()] = letters.at(loops++);
  } else if (node.is(Op::Block)) {
    for (const ir::Node& axis : ir::Block::of(node).axes) {
      names[ir::Axis::of(axis).variable.name()] = "v" + letters.at(axes++);
    }
  }
  for (const ir::Node& operand : node.operands()) {
    if (ir::is_statement(operand.op())) {
      name_by_depth(operand, loops, axes, names);
    }
  }
}

/// `buffers` gets each buffer's old and new name.
ir::Node with_canonical_definitions(const ir::Node& function, Renaming& buffers) {
  const ir::Node unique = ir::unique_names(function);
  Renaming nested;
  name_by_depth(unique, 0, 0, nested);
  Alphabet buffer_letters("ABCDEFGH");
  Alphabet symbol_letters("nm");
  Alphabet value_letters("xyz");
  const auto define = [&](const ir::Node& leaf, const ir::Node& owner, bool) {
    if (leaf.is(Op::BufferRef)) {
      return leaf.with_payload(buffers[leaf.name()] = buffer_letters.next());
    }
    if (const auto found = nested.find(leaf.name()); found != nested.end()) {
      return leaf.with_payload(found->second);
    }
    const bool is_bound = owner.is(Op::Bind) || owner.is(Op::Let);
    return leaf.with_payload(ir::Name((is_bound ? value_letters : symbol_letters).next()));
  };
  const auto use = [](const ir::Node& leaf, const ir::Node&, const ir::Node& definition,
                      const ir::Node&) {
    return definition ? leaf.with_payload(definition.name()) : leaf;
  };
  return ir::resolve_names(unique, {define, use}).with_payload(ir::Name("main"));
}

/// A block takes the name of the first buffer that it writes.
ir::Node with_canonical_blocks(const ir::Node& function, Renaming& blocks) {
  ir::NameSupply taken;
  return ir::rewrite(function, [&](const ir::Node& node) {
    if (!node.is(Op::Block)) {
      return node;
    }
    ir::Name hint = "block";
    ir::any_node(node, [&](const ir::Node& inner) {
      hint = inner.is(Op::Store) ? ir::Access::of(inner).buffer.name() : hint;
      return inner.is(Op::Store);
    });
    return node.with_payload(blocks[node.name()] = taken.fresh(hint));
  });
}

/// Primitives name what they make by adding to a block's or a buffer's name: `B_rf`, `A_global`.
ir::Name renamed_text(ir::Name name, const Renaming& blocks, const Renaming& buffers) {
  const std::string_view text = name.text();
  for (size_t end = text.size(); end != std::string_view::npos && end > 0;
       end = text.rfind('_', end - 1)) {
    const std::string_view suffix = text.substr(end);
    const bool is_of_block = suffix.empty() || suffix.starts_with("_rf") ||
                             suffix.starts_with("_init") || suffix.starts_with("_update") ||
                             suffix.starts_with("_o");
    for (const Renaming* names :
         {is_of_block ? &blocks : &buffers, is_of_block ? &buffers : &blocks}) {
      if (const auto found = names->find(text.substr(0, end)); found != names->end()) {
        return found->second.string() + std::string(suffix);
      }
    }
  }
  return name;
}

void rename_steps(std::vector<ir::Step>& steps, const Renaming& blocks, const Renaming& buffers) {
  Renaming results;
  ir::NameSupply taken;
  for (ir::Step& step : steps) {
    rewrite_step(step, [&](const ir::Node& node) {
      if (node.is(Op::String)) {
        return node.with_payload(renamed_text(node.name(), blocks, buffers));
      }
      const bool is_result =
          node.is(Op::Var) && node.type() == ir::kHandle && results.contains(node.name());
      return is_result ? node.with_payload(results.at(node.name())) : node;
    });
    if (!step.result.empty()) {
      const std::string_view name = step.name.text();
      const std::string_view hint =
          name == "get_sblock" ? "block" : name.substr(name.starts_with("get_") ? 4 : 0);
      step.result = results[step.result] = taken.fresh(hint);
    }
  }
}

} // namespace

corpus::Case with_canonical_names(const corpus::Case& test_case) {
  corpus::Case renamed = test_case;
  Renaming buffers;
  Renaming blocks;
  renamed.function =
      with_canonical_blocks(with_canonical_definitions(test_case.function, buffers), blocks);
  rename_steps(renamed.recipe.schedule, blocks, buffers);
  return renamed;
}

} // namespace tirade::minimizer
