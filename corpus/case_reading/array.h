#pragma once

#include "compiler/ir/tensor.h"
#include "compiler/script/python/interpreter.h"

// NumPy's arrays and TVM's tensors, as far as scripts use them to make inputs and expectations.
namespace tirade::corpus {

using Shape = std::vector<int64_t>;

/// An argument of one of a script's runs.
struct RunArgument {
  size_t build, run, parameter;
};

/// The memory behind an array and its views.
struct Storage : script::Object {
  explicit Storage(ir::Tensor values) : tensor(std::move(values)) {}
  std::string describe() const override { return "memory"; }

  ir::Tensor tensor;
  /// Why the values are no longer known, if they are not.
  std::optional<ir::Unsupported> doubt;
  /// The last run that had the whole of it as an argument. If that wrote to it, `tensor` still
  /// holds the values from before.
  std::optional<RunArgument> last_run;
  bool is_stale = false;
};

class Array : public script::Object {
public:
  /// All of the storage, in row-major order.
  explicit Array(Storage& memory);
  std::string describe() const override { return "an array"; }
  script::Value attribute(const script::Site& site, ir::Name name) override;
  script::Value method(const script::Call& call) override;
  script::Value item(const script::Site& site, const script::Value& index) override;
  void set_item(const script::Site& site, const script::Value& index,
                const script::Value& value) override;
  script::Values items(const script::Site& site) override;
  script::Value operate(const script::Site& site, std::string_view symbol,
                        const script::Value& left, const script::Value* right) override;
  bool truth(const script::Site& site) override;
  void escape(const script::Site& site, const script::Unknown& cause) override;

  ir::Type type() const { return storage->tensor.type(); }
  bool is_whole() const;
  /// Where each element is in the storage, in row-major order, when broadcast to `wanted`.
  std::vector<size_t> positions(const script::Site& site, const Shape& wanted) const;
  /// A dense copy, broadcast and converted; it declines if the values are not known.
  ir::Tensor values(const script::Site& site, const Shape& wanted, ir::Type as) const;
  ir::Tensor values(const script::Site& site) const { return values(site, shape, type()); }
  /// A copy that, if whole, remembers the run that the values come from.
  Array* copy(const script::Site& site, ir::Type as) const;

  Storage* storage;
  Shape shape, strides;
  int64_t offset = 0;

private:
  Array* view(const script::Site& site, const script::Value& index) const;
  script::Value reshaped(const script::Call& call) const;
  script::Value transposed(const script::Call& call) const;
  script::Value reinterpreted(const script::Call& call) const;
};

/// Gives the number of elements. Arrays have a budget, past which they are declined.
size_t charge_elements(const script::Site& site, const Shape& shape);
/// Zeros.
ir::Tensor new_tensor(const script::Site& site, ir::Type type, const Shape& shape);
Array* make_array(const script::Site& site, ir::Tensor values);
/// An array itself, or one from a number or nested lists, of NumPy's type for them by default.
Array& to_array(const script::Site& site, const script::Value& value,
                std::optional<ir::Type> type = {});

Shape to_shape(const script::Site& site, const script::Value& value);
/// From `"int32"`, `np.int32` or `float`.
ir::Type to_dtype(const script::Site& site, const script::Value& value);
ir::Type dtype_argument(const script::Call& call, size_t position, ir::Type fallback);

/// An element as a Python number, and back, converting as `astype` does.
script::Value element(const ir::Tensor& tensor, size_t index);
void set_element(ir::Tensor& tensor, size_t index, const script::Value& number);

/// An operator, or `maximum` or `minimum`, element by element.
Array* elementwise(const script::Site& site, std::string_view symbol, const script::Value& left,
                   const script::Value& right);

void add_numpy_calls(script::Library& library);
void add_random_calls(script::Library& library);

} // namespace tirade::corpus
