#include "fuzz/generators/expr/instances.h"

#include "compiler/ir/walk.h"
#include "fuzz/generators/expression_parts.h"

#include <algorithm>

namespace tirade::fuzz::expr_case {
namespace {

using ir::Node;
using ir::Op;
using ir::Type;

constexpr Op kComparisons[] = {Op::Lt, Op::Le, Op::Gt, Op::Ge, Op::Eq, Op::Ne};

/// An operator that a rule's author could take for this one.
Op kindred_operator(Choices& choices, Op op) {
  switch (op) {
  case Op::Add:
  case Op::Sub: return op == Op::Add ? Op::Sub : Op::Add;
  case Op::Div:
  case Op::FloorDiv: return op == Op::Div ? Op::FloorDiv : Op::Div;
  case Op::Mod:
  case Op::FloorMod: return op == Op::Mod ? Op::FloorMod : Op::Mod;
  case Op::Min:
  case Op::Max: return op == Op::Min ? Op::Max : Op::Min;
  case Op::And:
  case Op::Or: return op == Op::And ? Op::Or : Op::And;
  case Op::Select:
  case Op::IfThenElse: return op == Op::Select ? Op::IfThenElse : op;
  case Op::BitAnd:
  case Op::BitOr:
  case Op::BitXor: return choices.pick({Op::BitAnd, Op::BitOr, Op::BitXor});
  default: return ir::is_comparison(op) ? choices.pick(kComparisons) : op;
  }
}

/// The value, or one like it that the type can hold.
Node fitted_literal(Type type, int64_t value) {
  value = type.is_unsigned() ? std::abs(value) : value;
  return ir::constant(type, ir::fits(type, value) ? value : value % 128);
}

/// One filling of a shape's placeholders.
class Filling {
public:
  Filling(const Focus& focus, Type type, int depth, int slip_chance)
      : focus_(focus), draft_(focus.draft), choices_(draft_.choices), type_(type), depth_(depth),
        slip_chance_(slip_chance) {}

  Node fill(const Node& shape) {
    if (shape.is(Op::IntConst) && shape.type().is_bool()) {
      return ir::constant(ir::kBool.with_lanes(type_.lanes), shape.integer());
    }
    if (const std::optional<int64_t> value = number(shape)) {
      return literal(*value);
    }
    if (shape.is(Op::Var)) {
      const char letter = shape.name().text()[0];
      return slips() ? make_operand(shape.type().is_bool() ? 'p' : 'x') : operand(letter);
    }
    const Op op = slips() ? kindred_operator(choices_, shape.op()) : shape.op();
    if (op == Op::IfThenElse) {
      return fill_lazy_branch(shape);
    }
    ir::Nodes operands;
    for (const Node& part : shape.operands()) {
      operands.push_back(fill(part));
    }
    return operands.size() == 2 ? fill_binary(op, std::move(operands))
                                : fill_other(shape, op, std::move(operands));
  }

private:
  bool slips() { return slip_chance_ > 0 && choices_.percent(slip_chance_); }

  Node literal(int64_t value) {
    if (!slips()) {
      return fitted_literal(type_, value);
    }
    if (draft_.features.has(Feature::EdgeValues) && choices_.percent(50)) {
      return random_literal(choices_, type_, Flavor::Edges);
    }
    return fitted_literal(type_, choices_.pick({value + 1, value - 1, -value}));
  }

  int64_t constant(char letter) {
    std::optional<int64_t>& value = constants_.at(letter - 'a');
    if (!value) {
      const bool any = letter == 'c' || letter == 'd';
      value = any && choices_.percent(50) ? random_offset(draft_) : random_factor(draft_);
      *value *= any && choices_.percent(35) ? -1 : 1;
    }
    return *value;
  }

  /// The value of a part that holds only constants.
  std::optional<int64_t> number(const Node& shape) {
    if (shape.is(Op::Var)) {
      const char letter = shape.name().text()[0];
      return std::string_view("abcdk").contains(letter) ? std::optional(constant(letter))
                                                        : std::nullopt;
    }
    if (!shape.is(Op::Add) && !shape.is(Op::Sub) && !shape.is(Op::Mul)) {
      return ir::as_integer(shape);
    }
    const std::optional<int64_t> a = number(shape[0]);
    const std::optional<int64_t> b = a ? number(shape[1]) : std::nullopt;
    if (!b) {
      return std::nullopt;
    }
    return shape.is(Op::Mul) ? *a * *b : shape.is(Op::Add) ? *a + *b : *a - *b;
  }

  Node operand(char letter) {
    if (!operands_.at(letter - 'a')) {
      // Where two placeholders are one term, a simpler rule gets there first.
      Node made = make_operand(letter);
      for (int retry = 0; retry < 2 && std::ranges::count(operands_, made) > 0; ++retry) {
        made = make_operand(letter);
      }
      operands_.at(letter - 'a') = made;
    }
    return operands_.at(letter - 'a');
  }

  Node any_integer() {
    switch (choices_.weighted({12, depth_ > 0 ? 8 : 0, 2, 1})) {
    case 0: return integer_leaf(draft_, type_);
    case 1: return shaped_integer(focus_, type_, depth_ - 1);
    case 2: return random_index(draft_, type_, choices_.pick({1, 1, 2}));
    default: return random_value(draft_, type_, choices_.pick({1, 2}));
    }
  }

  /// The generator knows the values of loads and parameters, but a compiler does not.
  Node provably_within(int64_t extent) {
    const Node counter = random_term(draft_, [&](const Term& term) {
      const Node& node = term.expression;
      return node.is(Op::Var) && node.name().text()[0] >= 'i' && node.name().text()[0] <= 'm' &&
             term.range.within(0, static_cast<double>(extent - 1));
    });
    return counter && !choices_.percent(25)
               ? adapt(draft_, counter, type_)
               : with_constant(draft_, Op::FloorMod, any_integer(), extent);
  }

  Node nonnegative() {
    return choices_.percent(20) ? with_constant(draft_, Op::Max, any_integer(), 0)
                                : provably_within(choices_.pick({17, 17, 5, 32}));
  }

  Node nonzero() {
    const Node odd = with_constant(draft_, Op::BitOr, any_integer(), 1);
    const Node value = choices_.percent(40) ? with_constant(draft_, Op::Mul, odd, 2) : odd;
    ValueRange range = range_of(draft_.scope, value);
    range.nonzero = true;
    draft_.scope.remembered[value.hash()] = range;
    return value;
  }

  Node make_operand(char letter) {
    switch (letter) {
    case 'u':
    case 'v': return nonnegative();
    case 'm':
    case 'l': return combine(draft_, Op::Sub, ir::constant(type_, 0), nonnegative());
    case 'n': return with_constant(draft_, Op::Max, any_integer(), 1);
    case 'w': return nonzero();
    case 's': return provably_within(constant('a'));
    case 't': {
      const Node dividend = any_integer();
      return combine(draft_, Op::FloorMod, dividend, operand('n'));
    }
    case 'p':
    case 'q':
    case 'r':
      return choices_.percent(25) ? random_condition(draft_, 2, type_.lanes)
                                  : informative_condition(draft_, type_);
    default: return any_integer();
    }
  }

  Node fill_binary(Op op, ir::Nodes operands) {
    const bool ordered = !ir::info(op).commutative;
    if (ordered ? slips() : choices_.percent(20)) {
      std::swap(operands[0], operands[1]);
    }
    return operands[0].type().is_bool() ? spelled(draft_, op, std::move(operands))
                                        : combine(draft_, op, operands[0], operands[1]);
  }

  Node fill_other(const Node& shape, Op op, ir::Nodes operands) {
    if (op == Op::Cast) {
      return ir::cast(shape.type().is_bool() ? shape.type().with_lanes(type_.lanes) : type_,
                      operands[0]);
    }
    if (op == Op::Clz) {
      // TVM lowers it for 32 and 64 bits only.
      return type_.bits < 32 || type_.is_vector()
                 ? operands[0]
                 : convert(draft_, ir::unary(op, operands[0]), type_.element());
    }
    return op == Op::Likely && type_.is_vector() ? operands[0]
                                                 : spelled(draft_, op, std::move(operands));
  }

  Node fill_lazy_branch(const Node& shape) {
    const ir::Branch branch = ir::Branch::of(shape);
    // Operands are made outside the arms, because another part of the shape may use them too.
    ir::walk(shape, [&](const Node& part) {
      if (part.is(Op::Var) && !number(part)) {
        operand(part.name().text()[0]);
      }
    });
    const Node condition = fill(branch.condition);
    const bool lazy = !type_.is_vector();
    const auto fill_arm = [&](const Node& arm, bool outcome) {
      const NestedScope inner(draft_.scope);
      if (lazy) {
        assume(draft_.scope, condition, outcome);
      }
      return fill(arm);
    };
    return {lazy ? Op::IfThenElse : Op::Select,
            {condition, fill_arm(branch.when_true, true), fill_arm(branch.when_false, false)}};
  }

  const Focus& focus_;
  Draft& draft_;
  Choices& choices_;
  Type type_;
  int depth_;
  int slip_chance_; ///< For each node, in percent.
  std::array<Node, 26> operands_;
  std::array<std::optional<int64_t>, 26> constants_;
};

} // namespace

Node shaped_expression(const Focus& focus, Type type, int depth) {
  Choices& choices = focus.draft.choices;
  const ir::Nodes& shapes = shapes_of(choices.pick(focus.families));
  Node shape = choices.pick(shapes);
  // TVM's code generator fails on nearly every comparison of bools, and a failure costs a batch.
  if (focus.draft.profile.semantics == reference::Semantics::Tvm && ir::is_comparison(shape.op()) &&
      shape[0].type().is_bool() && !choices.percent(10)) {
    shape = choices.pick(shapes);
  }
  const int slip_chance = choices.percent(45) ? 120 / static_cast<int>(shape.size() + 1) : 0;
  return Filling(focus, type, depth, slip_chance).fill(shape);
}

Node shaped_integer(const Focus& focus, Type type, int depth) {
  Draft& draft = focus.draft;
  const Node value = shaped_expression(focus, type, depth);
  if (!value.type().is_bool()) {
    return maybe_repeat(draft, value);
  }
  return draft.choices.percent(50) ? select(value, ir::constant(type, 1), ir::constant(type, 2))
                                   : cast(type, value);
}

Node integer_leaf(Draft& draft, Type type) {
  Choices& choices = draft.choices;
  if (type.is_vector()) {
    switch (choices.weighted({5, 4, 1})) {
    case 0: return random_ramp(draft, type, choices.pick({0, 0, 1}));
    case 1: return broadcast(integer_leaf(draft, type.element()), type.lanes);
    default: return random_value(draft, type, choices.pick({0, 1}));
    }
  }
  if (draft.features.has(Feature::LiteralOperands) && choices.percent(50)) {
    return operand_literal(draft, type);
  }
  const bool any_type = choices.percent(30);
  const Node term = random_term(draft, [&](const Term& known) {
    const Type own = known.expression.type();
    return own == type || (any_type && own.is_integer() && !own.is_vector());
  });
  return term ? convert(draft, term, type) : random_value(draft, type, 0);
}

Node informative_condition(Draft& draft, Type type) {
  Choices& choices = draft.choices;
  Node subject = choices.percent(25) ? random_index(draft, type, choices.pick({1, 2}))
                                     : integer_leaf(draft, type);
  Op op = choices.pick(kComparisons);
  switch (choices.weighted({5, 4, 2})) {
  case 0: break;
  case 1: {
    Node other = integer_leaf(draft, type);
    other = other == subject ? integer_leaf(draft, type) : other;
    if (choices.percent(40)) {
      other = with_constant(draft, Op::Add, other, choices.between(-3, 3));
    }
    return spelled(draft, op, {subject, other});
  }
  default: {
    const Op remainder = choices.percent(25) ? Op::Mod : Op::FloorMod;
    subject = with_constant(draft, remainder, subject, random_factor(draft));
    op = choices.percent(20) ? Op::Ne : Op::Eq;
  }
  }
  return spelled(draft, op, {subject, literal_near(draft, subject)});
}

} // namespace tirade::fuzz::expr_case
