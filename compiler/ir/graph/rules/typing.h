#pragma once

#include "compiler/ir/graph/extent.h"
#include "compiler/ir/graph/types.h"

// What the operators' rows and type rules are written with. A rule throws a `Problem` at an
// ill-typed use, and `Untyped` where it cannot tell the type.
namespace tirade::ir::graph {

struct Untyped {};

struct Shaped {
  Type dtype;
  Extents shape;
  size_t rank() const { return shape.size(); }
  Node node() const;
};

/// One use of an operator. Its operands suit their parameters.
class Typing : public Apply {
public:
  Typing(const Apply& call, const Nodes& types) : Apply(call), types_(types) {}

  const Node& type_at(size_t position) const { return types_[position]; }
  Shaped tensor(size_t position) const;
  /// With this rank.
  Shaped tensor(size_t position, size_t rank) const;
  /// With the first tensor's dtype.
  Shaped like_first(size_t position) const;
  Shaped indices(size_t position) const;
  /// At least one.
  std::vector<Shaped> tensors(size_t position) const;
  Extents shape(size_t position) const;

  size_t axis(std::string_view parameter, size_t rank) const;
  /// All of them for `None`. None may be named twice.
  std::vector<size_t> axes(std::string_view parameter, size_t rank) const;
  int64_t positive(std::string_view parameter) const;

private:
  const Nodes& types_;
};

constexpr auto kReals = static_cast<Domain>(kIntegers | kFloats);

void require(bool holds, const char* kind, const char* detail);
void require_dtype(Type given, Type wanted);
void require_rank(size_t given, size_t least, size_t most = SIZE_MAX);
/// The better known of two extents that must be equal.
Extent same_extent(const Extent& a, const Extent& b);
Extents same_shape(const Extents& a, const Extents& b);
Extents broadcast_shapes(const Extents& a, const Extents& b);
void require_broadcast_to(const Extents& from, const Extents& to);
void require_multiple(const Extent& extent, int64_t factor);
size_t normal_axis(int64_t axis, size_t rank);
Extents part(const Extents& shape, size_t begin, size_t end = SIZE_MAX);
Extents operator+(Extents head, const Extents& tail);

/// The type rule that gives the first operand's type.
Node unchanged_type(const Typing& use);

using Rule = Node (*)(const Typing&);

/// An operator as it is written down. The signature lists the parameters as `name:kind=default`.
/// A tensor has no kind; a choice of texts is `a|b`; a list is `[1 2]`; and `!` at the end is
/// `must_state`.
struct Row {
  std::string name;
  std::string signature;
  Rule rule;
  Domain domain = kNumbers;
  int since = 19;
};

using Rows = std::vector<Row>;

// In these the rule gives the type.
Rows elementwise_rows();
Rows creation_rows();
Rows layout_rows();
Rows indexing_rows();
Rows reduction_rows();
Rows contraction_rows();
Rows window_rows();
Rows normalization_rows();
// In these it gives the expansion.
Rows abbreviation_rows();

} // namespace tirade::ir::graph
