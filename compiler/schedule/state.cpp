#include "compiler/schedule/state.h"

#include "compiler/ir/walk.h"

#include <algorithm>

namespace tirade::schedule {
using namespace ir;

namespace {

bool holds_statements(const Node& node) { return node.is(Op::Function) || is_statement(node.op()); }

bool is_loop_over(const Node& node, Name variable) {
  return node.is(Op::For) && Loop::of(node).variable.name() == variable;
}

bool is_block_named(const Node& node, Name name) {
  return node.is(Op::Block) && node.name() == name;
}

using Wanted = std::function<bool(const Node&)>;

std::optional<Site> search(const Node& node, const Wanted& wanted) {
  if (wanted(node)) {
    return Site{node, {}};
  }
  for (const Node& operand : node.operands()) {
    std::optional<Site> site = holds_statements(operand) ? search(operand, wanted) : std::nullopt;
    if (!site) {
      continue;
    }
    if (!site->parent && node.is(Op::For)) {
      site->loops.insert(site->loops.begin(), node);
    } else if (!site->parent && node.is(Op::Block)) {
      site->parent = node;
    }
    return site;
  }
  return std::nullopt;
}

Node replaced(const Node& node, const Wanted& wanted, const Node& replacement) {
  if (wanted(node)) {
    return replacement;
  }
  const Node changed = map_operands(node, [&](const Node& operand) {
    return holds_statements(operand) ? replaced(operand, wanted, replacement) : operand;
  });
  const bool is_emptied =
      !changed.same(node) && node.is(Op::For) && Loop::of(changed).body.operands().empty();
  return is_emptied ? seq({}) : changed;
}

Node with_statement(const Node& body, size_t position, const Node& statement) {
  Nodes statements = body.operands();
  statements.insert(statements.begin() + position, statement);
  return seq(statements);
}

bool lists_buffer(const Nodes& buffers, Name name) {
  return std::ranges::any_of(buffers, [&](const Node& buffer) { return buffer.name() == name; });
}

void add_once(Nodes& buffers, const Node& buffer) {
  if (!lists_buffer(buffers, buffer.name())) {
    buffers.push_back(buffer);
  }
}

Nodes buffers_of_regions(const Node& regions) {
  Nodes buffers;
  for (const Node& region : regions.operands()) {
    buffers.push_back(Region::of(region).buffer);
  }
  return buffers;
}

} // namespace

Name State::add_block_name(const std::string& title) {
  const Name name = block_names.fresh(title);
  titles[name] = title;
  return name;
}

void refuse(const std::string& reason) { throw Unsupported(reason); }

void require(bool holds, const std::string& reason) {
  if (!holds) {
    refuse(reason);
  }
}

Site find_loop(const Node& function, Name variable) {
  const auto site = search(function, [&](const Node& n) { return is_loop_over(n, variable); });
  require(site.has_value(), "an earlier step removed the loop " + variable.string());
  return *site;
}

Site find_block(const Node& function, Name name) {
  const auto site = search(function, [&](const Node& n) { return is_block_named(n, name); });
  require(site.has_value(), "an earlier step removed the block " + name.string());
  return *site;
}

Nodes child_blocks(const Node& node) {
  Nodes blocks;
  walk(node, [&](const Node& inner) {
    const bool is_child = inner.is(Op::Block) && !inner.same(node);
    if (is_child) {
      blocks.push_back(inner);
    }
    return !is_child && holds_statements(inner);
  });
  return blocks;
}

Node rewrite_statements(const Node& node, const std::function<Node(const Node&)>& change) {
  return change(map_operands(node, [&](const Node& operand) {
    return holds_statements(operand) ? rewrite_statements(operand, change) : operand;
  }));
}

void replace_loop(State& state, Name variable, const Node& replacement) {
  state.function = replaced(
      state.function, [&](const Node& node) { return is_loop_over(node, variable); }, replacement);
}

void replace_block(State& state, Name name, const Node& replacement) {
  state.function = replaced(
      state.function, [&](const Node& node) { return is_block_named(node, name); }, replacement);
}

void insert_statement(State& state, Name loop, size_t position, const Node& statement) {
  if (loop.empty()) {
    Function function = Function::of(state.function);
    function.body = with_statement(function.body, position, statement);
    state.function = function.node();
    return;
  }
  Loop holder = Loop::of(find_loop(state.function, loop).node);
  holder.body = with_statement(holder.body, position, statement);
  replace_loop(state, loop, holder.node());
}

Node under_loops(std::span<const Node> loops, Node body) {
  for (size_t depth = loops.size(); depth-- > 0;) {
    Loop loop = Loop::of(loops[depth]);
    loop.body = body;
    body = loop.node();
  }
  return body;
}

Node fresh_buffer(State& state, std::string title, Type element) {
  std::ranges::replace_if(title, [](unsigned char letter) { return std::ispunct(letter); }, '_');
  return buffer_ref(state.names.fresh(title), element);
}

void add_buffer(State& state, const Node& ref, const Nodes& shape, Name scope) {
  Buffer buffer{.ref = ref, .shape = shape};
  set_scope(buffer, scope);
  set_attr(buffer.attrs, "block_owned", boolean(true));
  const Node body = Function::of(state.function).body;
  const auto first_other =
      std::ranges::find_if(body.operands(), [](const Node& n) { return !n.is(Op::Allocate); });
  insert_statement(state, {}, first_other - body.operands().begin(), allocate(buffer));
}

void remove_buffer(State& state, Name buffer) {
  state.function = replaced(
      state.function,
      [&](const Node& node) { return node.is(Op::Allocate) && defined_name(node) == buffer; },
      seq({}));
  state.layouts.erase(buffer);
}

Node with_buffer(const Node& function, const Buffer& buffer) {
  return rewrite(function, [&](const Node& node) {
    return node.is(Op::Buffer) && defined_name(node) == buffer.name() ? buffer.node() : node;
  });
}

void set_attr(Nodes& attrs, Name key, const Node& value) {
  std::erase_if(attrs, [&](const Node& entry) { return entry.name() == key; });
  if (value) {
    attrs.push_back(attr(key, value));
  }
}

void set_scope(Buffer& buffer, Name scope) {
  require(scope == "global" || scope == "local" || scope.text().starts_with("global."),
          "the storage scope " + scope.string() + " does not exist on a CPU");
  set_attr(buffer.attrs, "scope", {});
  if (scope != "global") {
    buffer.attrs.insert(buffer.attrs.begin(), attr("scope", string_constant(scope)));
  }
}

Uses Uses::of(const Node& node) {
  Uses uses;
  Names defined;
  walk(node, [&](const Node& inner) {
    if (inner.is(Op::Load) || inner.is(Op::Store)) {
      add_once(inner.is(Op::Load) ? uses.reads : uses.writes, Access::of(inner).buffer);
    } else if (inner.is(Op::Buffer)) {
      defined.push_back(defined_name(inner));
    }
  });
  for (Nodes* buffers : {&uses.reads, &uses.writes}) {
    std::erase_if(*buffers, [&](const Node& buffer) { return has(defined, buffer.name()); });
  }
  return uses;
}

Uses Uses::numbered(const Block& block) {
  Uses uses = of(block.node());
  if (block.init) {
    std::erase_if(uses.reads, [&](const Node& buffer) { return uses.writes_to(buffer.name()); });
  }
  return {block.reads ? buffers_of_regions(block.reads) : uses.reads,
          block.writes ? buffers_of_regions(block.writes) : uses.writes};
}

bool Uses::reads_from(Name buffer) const { return lists_buffer(reads, buffer); }
bool Uses::writes_to(Name buffer) const { return lists_buffer(writes, buffer); }

} // namespace tirade::schedule
