#include "compiler/script/tir/builder.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::script {
namespace {

void check_nesting(const ir::Node& statement) {
  if (statement.depth() > 2 * kMaxDepth) {
    throw ir::InputError("the statements nest too deeply", statement.span());
  }
}

} // namespace

Builder& Builder::current(const Site& site) {
  Builder* builder = site.interpreter.state<TirState>().builder;
  if (!builder) {
    site.decline("TVMScript statements outside a function");
  }
  return *builder;
}

void Builder::open(ir::Block* block) { levels_.push_back({block}); }

ir::Node Builder::close() {
  Level level = std::move(levels_.back());
  levels_.pop_back();
  for (const ir::Name name : level.claimed) {
    release(name);
  }
  ir::Nodes& statements = level.statements;
  for (; !level.enclosures.empty(); level.enclosures.pop_back()) {
    const auto& [start, outer] = level.enclosures.back();
    const ir::Node body = ir::seq({statements.begin() + start, statements.end()});
    statements.resize(start);
    statements.push_back(outer.with_operand(outer.operands().size() - 1, body));
    check_nesting(statements.back());
  }
  return ir::seq(statements);
}

void Builder::emit(ir::Node statement) {
  check_nesting(statement);
  levels_.back().statements.push_back(std::move(statement));
}

void Builder::enclose_rest(ir::Node statement) {
  levels_.back().enclosures.emplace_back(levels_.back().statements.size(), std::move(statement));
}

ir::Block* Builder::block() const {
  const auto found = std::find_if(levels_.rbegin(), levels_.rend(),
                                  [](const Level& level) { return level.block; });
  return found == levels_.rend() ? nullptr : found->block;
}

ir::Block& Builder::block(const Site& site) const {
  if (!block()) {
    site.fail("this belongs inside a block");
  }
  return *block();
}

ir::Name Builder::claim(ir::Name wanted, bool for_block) {
  ir::Name name = wanted;
  while (!visible_.insert(name).second) {
    name = fmt::format("{}_{}", wanted.text(), ++last_suffix_[wanted]);
  }
  size_t level = levels_.size() - 1;
  while (for_block && level > 0 && !levels_[level].block) {
    --level;
  }
  levels_[level].claimed.push_back(name);
  return name;
}

Value Definition::define(ir::Name name) {
  if (is_none(defined_)) {
    defined_ = make_(name);
  }
  return defined_;
}

ir::Node Definition::expression(const Site& site) {
  const Value value = define("v");
  return as<Object>(value) ? as<Object>(value)->expression(site) : std::get<ir::Node>(value);
}

} // namespace tirade::script
