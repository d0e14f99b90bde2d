#pragma once

#include "compiler/ir/walk.h"
#include "corpus/case.h"
#include "oracles/reference/interpreter.h"

#include <functional>

namespace tirade::minimizer {

/// One occurrence of a node in the function.
struct Site {
  ir::Node node;
  ir::Node owner;    ///< The nearest node above it that is not a `List`.
  uint32_t position; ///< In the order of `ir::walk`.
  uint32_t loop_depth;
  /// Stays the same when code below it, or in other statements, changes.
  uint64_t key;
  bool is_evaluated; ///< It is an expression that the program computes.
};

using NodeChange = std::function<ir::Node(const ir::Node&)>;
using CaseChange = std::function<void(corpus::Case&)>;

/// A proposed change. When several are made at once, changes to nodes come first, from the leaves
/// up; then changes to the case, the last first, so that they may erase by index.
struct Edit {
  uint64_t key = 0; ///< Tells the edit from the others of its reduction, in later rounds too.
  uint32_t position = 0;
  NodeChange change_node = {};
  CaseChange change_case = {};
  CaseChange finish = {}; ///< Comes after all changes, and only from the first edit.
};
using Edits = std::vector<Edit>;

Edit change_at(const Site& site, uint64_t variant, NodeChange change);
Edit replace_at(const Site& site, uint64_t variant, const ir::Node& replacement);
Edit change_case(uint64_t key, CaseChange change);
/// Applies `change` to every node of the function, operands first.
Edit change_everywhere(uint64_t key, NodeChange change);

/// The values that the reference saw an expression take.
struct Seen {
  ir::Node first, last;
  int64_t least = 0, greatest = 0; ///< Of integers.
};

/// The case that reductions propose edits to.
class Subject {
public:
  Subject(corpus::Case test_case, reference::Semantics semantics);

  const corpus::Case test_case;
  const reference::Semantics semantics;
  const std::vector<Site> sites;

  /// Nothing for an expression that never ran, or whose values are not known exactly.
  std::optional<Seen> seen(const ir::Node& expression) const;

  /// The edited case, with its inputs and schedule made to fit the new function.
  corpus::Case edited(std::span<const Edit> edits) const;

private:
  mutable std::optional<std::unordered_map<ir::Node, Seen>> observations_;
};

bool is_literal(const ir::Node& node);

/// A few numbers that are simpler than this one, the boldest first.
std::vector<int64_t> simpler_numbers(int64_t value);

} // namespace tirade::minimizer
