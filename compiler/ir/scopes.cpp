#include "compiler/ir/scopes.h"

#include "compiler/ir/walk.h"

namespace tirade::ir {
namespace {

bool is_name(const Node& node) { return node.is(Op::Var) || node.is(Op::BufferRef); }

class ScopeWalker {
public:
  explicit ScopeWalker(const NameResolver& resolver) : resolver_(resolver) {}

  Node visit(const Node& node, const Node& parent) {
    if (is_name(node)) {
      const Visible* visible = find(node.name());
      return visible ? resolver_.use(node, parent, visible->definition, visible->owner)
                     : resolver_.use(node, parent, {}, {});
    }
    const OpInfo& row = info(node.op());
    const size_t outer = defined_.size();
    size_t index = 0;
    const Node result = map_operands(
        node, [&](const Node& operand) { return visit_operand(operand, row.slot(index++), node); });
    for (; row.opens_scope && defined_.size() > outer; defined_.pop_back()) {
      visible_[defined_.back()].pop_back();
    }
    return result;
  }

private:
  struct Visible {
    Node definition, owner;
  };

  const Visible* find(Name name) const {
    const auto found = visible_.find(name);
    return found == visible_.end() || found->second.empty() ? nullptr : &found->second.back();
  }

  Node define(const Node& leaf, const Node& owner) {
    if (!is_name(leaf)) {
      return leaf;
    }
    const Node definition = resolver_.define(leaf, owner, find(leaf.name()) != nullptr);
    visible_[leaf.name()].push_back({definition, owner});
    defined_.push_back(leaf.name());
    return definition;
  }

  void define_extents(const Node& type, const Node& owner) {
    walk(type, [&](const Node& part) {
      if (part.is(Op::Var) && !find(part.name())) {
        define(part, owner);
      }
      return !is_expression(part.op());
    });
  }

  /// Defines the variables that an argument gives their values.
  void define_symbols(const Node& node) {
    if (node.is(Op::Param) || is_value_type(node.op())) {
      return define_extents(node.is(Op::Param) ? node[0] : node, node);
    }
    if (!node.is(Op::Buffer)) {
      return;
    }
    const Buffer buffer = Buffer::of(node);
    for (const Nodes& part : {buffer.shape, buffer.strides, Nodes{buffer.offset}}) {
      for (const Node& value : part) {
        if (value.is(Op::Var) && !find(value.name())) {
          define(value, node);
        }
      }
    }
  }

  /// Any parameter's shape may use a scalar, or a symbol, that comes later in the list.
  Node visit_params(const Node& params, const Node& function) {
    const Node with_scalars = map_operands(params, [&](const Node& param) {
      return param.is(Op::Var) ? define(param, function) : param;
    });
    for (const Node& param : params.operands()) {
      define_symbols(param);
    }
    return map_operands(with_scalars, [&](const Node& param) {
      return param.is(Op::Var) ? param : visit(param, function);
    });
  }

  Node visit_operand(const Node& operand, Slot slot, const Node& parent) {
    if (slot == Slot::Definition) {
      return define(operand, parent);
    }
    if (slot == Slot::Definitions) {
      return map_operands(operand, [&](const Node& leaf) { return define(leaf, parent); });
    }
    if (slot == Slot::Params) {
      return visit_params(operand, parent);
    }
    if (slot == Slot::Pattern || (slot == Slot::Buffer && parent.is(Op::Match))) {
      define_symbols(operand);
    }
    return visit(operand, parent);
  }

  const NameResolver& resolver_;
  std::unordered_map<Name, std::vector<Visible>> visible_;
  std::vector<Name> defined_;
};

Node rename_definitions(const Node& node, const std::function<Name(Name, bool hides)>& choose) {
  return resolve_names(
      node, {.define = [&](const Node& leaf, const Node&,
                           bool hides) { return leaf.with_payload(choose(leaf.name(), hides)); },
             .use =
                 [](const Node& leaf, const Node&, const Node& definition, const Node&) {
                   return definition ? leaf.with_payload(definition.name()) : leaf;
                 }});
}

} // namespace

NameSupply::NameSupply(const Node& taken) {
  walk(taken, [&](const Node& node) {
    if (is_name(node)) {
      reserve(node.name());
    }
  });
}

Name NameSupply::fresh(Name hint) {
  Name name = hint;
  while (!reserve(name)) {
    name = hint.string() + "_" + std::to_string(++last_suffix_[hint]);
  }
  return name;
}

Node resolve_names(const Node& node, const NameResolver& resolver) {
  return ScopeWalker(resolver).visit(node, node);
}

Nodes free_names(const Node& node) {
  Nodes found;
  NameSupply seen;
  resolve_names(node, {.define = [](const Node& leaf, const Node&, bool) { return leaf; },
                       .use =
                           [&](const Node& leaf, const Node&, const Node& definition, const Node&) {
                             if (!definition && seen.reserve(leaf.name())) {
                               found.push_back(leaf);
                             }
                             return leaf;
                           }});
  return found;
}

Node unique_names(const Node& node) {
  NameSupply names(node);
  NameSupply defined;
  if (!node.is(Op::Function)) {
    for (const Node& leaf : free_names(node)) {
      defined.reserve(leaf.name());
    }
  }
  return rename_definitions(
      node, [&](Name name, bool) { return defined.reserve(name) ? name : names.fresh(name); });
}

Node without_shadowing(const Node& node) {
  NameSupply names(node);
  return rename_definitions(
      node, [&](Name name, bool hides) { return hides ? names.fresh(name) : name; });
}

Node with_fresh_names(const Node& node, NameSupply& names) {
  return rename_definitions(node, [&](Name name, bool) {
    names.reserve(name);
    return names.fresh(name);
  });
}

std::unordered_map<Name, Buffer> buffers_in(const Node& node) {
  std::unordered_map<Name, Buffer> buffers;
  walk(node, [&](const Node& inner) {
    if (inner.is(Op::Buffer)) {
      Buffer buffer = Buffer::of(inner);
      buffers.emplace(buffer.name(), std::move(buffer));
    }
    return !is_expression(inner.op());
  });
  return buffers;
}

} // namespace tirade::ir
