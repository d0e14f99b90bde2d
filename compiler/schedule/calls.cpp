#include "compiler/schedule/calls.h"

#include "compiler/ir/walk.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::schedule {
using namespace ir;

namespace {

bool is_handle(const Node& value, Name kind) { return value.is(Op::Attr) && value.name() == kind; }

Name block_titled(const State& state, Name title) {
  Names found;
  walk(state.function, [&](const Node& node) {
    if (node.is(Op::Block) && state.titles.at(node.name()) == title) {
      found.push_back(node.name());
    }
    return !is_expression(node.op());
  });
  if (found.empty() && title == "root") {
    return {};
  }
  require(found.size() == 1,
          fmt::format("{} blocks are named {}, where one is needed", found.size(), title.text()));
  return found.front();
}

} // namespace

Node loop_handle(Name loop) { return attr("loop", string_constant(loop)); }
Node block_handle(Name block) { return attr("block", string_constant(block)); }

Call::Call(State& current, std::span<const std::string_view> parameters, const Nodes& arguments,
           const Nodes& keywords)
    : state(current), parameters_(parameters), values_(arguments) {
  if (!parameters.empty() && parameters.front().starts_with('*')) {
    values_ = {list(arguments)};
  }
  require(values_.size() <= parameters.size(), "there are too many arguments");
  values_.resize(parameters.size());
  for (const Node& keyword : keywords) {
    const size_t index = std::ranges::find(parameters, keyword.name().text()) - parameters.begin();
    require(index < values_.size() && !values_[index],
            fmt::format("the keyword {} is unknown, or given twice", keyword.name().text()));
    values_[index] = keyword[0];
  }
}

void Call::expected(size_t parameter, std::string_view what) const {
  refuse(fmt::format("{} must be {}", parameters_[parameter], what));
}

Node Call::optional(size_t parameter) const {
  return values_[parameter] && !values_[parameter].is(Op::None) ? values_[parameter] : Node();
}

Node Call::value(size_t parameter) const {
  if (!optional(parameter)) {
    expected(parameter, "given");
  }
  return values_[parameter];
}

int64_t Call::integer(size_t parameter) const {
  if (!as_integer(value(parameter))) {
    expected(parameter, "an integer");
  }
  return value(parameter).integer();
}

int64_t Call::integer_or(size_t parameter, int64_t otherwise) const {
  return optional(parameter) ? integer(parameter) : otherwise;
}

Name Call::text(size_t parameter) const {
  if (!value(parameter).is(Op::String)) {
    expected(parameter, "a string");
  }
  return value(parameter).name();
}

Nodes Call::items(size_t parameter) const {
  if (!value(parameter).is(Op::List)) {
    expected(parameter, "a list");
  }
  return value(parameter).operands();
}

Name Call::loop(size_t parameter) const {
  if (!is_handle(value(parameter), "loop")) {
    expected(parameter, "a loop");
  }
  return value(parameter)[0].name();
}

Names Call::loops(size_t parameter) const {
  Names names;
  for (const Node& item : items(parameter)) {
    if (!is_handle(item, "loop")) {
      expected(parameter, "loops");
    }
    names.push_back(item[0].name());
  }
  return names;
}

Name Call::block_from(const Node& given, size_t parameter) const {
  if (given.is(Op::String)) {
    return block_titled(state, given.name());
  }
  if (!is_handle(given, "block")) {
    expected(parameter, "a block");
  }
  return given[0].name();
}

Name Call::block(size_t parameter) const {
  const Name name = block_from(value(parameter), parameter);
  if (name.empty()) {
    expected(parameter, "a block other than the root");
  }
  return name;
}

Names Call::blocks(size_t parameter) const {
  Names names;
  for (const Node& item : optional(parameter) ? items(parameter) : Nodes()) {
    names.push_back(block_from(item, parameter));
  }
  return names;
}

Node Call::scope(size_t parameter) const {
  if (is_handle(value(parameter), "loop")) {
    return find_loop(state.function, loop(parameter)).node;
  }
  const Name name = block_from(value(parameter), parameter);
  return name.empty() ? state.function : find_block(state.function, name).node;
}

Call::BufferUse Call::buffer(size_t parameter, std::optional<bool> is_write) const {
  const Uses uses = Uses::numbered(Block::of(find_block(state.function, block(0)).node));
  Node given = value(parameter);
  if (given.is(Op::List) && given.operands().size() == 2 && given[0].is(Op::String) &&
      (given[0].name() == "read" || given[0].name() == "write")) {
    is_write = given[0].name() == "write";
    given = Node(given[1]);
  }
  for (const bool among_writes : {false, true}) {
    const Nodes& buffers = among_writes ? uses.writes : uses.reads;
    for (int64_t index = 0; index < std::ssize(buffers); ++index) {
      const bool is_chosen =
          given.is(Op::String) ? given.name() == buffers[index].name() && is_write != !among_writes
                               : is_constant(given, index) && is_write == among_writes;
      if (is_chosen) {
        return {buffers[index].name(), among_writes, index};
      }
    }
  }
  expected(parameter, "one of the block's buffers");
}

} // namespace tirade::schedule
