#include "oracles/reference/semantics.h"

namespace tirade::reference {
namespace {

struct EventRow {
  Event event;
  Ruling builtin;
  Ruling tvm;
  std::string_view phrase; ///< The type's name goes before one that starts with a space.
};

// clang-format off
constexpr EventRow kEventRows[] = {
  //                          builtin            TVM
  {Event::None,               Ruling::Defined,   Ruling::Defined,   "nothing"},
  {Event::DivisionByZero,     Ruling::Undefined, Ruling::Undefined, "division by zero"},
  {Event::DivisionOverflow,   Ruling::Undefined, Ruling::Undefined, " overflow"},
  {Event::Overflow,           Ruling::Poison,    Ruling::Poison,    " overflow"},
  {Event::ShiftCount,         Ruling::Poison,    Ruling::Poison,    "shift count out of range"},
  {Event::LeadingZerosOfZero, Ruling::Poison,    Ruling::Poison,    "clz of zero"},
  {Event::FloatOutOfRange,    Ruling::Poison,    Ruling::Poison,    "float-to-int cast out of range"},
  {Event::UninitialisedRead,  Ruling::Poison,    Ruling::Poison,    "uninitialised read"},
  {Event::NarrowWrap,         Ruling::Defined,   Ruling::Wrapped,   " wrap"},
  {Event::ShiftWrap,          Ruling::Defined,   Ruling::Wrapped,   " wrap in a shift"},
  {Event::LossyCast,          Ruling::Defined,   Ruling::Wrapped,   "value-changing cast"},
  {Event::BoolWrap,           Ruling::Defined,   Ruling::Disputed,  "bool wrap"},
  {Event::FractionToBool,     Ruling::Defined,   Ruling::Disputed,  "fraction cast to bool"},
  {Event::RoundingTie,        Ruling::Defined,   Ruling::Disputed,  "tie in round"},
  {Event::LaneConflict,       Ruling::Defined,   Ruling::Disputed,  "lanes store to one element"},
  {Event::NotFinite,          Ruling::Disputed,  Ruling::Disputed,  "NaN or infinity"},
  {Event::SignOfZero,         Ruling::Disputed,  Ruling::Disputed,  "sign of zero"},
};
// clang-format on

static_assert(std::ranges::all_of(kEventRows,
                                  [](const EventRow& row) {
                                    return &row == &kEventRows[static_cast<size_t>(row.event)];
                                  }),
              "the rows stand in the order of Event");

} // namespace

Ruling ruling(Event event, Semantics semantics) {
  const EventRow& row = kEventRows[static_cast<size_t>(event)];
  return semantics == Semantics::Builtin ? row.builtin : row.tvm;
}

std::string event_phrase(Event event, ir::Type type) {
  const std::string phrase(kEventRows[static_cast<size_t>(event)].phrase);
  return phrase.starts_with(' ') ? ir::to_string(type) + phrase : phrase;
}

} // namespace tirade::reference
