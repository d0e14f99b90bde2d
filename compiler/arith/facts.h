#pragma once

#include "compiler/arith/sum.h"
#include "compiler/ir/views.h"

#include <deque>
#include <unordered_map>

namespace tirade::arith {

/// What holds of an integer or bool expression, in each lane, wherever it is defined.
struct Knowledge {
  Sum sum; ///< Its exact value; at worst the expression itself, as an atom.
  Limits limits;
  Congruence congruence;
};

/// What has been stated about one atom.
struct AtomFacts {
  Limits limits;
  Congruence congruence = {};
  std::vector<size_t> relations = {}; ///< Positions of the relations that mention it.
  ir::Node value = {};                ///< For a variable, what it was bound to.
  ir::Range range = {};
  std::optional<Sum> definition = {}; ///< The value, unless a store could change it.
  size_t age = 0;                     ///< A later binding has a greater one.
};

/// The scoped store of facts (`facts.cpp`), and what follows from them for each expression
/// (`knowledge.cpp`). A reference that it returns lasts until the current scope changes or ends.
class Facts {
public:
  Facts() : layers_(1) {}

  size_t open_scope();
  void close_scope(size_t mark);

  void bind(const ir::Node& variable, const ir::Range& range);
  void bind(const ir::Node& variable, const ir::Node& value);
  /// No store can come between the parts of one expression, so facts that last no longer than
  /// that may be about memory.
  enum class Lifetime : uint8_t { Expression, Statements };
  void assume(const ir::Node& condition, bool truth, Lifetime lifetime);

  const Knowledge& know(const ir::Node& expression);
  /// `a - b`, exactly.
  Sum difference(const ir::Node& a, const ir::Node& b) { return know(a).sum - know(b).sum; }
  /// From the limits of each atom alone. This and the next two need a sum of at most a few tame
  /// ones.
  Limits plain_limits(const Sum& sum);
  /// From one relation too.
  Limits limits(const Sum& sum);
  Congruence congruence(const Sum& sum);

  /// Null if nothing has been stated.
  const AtomFacts* stated(const ir::Node& atom) const;
  /// Sums of several terms that are not negative.
  const std::deque<Sum>& relations() const { return relations_; }
  bool is_stated_nonzero(const Sum& sum) const;

  /// Results that hold under the current facts, for the simplifier.
  std::unordered_map<ir::Node, ir::Node>& simplified() { return layer().simplified; }
  std::unordered_map<ir::Node, std::vector<Sum>>& identities() { return layer().identities; }

  /// How many analyses of a branch or a let are under way. A fact may mention the very branch, and
  /// lead back to it.
  int revisits = 0;
  /// How many analyses are following relations, each for an atom that the one before met there.
  /// Unchecked, that would walk a whole chain of bindings for each link.
  int detours = 0;

private:
  /// A scope that states something gets caches of its own, so the outer ones survive it.
  struct Layer {
    size_t owner = 0; ///< The depth of that scope.
    std::unordered_map<ir::Node, Knowledge> knowledge = {};
    std::unordered_map<ir::Node, ir::Node> simplified = {};
    std::unordered_map<ir::Node, std::vector<Sum>> identities = {};
  };
  struct Mark {
    size_t changes, relations, nonzero;
  };
  struct Change {
    ir::Node atom;
    std::optional<AtomFacts> before;
  };

  Layer& layer() { return layers_.back(); }
  AtomFacts& edit(const ir::Node& atom);
  AtomFacts& define(const ir::Node& variable);
  void assume_comparison(const ir::Node& comparison, bool truth, Lifetime lifetime);
  void assume_zero(const Sum& sum, Lifetime lifetime);
  void assume_nonzero(const Sum& sum, Lifetime lifetime);
  void assume_nonnegative(Sum sum, Lifetime lifetime);
  void assume_congruent(const Sum& sum, Congruence congruence);
  void assume_fused(const ir::Node& variable, const ir::Node& extent);
  void look_inside(const Term& term, Wide constant, Lifetime lifetime);
  void restate_for_definitions(const Sum& sum, Lifetime lifetime);
  Wide related_lower(const Sum& sum, Wide lower);

  std::unordered_map<ir::Node, AtomFacts> atoms_;
  std::deque<Sum> relations_;
  std::vector<Sum> nonzero_;
  std::vector<Change> changes_;
  std::vector<Mark> marks_;
  std::deque<Layer> layers_;
  int restatements_ = 0;
};

class FactScope {
public:
  explicit FactScope(Facts& facts) : facts_(facts), mark_(facts.open_scope()) {}
  ~FactScope() { facts_.close_scope(mark_); }
  FactScope(const FactScope&) = delete;
  FactScope& operator=(const FactScope&) = delete;

private:
  Facts& facts_;
  size_t mark_;
};

/// Looking at an expression again under an assumption repeats the work on it. Nesting would make
/// that quadratic, so it is done only up to this size.
inline constexpr uint32_t kRevisitedSize = 96;

} // namespace tirade::arith
