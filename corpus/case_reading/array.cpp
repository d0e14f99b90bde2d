#include "corpus/case_reading/array.h"

#include "compiler/script/tir/expressions.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tirade::corpus {

using script::among;
using script::as;
using script::Call;
using script::Integer;
using script::Site;
using script::Value;
using script::Values;

namespace {

constexpr size_t kMaxRank = 32;

/// Elements made or visited so far. The limit keeps reading within seconds and a gigabyte.
struct ArrayBudget {
  double left = 0x1p27;
};

Shape row_major_strides(const Shape& shape) {
  const bool is_empty = std::ranges::count(shape, 0) != 0;
  Shape strides(shape.size(), is_empty ? 0 : 1);
  for (size_t axis = shape.size(); axis-- > 1;) {
    strides[axis - 1] = strides[axis] * shape[axis];
  }
  return strides;
}

/// Collects the numbers of nested lists, which must be as long as their neighbours.
void flatten_lists(const Site& site, const Value& value, size_t axis, Shape& shape,
                   Values& numbers) {
  const bool is_number = script::as_real(value).has_value();
  const Values items =
      is_number ? Values() : site.object<script::Object>(value, "a number").items(site);
  if (!is_number && axis == shape.size() && numbers.empty() && axis < kMaxRank) {
    shape.push_back(std::ssize(items));
  }
  if (is_number ? axis != shape.size() : axis >= shape.size() || shape[axis] != std::ssize(items)) {
    site.fail("an array whose rows differ in length");
  }
  if (is_number) {
    numbers.push_back(value);
  }
  for (const Value& item : items) {
    flatten_lists(site, item, axis + 1, shape, numbers);
  }
}

ir::Type type_of_numbers(const Values& numbers) {
  ir::Type type = numbers.empty() ? ir::kFloat64 : ir::kBool;
  for (const Value& number : numbers) {
    const Integer* integer = std::get_if<Integer>(&number);
    if (std::holds_alternative<double>(number)) {
      return ir::kFloat64;
    }
    type = integer && *integer > INT64_MAX ? ir::kUInt64
           : integer && type.is_bool()     ? ir::kInt64
                                           : type;
  }
  return type;
}

} // namespace

size_t charge_elements(const Site& site, const Shape& shape) {
  double count = 1;
  for (const int64_t extent : shape) {
    count *= static_cast<double>(extent);
  }
  if (shape.size() > kMaxRank || std::ranges::any_of(shape, [](int64_t extent) {
        return extent < 0 || extent > ir::Tensor::kMaxBytes;
      })) {
    site.fail("an array of this shape");
  }
  double& left = site.interpreter.state<ArrayBudget>().left;
  if (!(count <= left)) {
    site.decline("arrays of more than 2^27 elements in all");
  }
  left -= count;
  return static_cast<size_t>(count);
}

ir::Tensor new_tensor(const Site& site, ir::Type type, const Shape& shape) {
  charge_elements(site, shape);
  return {type, shape};
}

Array* make_array(const Site& site, ir::Tensor values) {
  return site.make<Array>(*site.make<Storage>(std::move(values)));
}

Array& to_array(const Site& site, const Value& value, std::optional<ir::Type> type) {
  if (Array* array = as<Array>(value)) {
    return type && *type != array->type() ? *array->copy(site, *type) : *array;
  }
  Shape shape;
  Values numbers;
  flatten_lists(site, value, 0, shape, numbers);
  const auto* rows = as<script::Sequence>(value);
  if (const Array* row = rows && !rows->values.empty() ? as<Array>(rows->values[0]) : nullptr) {
    type = type.value_or(row->type());
  }
  ir::Tensor tensor = new_tensor(site, type.value_or(type_of_numbers(numbers)), shape);
  for (size_t index = 0; index < numbers.size(); ++index) {
    set_element(tensor, index, numbers[index]);
  }
  return *make_array(site, std::move(tensor));
}

Shape to_shape(const Site& site, const Value& value) {
  Shape shape;
  for (const Value& extent : site.one_or_many(value)) {
    shape.push_back(site.integer(extent));
  }
  return shape;
}

ir::Type to_dtype(const Site& site, const Value& value) {
  const std::string_view name = script::text_of(value);
  const ir::Type type = among(name, "int np.int_ np.intp") ? ir::kInt64
                        : among(name, "float np.double")   ? ir::kFloat64
                                                           : script::to_type(site, value);
  if (!type.is_number() || type.is_vector()) {
    site.decline("an array of " + to_string(type));
  }
  return type;
}

ir::Type dtype_argument(const Call& call, size_t position, ir::Type fallback) {
  const Value* dtype = call.find(position, "dtype");
  return dtype ? to_dtype(call, *dtype) : fallback;
}

Value element(const ir::Tensor& tensor, size_t index) {
  if (tensor.type().is_float()) {
    return tensor.real(index);
  }
  const int64_t bits = tensor.integer(index);
  return tensor.type().is_bool()     ? Value(bits != 0)
         : tensor.type().is_signed() ? Integer{bits}
                                     : Integer{static_cast<uint64_t>(bits)};
}

void set_element(ir::Tensor& tensor, size_t index, const Value& number) {
  const double real = *script::as_real(number);
  if (tensor.type().is_float()) {
    tensor.set_real(index, real);
  } else if (tensor.type().is_bool()) {
    tensor.set_integer(index, real != 0 ? 1 : 0);
  } else {
    const Integer whole = std::abs(real) < 0x1p64 ? static_cast<Integer>(real) : INT64_MIN;
    tensor.set_integer(index, static_cast<int64_t>(script::as_integer(number).value_or(whole)));
  }
}

Array::Array(Storage& memory)
    : storage(&memory), shape(memory.tensor.shape()), strides(row_major_strides(shape)) {}

bool Array::is_whole() const {
  return offset == 0 && strides == row_major_strides(shape) &&
         std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies()) ==
             storage->tensor.size();
}

std::vector<size_t> Array::positions(const Site& site, const Shape& wanted) const {
  Shape steps(wanted.size(), 0);
  for (size_t back = 1; back <= shape.size(); ++back) {
    const int64_t extent = shape[shape.size() - back];
    if (extent != 1 && (back > wanted.size() || extent != wanted[wanted.size() - back])) {
      site.fail("arrays whose shapes do not match");
    }
    if (extent != 1) {
      steps[wanted.size() - back] = strides[shape.size() - back];
    }
  }
  std::vector<size_t> result(charge_elements(site, wanted));
  Shape index(wanted.size(), 0);
  int64_t position = offset;
  for (size_t& entry : result) {
    entry = position;
    for (size_t axis = wanted.size(); axis-- > 0;) {
      position += steps[axis];
      if (++index[axis] < wanted[axis]) {
        break;
      }
      position -= steps[axis] * wanted[axis];
      index[axis] = 0;
    }
  }
  return result;
}

ir::Tensor Array::values(const Site& site, const Shape& wanted, ir::Type as) const {
  if (storage->doubt) {
    throw ir::Unsupported(*storage->doubt);
  }
  if (storage->is_stale) {
    site.decline("values that an earlier run computed");
  }
  const ir::Tensor& source = storage->tensor;
  if (as == type() && wanted == source.shape() && wanted == shape && is_whole()) {
    charge_elements(site, {std::ssize(source.bytes()) / 8});
    return source;
  }
  const std::vector<size_t> from = positions(site, wanted);
  ir::Tensor result(as, wanted);
  for (size_t index = 0; index < from.size(); ++index) {
    as == type() ? result.set_integer(index, source.integer(from[index]))
                 : set_element(result, index, element(source, from[index]));
  }
  return result;
}

Array* Array::copy(const Site& site, ir::Type as) const {
  const bool keeps_values = as == type() || (as.is_float() && as.bits > type().bits);
  const bool is_result = storage->is_stale && is_whole() && keeps_values;
  const script::Setting fresh(storage->is_stale, storage->is_stale && !is_result);
  Array* result = make_array(site, values(site, shape, as));
  result->storage->is_stale = is_result;
  result->storage->last_run = is_whole() && keeps_values ? storage->last_run : std::nullopt;
  return result;
}

Array* Array::view(const Site& site, const Value& index) const {
  const auto* tuple = as<script::Sequence>(index);
  Array* result = site.make<Array>(*this);
  result->shape = result->strides = {};
  size_t axis = 0;
  for (const Value& part : tuple && tuple->is_tuple ? tuple->values : Values{index}) {
    if (script::is_none(part)) {
      result->shape.push_back(1);
      result->strides.push_back(0);
      continue;
    }
    if (axis == shape.size()) {
      site.fail("more indices than the array has dimensions");
    }
    if (const auto* slice = as<script::Slice>(part)) {
      const auto [first, step, count] = slice->within(site, shape[axis]);
      result->offset += count > 0 ? first * strides[axis] : 0;
      result->shape.push_back(count);
      result->strides.push_back(count > 1 ? step * strides[axis] : 0);
    } else {
      result->offset += script::position_within(site, part, shape[axis]) * strides[axis];
    }
    ++axis;
  }
  result->shape.insert(result->shape.end(), shape.begin() + axis, shape.end());
  result->strides.insert(result->strides.end(), strides.begin() + axis, strides.end());
  return result;
}

Value Array::item(const Site& site, const Value& index) {
  Array* part = view(site, index);
  return part->shape.empty() ? element(part->values(site), 0) : part;
}

void Array::set_item(const Site& site, const Value& index, const Value& value) {
  const Array* mask = as<Array>(index);
  if (mask && (!mask->type().is_bool() || mask->shape != shape || !script::as_real(value))) {
    site.decline("this kind of array indexing");
  }
  const Array* part = mask ? this : view(site, index);
  const ir::Tensor source = to_array(site, value, type()).values(site, part->shape, type());
  const ir::Tensor chosen = mask ? mask->values(site) : ir::Tensor();
  const std::vector<size_t> targets = part->positions(site, part->shape);
  for (size_t position = 0; position < targets.size(); ++position) {
    if (!mask || chosen.integer(position) != 0) {
      storage->tensor.set_integer(targets[position], source.integer(position));
    }
  }
  storage->last_run.reset();
  if (!mask && targets.size() == storage->tensor.size()) {
    storage->doubt.reset();
    storage->is_stale = false;
  }
}

Values Array::items(const Site& site) {
  if (shape.empty()) {
    site.fail("iteration over an array of rank 0");
  }
  site.interpreter.spend(shape.front(), site.span);
  Values rows;
  for (int64_t row = 0; row < shape.front(); ++row) {
    rows.push_back(item(site, Integer{row}));
  }
  return rows;
}

bool Array::truth(const Site& site) { return values(site, {}, ir::kBool).integer(0) != 0; }

void Array::escape(const Site&, const script::Unknown& cause) { storage->doubt = cause.error(); }

Value Array::operate(const Site& site, std::string_view symbol, const Value& left,
                     const Value* right) {
  if (right) {
    return elementwise(site, symbol, left, *right);
  }
  return symbol == "~" ? elementwise(site, "^", left, type().is_bool() ? Value(true) : Integer{-1})
                       : elementwise(site, "*", left, Integer{symbol == "-" ? -1 : 1});
}

Value Array::attribute(const Site& site, ir::Name name) {
  const std::string_view text = name.text();
  if (among(text, "shape size ndim dtype") && storage->doubt) {
    throw ir::Unsupported(*storage->doubt);
  }
  Values extents;
  for (const int64_t extent : shape) {
    extents.emplace_back(Integer{extent});
  }
  if (text == "shape" || text == "size") {
    return text == "shape"
               ? site.tuple(extents)
               : site.interpreter.call(script::Path{"math.prod"}, {site.tuple(extents)}, site.span);
  }
  return text == "ndim"    ? Value(Integer(shape.size()))
         : text == "dtype" ? ir::Name(to_string(type()))
         : text == "T"     ? transposed({site})
                           : Object::attribute(site, name);
}

Value Array::reshaped(const Call& call) const {
  call.allow_keywords("");
  const Value given = call.positional.size() == 1 ? call.get(0) : call.tuple(call.positional);
  Shape wanted = call.callee.text() == "reshape" ? to_shape(call, given) : Shape{-1};
  Array* result =
      is_whole() && call.callee.text() != "flatten" ? call.make<Array>(*this) : copy(call, type());
  const auto size = static_cast<double>(result->storage->tensor.size());
  double product = 1;
  for (const int64_t extent : wanted) {
    product *= extent == -1 ? 1 : extent < 0 || extent > ir::Tensor::kMaxBytes ? NAN : extent;
  }
  if (const auto open = std::ranges::find(wanted, -1); open != wanted.end() && product > 0) {
    *open = static_cast<int64_t>(size / product);
    product *= static_cast<double>(*open);
  }
  if (product != size || std::ranges::count(wanted, -1) != 0 || wanted.size() > kMaxRank) {
    call.fail("a shape of another size");
  }
  result->shape = wanted;
  result->strides = row_major_strides(wanted);
  return result;
}

Value Array::transposed(const Call& call) const {
  Shape all(shape.size());
  std::iota(all.begin(), all.end(), 0);
  const Shape order =
      call.positional.empty()
          ? Shape(all.rbegin(), all.rend())
          : to_shape(call, call.positional.size() == 1 ? call.get(0) : call.tuple(call.positional));
  if (!std::ranges::is_permutation(order, all)) {
    call.fail("these axes");
  }
  Array* result = call.make<Array>(*this);
  for (size_t axis = 0; axis < order.size(); ++axis) {
    result->shape[axis] = shape[order[axis]];
    result->strides[axis] = strides[order[axis]];
  }
  return result;
}

Value Array::reinterpreted(const Call& call) const {
  const ir::Type wanted = dtype_argument(call, 0, type());
  if (wanted == type()) {
    return call.make<Array>(*this);
  }
  if (wanted.bits != type().bits) {
    call.decline("a view of another width");
  }
  ir::Tensor result = new_tensor(call, wanted, shape);
  std::ranges::copy(values(call).bytes(), result.bytes().begin());
  return make_array(call, std::move(result));
}

Value Array::method(const Call& call) {
  const std::string_view name = call.callee.text();
  if (among(name, "astype copy numpy asnumpy")) {
    return copy(call, name == "astype" ? to_dtype(call, call.get(0, "dtype")) : type());
  }
  if (among(name, "reshape ravel flatten")) {
    return reshaped(call);
  }
  if (among(name, "transpose view")) {
    return name == "view" ? reinterpreted(call) : transposed(call);
  }
  if (name == "item" && call.positional.empty()) {
    return element(values(call, {}, type()), 0);
  }
  if (among(name, "copyfrom _create_view") && storage->doubt) {
    // A tensor over unknown memory takes its shape from what is copied into it.
    return name == "copyfrom"
               ? &(*this =
                       *to_array(call, call.get(0)).copy(call, to_array(call, call.get(0)).type()))
               : this;
  }
  if (among(name, "copyfrom fill")) {
    call.interpreter.call(script::Path{"<setitem>"}, {this, call.tuple({}), call.get(0)},
                          call.span);
    return this;
  }
  if (among(name, "sort put partition resize itemset setfield byteswap")) {
    storage->doubt.emplace("the method " + call.callee.string() + " of an array", call.span);
  }
  Call function = call;
  function.positional.insert(function.positional.begin(), this);
  return call.interpreter.call(script::Path{"np." + call.callee.string()}, function);
}

} // namespace tirade::corpus
