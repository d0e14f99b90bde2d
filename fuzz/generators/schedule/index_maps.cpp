#include "fuzz/generators/schedule/index_maps.h"

#include "compiler/ir/build.h"

namespace tirade::fuzz::schedule_case {
namespace {

struct Digit {
  ir::Node value;
  int64_t extent;
  int group;
};

void split_digit(Choices& choices, std::vector<Digit>& digits, size_t place, bool may_pad) {
  const auto [value, extent, group] = digits[place];
  int64_t factor = choices.between(2, 4);
  while (!may_pad && extent % factor != 0) {
    --factor;
  }
  if (factor > 1 && (may_pad || extent > 0)) {
    digits[place] = {ir::floordiv(value, factor), (extent + factor - 1) / factor, group};
    digits.insert(choices.percent(50) ? digits.end() : digits.begin() + place + 1,
                  {ir::floormod(value, factor), factor, group});
  }
}

void change_digits(Choices& choices, std::vector<Digit>& digits, bool may_pad) {
  const size_t place = choices.below(digits.size());
  Digit& digit = digits[place];
  const Digit next = digits[(place + 1) % digits.size()];
  const int has_extent = digit.extent > 1 ? 1 : 0;
  const int has_partner = digits.size() > 1 && next.group == digit.group && next.extent > 0 ? 1 : 0;
  switch (choices.weighted({digits.size() > 1 ? 8 : 1, 8, 5 * has_partner, 2 * has_extent,
                            has_extent, has_extent * has_partner, may_pad ? 2 : 0})) {
  case 0: return std::swap(digit, digits[(place + 1) % digits.size()]);
  case 1: return split_digit(choices, digits, place, may_pad);
  case 2:
    digit = {digit.value * next.extent + next.value, digit.extent * next.extent, digit.group};
    digits.erase(digits.begin() + (place + 1) % digits.size());
    return;
  case 3: digit.value = ir::int32(digit.extent - 1) - digit.value; return;
  case 4: digit.value = ir::floormod(digit.value + 1, digit.extent); return;
  case 5: digit.value = ir::floormod(digit.value + next.value, digit.extent); return;
  default:
    digit.value = digit.value + 1;
    digit.extent += digit.extent > 0 ? 1 : 0;
    // TVM takes padding in front only inside a split.
    if (!choices.percent(15)) {
      split_digit(choices, digits, place, may_pad);
    }
  }
}

} // namespace

ir::Nodes lambda_parameters(size_t count) {
  ir::Nodes parameters;
  while (parameters.size() < count) {
    parameters.push_back(ir::variable("x" + std::to_string(parameters.size())));
  }
  return parameters;
}

ir::Node lambda(const ir::Nodes& parameters, const ir::Nodes& results) {
  return {ir::Op::Lambda, {ir::list(parameters), ir::list(results)}};
}

ir::Node random_index_map(Choices& choices, const std::vector<MappedIndex>& indices, bool may_pad) {
  const ir::Nodes parameters = lambda_parameters(indices.size());
  std::vector<Digit> digits;
  for (size_t index = 0; index < indices.size(); ++index) {
    if (indices[index].group >= 0) {
      digits.push_back({parameters[index], indices[index].extent, indices[index].group});
    }
  }
  for (int count = choices.pick({1, 1, 2, 0, 3}); count > 0 && !digits.empty(); --count) {
    change_digits(choices, digits, may_pad);
  }
  ir::Nodes results;
  for (const Digit& digit : digits) {
    results.push_back(digit.value);
  }
  return lambda(parameters, results);
}

} // namespace tirade::fuzz::schedule_case
