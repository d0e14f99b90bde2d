#pragma once

#include "compiler/codegen/builder.h"
#include "compiler/ir/node.h"

#include <unordered_map>

namespace tirade::codegen {

/// What a variable or a buffer stands for in generated code.
struct Definition {
  Value value = nullptr; ///< For a buffer, the start of its storage.
  /// For a buffer, metadata that only accesses which may overlap have in common; null if unused.
  Value alias_class = nullptr;
  /// For an integer that was computed in 64 bits, that value, of which `value` is the low part.
  Value wide = nullptr;
  /// For a buffer, what its start is known to be a multiple of, in bytes.
  int alignment = 1;
};

/// The names that are visible at one place in a function.
class Environment {
public:
  void define(ir::Name name, Definition definition) {
    Definition& slot = visible_[name];
    hidden_.emplace_back(name, slot);
    slot = definition;
  }

  const Definition& find(ir::Name name) const {
    const auto found = visible_.find(name);
    if (found == visible_.end() || !found->second.value) {
      throw ir::InternalError("codegen-undefined-name", name.string());
    }
    return found->second;
  }

  /// Forgets, when it ends, what was defined since it began.
  class Scope {
  public:
    explicit Scope(Environment& names) : names_(names), mark_(names.hidden_.size()) {}
    ~Scope() {
      for (auto& hidden = names_.hidden_; hidden.size() > mark_; hidden.pop_back()) {
        names_.visible_.find(hidden.back().first)->second = hidden.back().second;
      }
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

  private:
    Environment& names_;
    size_t mark_;
  };

private:
  std::unordered_map<ir::Name, Definition> visible_;
  std::vector<std::pair<ir::Name, Definition>> hidden_;
};

} // namespace tirade::codegen
