#pragma once

#include "compiler/ir/node.h"

#include <functional>

namespace tirade::arith {

/// `pattern` may become `result` wherever `condition` can be proved. `patterns.h` has the words
/// that these are written in.
struct Rule {
  std::string_view name;
  ir::Node pattern, result;
  ir::Node condition = {};
  ir::Domain domain =
      ir::kIntegers; ///< The element types that `x`, `y`, `z`, `c` and `d` may have.

  Rule when(const ir::Node& holds) const { return {name, pattern, result, holds, domain}; }
  Rule on(ir::Domain types) const { return {name, pattern, result, condition, types}; }
};

/// The first row that applies is used.
using RuleTable = std::vector<Rule>;

const RuleTable& standard_rules();

/// While it lives, the simplifier on this thread uses the given table, and reports each rule that
/// it applies. The table must outlive it.
class UsingRules {
public:
  using Observer = std::function<void(const Rule&, const ir::Node& before, const ir::Node& after)>;
  explicit UsingRules(const RuleTable& rules, Observer on_applied = {});
  ~UsingRules();
  UsingRules(const UsingRules&) = delete;
  UsingRules& operator=(const UsingRules&) = delete;

  const RuleTable& table;
  const Observer observer;

private:
  const UsingRules* outer_;
};

} // namespace tirade::arith
