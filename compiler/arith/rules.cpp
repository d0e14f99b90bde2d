#include "compiler/arith/patterns.h"

#include <algorithm>
#include <iterator>

// Scalar sums, and flooring divisions by constants, have a canonical form and need no rules. These
// cover the other operators, and arithmetic that wraps or has lanes.
//
// The tables are built once, and optimizing them would take longer than all their runs together.
namespace tirade::arith {
namespace patterns {
namespace {

// clang-format off
[[clang::optnone]] RuleTable arithmetic_rules() {
  const auto [x, y, z, c, d, p, q, r] = Placeholders();
  return {
    rule("add-zero", x + 0, x),
    rule("sub-zero", x - 0, x).on(ir::kNumbers),
    rule("mul-one", x * 1, x).on(ir::kNumbers),
    rule("add-then-sub", (x + y) - y, x),
    rule("sub-then-add", (x - y) + y, x),
    rule("sub-of-difference", x - (x - y), y),
    rule("add-constants", (x + c) + d, x + (c + d)),
    rule("mul-constants", (x * c) * d, x * (c * d)),
    rule("mul-constant-outward", (x * c) * y, (x * y) * c).when(c > 0 && varies(y)),
    rule("abs-of-nonnegative", absolute(x), x).when(x >= 0),
    rule("abs-of-nonpositive", absolute(x), negated(x)).when(x <= 0),
  };
}

[[clang::optnone]] RuleTable division_rules() {
  const auto [x, y, z, c, d, p, q, r] = Placeholders();
  return {
    rule("floordiv-one", floordiv(x, 1), x),
    rule("floordiv-minus-one", floordiv(x, -1), negated(x)),
    rule("floordiv-self", floordiv(x, x), literal(1)),
    rule("floormod-self", floormod(x, x), literal(0)),
    rule("floordiv-of-multiple", floordiv(x * y, y), x).when(exact(x * y)),
    rule("floormod-of-multiple", floormod(x * y, y), literal(0)).when(exact(x * y)),
    rule("floormod-twice", floormod(floormod(x, y), y), floormod(x, y)),
    rule("floormod-small-negative", floormod(x, c), x).when(c < x && x <= 0),
    rule("floordiv-recombine", floordiv(x, y) * y + floormod(x, y), x),
    rule("floordiv-leftover", x - floordiv(x, y) * y, floormod(x, y)),

    rule("div-one", truncdiv(x, 1), x).on(ir::kNumbers),
    rule("truncdiv-nonnegative", truncdiv(x, y), floordiv(x, y)).when(x >= 0 && y >= 0),
    rule("truncmod-nonnegative", truncmod(x, y), floormod(x, y)).when(x >= 0 && y >= 0),
    rule("truncdiv-exact", truncdiv(x, c), floordiv(x, c)).when(divides(c, x)),
    rule("truncdiv-of-multiple", truncdiv(x * y, y), x).when(exact(x * y)),
    rule("truncmod-of-multiple", truncmod(x * y, y), literal(0)).when(exact(x * y)),
    rule("truncdiv-twice", truncdiv(truncdiv(x, c), d), truncdiv(x, c * d)).when(c > 0 && d > 0),
    rule("truncmod-negative-divisor", truncmod(x, c), truncmod(x, negated(c))).when(c < 0),
    rule("truncmod-twice", truncmod(truncmod(x, c), d), truncmod(x, d)).when(d > 0 && divides(d, c)),
    rule("truncmod-small", truncmod(x, c), x).when(negated(c) < x && x < c),
    rule("truncmod-drop-multiple", truncmod(x * c + y, d), truncmod(y, d))
        .when(d > 0 && divides(d, c) && x * c <= 0 && y <= 0 && exact(x * c + y)),
    rule("truncdiv-recombine", truncdiv(x, y) * y + truncmod(x, y), x),
    rule("truncdiv-leftover", x - truncdiv(x, y) * y, truncmod(x, y)),
  };
}

[[clang::optnone]] RuleTable extremum_rules() {
  const auto [x, y, z, c, d, p, q, r] = Placeholders();
  const Node sums = exact(x + y) && exact(x + z);
  const Node from = exact(x - y) && exact(x - z);
  const Node less = exact(y - x) && exact(z - x);
  const Node products = exact(x * c) && exact(y * c);
  return {
    rule("min-ordered", minimum(x, y), x).when(x <= y),
    rule("max-ordered", maximum(x, y), y).when(x <= y),
    rule("min-of-min", minimum(minimum(x, y), z), minimum(x, z)).when(z <= y),
    rule("max-of-max", maximum(maximum(x, y), z), maximum(x, z)).when(z >= y),
    rule("min-of-maxes", minimum(maximum(x, y), maximum(x, z)), maximum(minimum(y, z), x)),
    rule("max-of-mins", maximum(minimum(x, y), minimum(x, z)), minimum(maximum(y, z), x)),
    rule("min-of-sums", minimum(x + y, x + z), minimum(y, z) + x).when(sums),
    rule("max-of-sums", maximum(x + y, x + z), maximum(y, z) + x).when(sums),
    rule("min-of-subtrahends", minimum(x - y, x - z), x - maximum(y, z)).when(from),
    rule("max-of-subtrahends", maximum(x - y, x - z), x - minimum(y, z)).when(from),
    rule("min-of-minuends", minimum(y - x, z - x), minimum(y, z) - x).when(less),
    rule("max-of-minuends", maximum(y - x, z - x), maximum(y, z) - x).when(less),
    rule("min-of-products", minimum(x * c, y * c), minimum(x, y) * c).when(c > 0 && products),
    rule("max-of-products", maximum(x * c, y * c), maximum(x, y) * c).when(c > 0 && products),
    rule("min-of-negations", minimum(x * c, y * c), maximum(x, y) * c).when(c < 0 && products),
    rule("max-of-negations", maximum(x * c, y * c), minimum(x, y) * c).when(c < 0 && products),
    rule("min-of-quotients", minimum(floordiv(x, c), floordiv(y, c)), floordiv(minimum(x, y), c))
        .when(c > 0),
    rule("max-of-quotients", maximum(floordiv(x, c), floordiv(y, c)), floordiv(maximum(x, y), c))
        .when(c > 0),
    rule("min-plus-max", minimum(x, y) + maximum(x, y), x + y),
    rule("min-of-tail", minimum(x, y - z) + z, minimum(x + z, y))
        .when(exact(y - z) && in_range(x + z)),
  };
}

[[clang::optnone]] RuleTable comparison_rules() {
  const auto [x, y, z, c, d, p, q, r] = Placeholders();
  return {
    rule("gt-as-lt", x > y, y < x).on(ir::kNumbers),
    rule("ge-as-le", x >= y, y <= x).on(ir::kNumbers),
    rule("not-lt", !(x < y), y <= x).on(ir::kBits),
    rule("not-le", !(x <= y), y < x).on(ir::kBits),
    rule("not-eq", !eq(x, y), ne(x, y)).on(ir::kBits),
    rule("not-ne", !ne(x, y), eq(x, y)).on(ir::kBits),
    rule("eq-of-sums", eq(x + y, x + z), eq(y, z)),
    rule("eq-of-difference", eq(x - y, 0), eq(x, y)),
    rule("floordiv-below", floordiv(x, c) < d, x < c * d).when(c > 0),
    rule("floordiv-at-least", d <= floordiv(x, c), c * d <= x).when(c > 0),
    rule("truncdiv-below-positive", truncdiv(x, c) < d, x < c * d).when(c > 0 && d > 0),
    rule("truncdiv-below-nonpositive", truncdiv(x, c) < d, x <= c * (d - 1)).when(c > 0 && d <= 0),
    rule("truncdiv-at-least-positive", d <= truncdiv(x, c), c * d <= x).when(c > 0 && d > 0),
    rule("truncdiv-at-least-nonpositive", d <= truncdiv(x, c), c * (d - 1) < x).when(c > 0 && d <= 0),
    rule("min-below", minimum(x, y) < z, x < z).when(y >= z),
    rule("max-below", maximum(x, y) < z, x < z).when(y < z),
    rule("below-min", z < minimum(x, y), z < x).when(z < y),
    rule("min-at-least", z <= minimum(x, y), z <= x).when(z <= y),
    rule("max-at-least", z <= maximum(x, y), z <= x).when(y < z),
  };
}

[[clang::optnone]] RuleTable logic_rules() {
  const auto [x, y, z, c, d, p, q, r] = Placeholders();
  const Node yes = ir::boolean(true);
  const Node no = ir::boolean(false);
  return {
    rule("not-not", !!p, p),
    rule("and-true", p && yes, p),
    rule("or-false", p || no, p),
    rule("eq-true", eq(p, yes), p),
    rule("eq-false", eq(p, no), !p),
    rule("ne-true", ne(p, yes), !p),
    rule("ne-false", ne(p, no), p),
    rule("and-of-nots", !p && !q, !(p || q)),
    rule("or-of-nots", !p || !q, !(p && q)),
    rule("or-of-ands", (p && q) || (p && r), p && (q || r)),
    rule("and-of-ors", (p || q) && (p || r), p || (q && r)),
    rule("lt-or-eq", x < y || eq(x, y), x <= y),
    rule("lt-or-gt", x < y || y < x, ne(x, y)),
    rule("le-and-ge", x <= y && y <= x, eq(x, y)),
    rule("le-and-ne", x <= y && ne(x, y), x < y),

    rule("select-same", select(p, x, x), x).on(ir::kNumbers),
    rule("if-same", if_then_else(p, x, x), x).on(ir::kNumbers),
    rule("select-not", select(!p, x, y), select(p, y, x)).on(ir::kNumbers),
    rule("select-condition", select(p, yes, no), p),
    rule("select-negation", select(p, no, yes), !p),
    rule("select-again-true", select(p, select(p, x, y), z), select(p, x, z)).on(ir::kNumbers),
    rule("select-again-false", select(p, x, select(p, y, z)), select(p, x, z)).on(ir::kNumbers),
    rule("select-lt-min", select(x < y, x, y), minimum(x, y)),
    rule("select-lt-max", select(x < y, y, x), maximum(x, y)),
    rule("select-le-min", select(x <= y, x, y), minimum(x, y)),
    rule("select-le-max", select(x <= y, y, x), maximum(x, y)),
    rule("select-equal", select(eq(x, y), x, y), y),
  };
}

[[clang::optnone]] RuleTable bit_rules() {
  const auto [x, y, z, c, d, p, q, r] = Placeholders();
  return {
    // NOLINTBEGIN(misc-redundant-expression): these are patterns.
    rule("bitand-self", x & x, x).on(ir::kBits),
    rule("bitor-self", x | x, x).on(ir::kBits),
    rule("bitxor-self", x ^ x, literal(0)).on(ir::kBits),
    // NOLINTEND(misc-redundant-expression)
    rule("bitor-zero", x | 0, x).on(ir::kBits),
    rule("bitxor-zero", x ^ 0, x).on(ir::kBits),
    rule("bitand-ones", x & -1, x),
    rule("bitand-wide-mask", x & c, x).when(eq(c & (c + 1), 0) && x >= 0 && x <= c),
    rule("bitxor-twice", (x ^ y) ^ y, x).on(ir::kBits),
    rule("bitnot-twice", ~~x, x).on(ir::kBits),
    rule("shl-zero", x << 0, x),
    rule("shr-zero", x >> 0, x),
  };
}
// clang-format on

} // namespace
} // namespace patterns

const RuleTable& standard_rules() {
  static const RuleTable table = [] {
    using namespace patterns;
    RuleTable all;
    for (const auto group : {arithmetic_rules, division_rules, extremum_rules, comparison_rules,
                             logic_rules, bit_rules}) {
      std::ranges::move(group(), std::back_inserter(all));
    }
    return all;
  }();
  return table;
}

} // namespace tirade::arith
