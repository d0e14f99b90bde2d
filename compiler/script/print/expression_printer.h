#pragma once

#include "compiler/ir/node.h"
#include "compiler/script/dialect.h"
#include "compiler/script/python/parser.h"

namespace tirade::script {

/// Appends expressions and data to `text`, each so that reading it gives the node back.
class ExpressionPrinter {
public:
  explicit ExpressionPrinter(Dialect dialect) : dialect_(dialect), words_(spelling(dialect)) {}

  /// In parentheses if it binds less tightly than `context`.
  void expression(const ir::Node& node, Precedence context = Precedence::Lowest);
  /// Never as a bare Python number, which Python would compute with.
  void symbolic(const ir::Node& node, Precedence context = Precedence::Lowest);
  void data(const ir::Node& node);
  void dictionary(const ir::Nodes& attrs);
  /// With commas between.
  void expressions(const ir::Nodes& nodes);
  void tuple(const ir::Nodes& nodes);
  /// `A[i, j]`; a `Range` among the indices is a slice.
  void subscript(const ir::Node& buffer, const ir::Nodes& indices);
  void name(ir::Name name);

  template <class... Parts> void write(const Parts&... parts) { ((text += parts), ...); }

  std::string text;

protected:
  Dialect dialect_;
  const Spelling& words_;

private:
  void integer(const ir::Node& node);
  void real(const ir::Node& node);
  void operation(const ir::Node& node, Precedence context);
  void call(std::string_view function, const ir::Nodes& arguments);
  void intrinsic_call(ir::Type type, std::string_view name, const ir::Nodes& arguments);
  void opaque(const ir::Node& node);

  /// In a lambda of a schedule step, which is plain Python: `and`, `or` and `not` do not build IR.
  bool in_lambda_ = false;
};

/// Whether `T` has a constructor of that name, such as `T.int32`, in the dialect.
bool has_constructor(ir::Type type, Dialect dialect);

} // namespace tirade::script
