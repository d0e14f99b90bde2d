#include "corpus/case_reading/array.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tirade::corpus {

using script::among;
using script::as;
using script::Call;
using script::Integer;
using script::Site;
using script::Value;

namespace {

/// NumPy's type for an operator on two arrays.
ir::Type result_type(ir::Type a, ir::Type b) {
  if (a == b || a.is_bool() || b.is_bool()) {
    return a.is_bool() ? b : a;
  }
  if (a.kind == b.kind) {
    return a.bits < b.bits ? b : a;
  }
  const bool is_float = a.is_float() || b.is_float();
  const auto needed = [&](ir::Type type) {
    const bool is_held = is_float ? type.kind == ir::TypeKind::Float : type.is_signed();
    return type.bits * (is_held ? 1 : 2);
  };
  const int bits = std::max(needed(a), needed(b));
  return bits > 64 ? ir::kFloat64
                   : ir::Type{is_float ? ir::TypeKind::Float : ir::TypeKind::Int,
                              static_cast<uint8_t>(bits)};
}

/// A Python number gives way to an array's type, if that is of its kind or a higher one.
ir::Type result_type(const Site& site, const Value& left, const Value& right) {
  const ir::Type a = to_array(site, left).type();
  const ir::Type b = to_array(site, right).type();
  const auto rank = [](ir::Type type) { return type.is_float() ? 2 : type.is_bool() ? 0 : 1; };
  return script::as_real(left) && rank(a) <= rank(b)    ? b
         : script::as_real(right) && rank(b) <= rank(a) ? a
                                                        : result_type(a, b);
}

Shape broadcast_shape(Shape a, Shape b) {
  if (a.size() < b.size()) {
    std::swap(a, b);
  }
  for (size_t back = 1; back <= b.size(); ++back) {
    int64_t& extent = a[a.size() - back];
    extent = extent == 1 ? b[b.size() - back] : extent;
  }
  return a;
}

Value combine(const Site& site, std::string_view symbol, const Value& a, const Value& b) {
  const double x = *script::as_real(a);
  const double y = *script::as_real(b);
  if (symbol == "maximum" || symbol == "minimum") {
    return std::isnan(x) ||
                   site.truth(script::operate(site, symbol == "maximum" ? ">" : "<", a, &b))
               ? a
               : b;
  }
  return symbol == "/" ? x / y : script::operate(site, symbol, a, &b);
}

Value call_array(const Call& call) {
  call.allow_keywords("object dtype copy order");
  const Value* dtype = call.find(1, "dtype");
  Array& array = to_array(call, call.get(0, "object"),
                          dtype ? std::optional(to_dtype(call, *dtype)) : std::nullopt);
  const bool is_source = &array == as<Array>(call.get(0, "object"));
  return is_source && among(call.last_name(), "array copy") ? array.copy(call, array.type())
                                                            : &array;
}

/// `zeros`, `ones`, `empty` and `full`, and their `_like` forms.
Value call_filled(const Call& call) {
  const std::string_view name = call.last_name();
  const bool is_full = name.starts_with("full");
  const Value fill = is_full ? call.get(1, "fill_value") : name.starts_with("ones") ? 1.0 : 0.0;
  const Array* model = name.ends_with("_like") ? &to_array(call, call.get(0)) : nullptr;
  if (model) {
    call.allow_keywords("fill_value dtype");
  }
  const ir::Type type =
      dtype_argument(call, is_full ? 2 : 1, (model ? *model : to_array(call, fill)).type());
  const Shape shape = model ? model->shape : to_shape(call, call.get(0, "shape"));
  return make_array(call, to_array(call, fill, type).values(call, shape, type));
}

Value call_arange(const Call& call) {
  call.allow_keywords("start stop step dtype");
  const bool has_start = call.find(0, "start") && call.find(1, "stop");
  const Value start = has_start ? call.get(0, "start") : Integer{0};
  const Value& stop = call.get(has_start ? 1 : 0, "stop");
  const Value step = call.find(2, "step") ? call.get(2, "step") : Integer{1};
  const double count =
      std::ceil(call.real(script::operate(call, "-", stop, &start)) / call.real(step));
  if (!(count < 0x1p40)) {
    call.fail("so long a range");
  }
  const ir::Type natural = to_array(call, call.list({start, stop, step})).type();
  ir::Tensor values = new_tensor(call, dtype_argument(call, 3, natural),
                                 {static_cast<int64_t>(std::max(count, 0.0))});
  // NumPy takes the step from the first two elements, as their type holds them.
  const ir::Tensor ends =
      to_array(call, call.list({start, script::operate(call, "+", start, &step)}), values.type())
          .values(call);
  ir::Tensor scratch(values.type(), {1});
  const auto rounded = [&](double value) { return scratch.set_real(0, value), scratch.real(0); };
  for (size_t index = 0; index < values.size(); ++index) {
    if (values.type().is_float()) {
      values.set_real(index, ends.real(0) + rounded(index * rounded(ends.real(1) - ends.real(0))));
    } else {
      const auto first = static_cast<uint64_t>(ends.integer(0));
      values.set_integer(index, static_cast<int64_t>(first + index * (ends.integer(1) - first)));
    }
  }
  return make_array(call, std::move(values));
}

Value call_linspace(const Call& call) {
  call.allow_keywords("start stop num endpoint dtype");
  const double start = call.real(call.get(0, "start"));
  const double stop = call.real(call.get(1, "stop"));
  const int64_t count = call.find(2, "num") ? call.integer(call.get(2, "num")) : 50;
  const bool closed = !call.find(3, "endpoint") || call.truth(call.get(3, "endpoint"));
  ir::Tensor values = new_tensor(call, dtype_argument(call, 5, ir::kFloat64), {count});
  const double step =
      (stop - start) / static_cast<double>(std::max<int64_t>(count - (closed ? 1 : 0), 1));
  for (int64_t index = 0; index < count; ++index) {
    const double value = closed && index > 0 && index + 1 == count ? stop : index * step + start;
    set_element(values, index, values.type().is_integer() ? std::floor(value) : value);
  }
  return make_array(call, std::move(values));
}

Value call_eye(const Call& call) {
  call.allow_keywords("dtype");
  const int64_t rows = call.integer(call.get(0));
  const int64_t columns = call.positional.size() == 1 ? rows : call.integer(call.get(1));
  ir::Tensor values = new_tensor(call, dtype_argument(call, 2, ir::kFloat64), {rows, columns});
  for (int64_t row = 0; row < std::min(rows, columns); ++row) {
    set_element(values, row * columns + row, 1.0);
  }
  return make_array(call, std::move(values));
}

Value call_where(const Call& call) {
  const ir::Type type = result_type(call, call.get(1), call.get(2));
  const auto operand = [&](size_t position) -> Array& {
    return to_array(call, call.get(position));
  };
  const Shape shape =
      broadcast_shape(operand(0).shape, broadcast_shape(operand(1).shape, operand(2).shape));
  const ir::Tensor chosen = operand(0).values(call, shape, ir::kBool);
  const ir::Tensor first = operand(1).values(call, shape, type);
  ir::Tensor result = operand(2).values(call, shape, type);
  for (size_t index = 0; index < result.size(); ++index) {
    result.set_integer(index, (chosen.integer(index) != 0 ? first : result).integer(index));
  }
  return make_array(call, std::move(result));
}

Value call_clip(const Call& call) {
  return elementwise(call, "minimum",
                     elementwise(call, "maximum", call.get(0), call.get(1, "a_min")),
                     call.get(2, "a_max"));
}

/// A function of one argument, element by element; null if the name is of none.
Array* map_function(const Call& call) {
  using Function = double (*)(double);
  constexpr std::pair<std::string_view, Function> kFunctions[] = {
      {"sqrt", std::sqrt},       {"exp", std::exp},        {"log", std::log},
      {"sin", std::sin},         {"cos", std::cos},        {"tanh", std::tanh},
      {"floor", std::floor},     {"ceil", std::ceil},      {"trunc", std::trunc},
      {"round", std::nearbyint}, {"rint", std::nearbyint}, {"abs", std::abs}};
  const auto* found =
      std::ranges::find(kFunctions, call.last_name(), [](auto row) { return row.first; });
  if (found == std::end(kFunctions) || call.positional.size() != 1 || !call.keywords.empty()) {
    return nullptr;
  }
  Array& array = to_array(call, call.get(0));
  if (found->first == "abs" && !array.type().is_float()) {
    return array.type().is_signed()
               ? elementwise(call, "maximum", &array, array.operate(call, "-", &array, nullptr))
               : &array;
  }
  ir::Tensor values = array.values(
      call, array.shape,
      array.type().is_float() ? array.type() : result_type(array.type(), ir::kFloat16));
  for (size_t index = 0; index < values.size(); ++index) {
    values.set_real(index, found->second(values.real(index)));
  }
  return make_array(call, std::move(values));
}

/// NumPy's scalars are read as Python's numbers.
Value as_scalar_if_rank_0(const Site& site, Array* array) {
  return array->shape.empty() ? element(array->values(site), 0) : array;
}

Value call_any_numpy(const Call& call) {
  constexpr std::pair<std::string_view, std::string_view> kOperators[] = {
      {"add", "+"},           {"subtract", "-"}, {"multiply", "*"},      {"divide", "/"},
      {"floor_divide", "//"}, {"mod", "%"},      {"maximum", "maximum"}, {"minimum", "minimum"}};
  const std::string_view name = call.callee.text().substr(call.callee.text().find('.') + 1);
  if (name == "bool_" || ir::parse_type(name)) {
    return as_scalar_if_rank_0(call, &to_array(call, call.get(0), to_dtype(call, ir::Name(name))));
  }
  for (const auto& [function, symbol] : kOperators) {
    if (function == name && call.positional.size() == 2 && call.keywords.empty()) {
      return as_scalar_if_rank_0(call, elementwise(call, symbol, call.get(0), call.get(1)));
    }
  }
  if (Array* result = map_function(call)) {
    return as_scalar_if_rank_0(call, result);
  }
  if (among(name, "reshape transpose ravel")) {
    return to_array(call, call.get(0))
        .method({call, name, {call.positional.begin() + 1, call.positional.end()}, call.keywords});
  }
  if (name == "prod" && as<script::Sequence>(call.get(0))) {
    return call.interpreter.call(script::Path{"math.prod"}, {call.get(0)}, call.span);
  }
  const std::string what = "the call of " + call.callee.string();
  if (call.find(Call::kByKeyword, "out") ||
      among(name, "copyto put putmask place fill_diagonal put_along_axis") ||
      name.ends_with(".at")) {
    call.decline(what);
  }
  // The rest of NumPy leaves its arguments as they are.
  return call.make<script::Unknown>(what, call.span);
}

/// `np.iinfo(type)`, as an object with `min` and `max`.
Value call_iinfo(const Call& call) {
  const ir::Type type = to_dtype(call, call.get(0));
  const Integer count = Integer{1} << (type.bits - (type.is_signed() ? 1 : 0));
  auto* limits = call.make<script::UserClass>();
  limits->members = {{"min", type.is_signed() ? -count : 0}, {"max", count - 1}};
  return limits;
}

} // namespace

Array* elementwise(const Site& site, std::string_view symbol, const Value& left,
                   const Value& right) {
  ir::Type type = result_type(site, left, right);
  type = symbol == "/" && !type.is_float() ? ir::kFloat64 : type;
  const bool compares = among(symbol, "< <= > >= == !=");
  if (symbol == "@") {
    site.decline("a matrix product");
  }
  const Shape shape = broadcast_shape(to_array(site, left).shape, to_array(site, right).shape);
  const auto operand = [&](const Value& value) {
    const Array& array = to_array(site, value);
    return array.values(site, shape, compares && !type.is_float() ? array.type() : type);
  };
  const ir::Tensor a = operand(left);
  const ir::Tensor b = operand(right);
  ir::Tensor result = new_tensor(site, compares ? ir::kBool : type, shape);
  for (size_t index = 0; index < result.size(); ++index) {
    set_element(result, index, combine(site, symbol, element(a, index), element(b, index)));
  }
  return make_array(site, std::move(result));
}

void add_numpy_calls(script::Library& library) {
  library.aliases.insert({{"np", "np"}, {"numpy", "np"}, {"ml_dtypes.bfloat16", "np.bfloat16"}});
  library.constants.insert({{"np.inf", HUGE_VAL},
                            {"np.nan", std::nan("")},
                            {"np.pi", std::numbers::pi},
                            {"np.e", std::numbers::e},
                            {"np.newaxis", Value()}});
  for (const std::string name : {"zeros", "ones", "empty", "full"}) {
    library.callees["np." + name] = library.callees["np." + name + "_like"] = call_filled;
  }
  library.callees.insert({
      {"np.*", call_any_numpy},
      {"np.array", call_array},
      {"np.asarray", call_array},
      {"np.ascontiguousarray", call_array},
      {"np.copy", call_array},
      {"np.arange", call_arange},
      {"np.linspace", call_linspace},
      {"np.eye", call_eye},
      {"np.identity", call_eye},
      {"np.where", call_where},
      {"np.clip", call_clip},
      {"np.iinfo", call_iinfo},
      {"np.dtype",
       [](const Call& c) -> Value { return ir::Name(to_string(to_dtype(c, c.get(0)))); }},
  });
}

} // namespace tirade::corpus
