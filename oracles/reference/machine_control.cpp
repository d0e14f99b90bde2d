#include "compiler/ir/hash.h"
#include "oracles/reference/integers.h"
#include "oracles/reference/machine.h"
#include "oracles/reference/semantics.h"

#include <fmt/core.h>
#include <utility>

namespace tirade::reference {

void Machine::run(uint32_t begin, uint32_t end) {
  const Instruction* const instructions = code_.instructions.data();
  Value* const registers = registers_;
  int64_t steps = 1;
  for (uint32_t next = begin; next < end; ++steps) {
    const Instruction& instruction = instructions[next++];
    switch (instruction.kind) {
    case Kind::Ring: {
      const Value& a = registers[instruction.a];
      const Value& b = registers[instruction.b];
      const auto [bits, event] = ring_operation(instruction.op, instruction.type, a.bits, b.bits);
      const Trust trust = std::max(a.trust, b.trust);
      registers[instruction.result].bits = bits;
      registers[instruction.result].trust = trust;
      if (event != Event::None) [[unlikely]] {
        settle(instruction, event, trust);
      }
      continue;
    }
    case Kind::Integer: integer(instruction); continue;
    case Kind::Real: real(instruction); continue;
    case Kind::Convert: convert(instruction); continue;
    case Kind::Reinterpret: reinterpret(instruction); continue;
    case Kind::MultiplyShift: multiply_shift(instruction); continue;
    case Kind::Select: select(instruction); continue;
    case Kind::Copy: registers[instruction.result] = registers[instruction.a]; continue;
    case Kind::Load: load(instruction); continue;
    case Kind::Store: store(instruction); continue;
    case Kind::Cover: cover(instruction); continue;
    case Kind::Enter: enter(instruction); continue;
    case Kind::Define: define(instruction); continue;
    case Kind::Assert:
    case Kind::Assume: check(instruction); continue;
    case Kind::Observe: observe(instruction); continue;
    // The rest have a body.
    case Kind::Branch: branch(instruction, next); break;
    case Kind::For:
    case Kind::Parallel: loop(instruction, next); break;
    case Kind::While: while_loop(instruction, next); break;
    case Kind::Skip: break;
    }
    next = instruction.end;
  }
  fuel_left_ -= steps;
}

int64_t Machine::rely_on(Register place, uint32_t site, const char* role) {
  if (registers_[place].trust != Trust::Promised) [[unlikely]] {
    mistrust(registers_[place].trust, site, role);
  }
  return registers_[place].bits;
}

void Machine::branch(const Instruction& instruction, uint32_t body) {
  const Value& condition = registers_[instruction.a];
  std::pair taken{body, instruction.b};
  std::pair other{instruction.b, instruction.end};
  if (condition.bits == 0) {
    std::swap(taken, other);
  }
  if (condition.trust == Trust::Promised) [[likely]] {
    if (taken.first != taken.second) {
      run(taken.first, taken.second);
    }
    return;
  }
  if (condition.trust == Trust::Poison) {
    throw stop_for(last_poison_);
  }
  const Trust outer = std::exchange(doubt_, std::max(doubt_, condition.trust));
  try_other_arm(instruction, other.first, other.second);
  run(taken.first, taken.second);
  doubt_ = outer;
}

/// Compiled code might take this arm. It must be harmless, and what it writes is in doubt.
void Machine::try_other_arm(const Instruction& instruction, uint32_t begin, uint32_t end) {
  const bool was_in_other_arm = std::exchange(in_other_arm_, true);
  const Trust doubt = doubt_;
  const size_t loops = parallel_loops_.size();
  try {
    run(begin, end);
  } catch (const Stop& stopped) {
    if (stopped.status == Status::OutOfFuel) {
      throw;
    }
    doubt_ = doubt;
    parallel_loops_.resize(loops);
    mistrust(registers_[instruction.a].trust, instruction.site, "a guard");
  }
  in_other_arm_ = was_in_other_arm;
}

void Machine::loop(const Instruction& instruction, uint32_t body) {
  const auto bound = [&](Register place) {
    return widen(instruction.type, rely_on(place, instruction.site, "a loop bound"));
  };
  const Wide start = bound(instruction.a);
  const Wide limit = bound(instruction.b);
  const Wide step = bound(instruction.c);
  if (step <= 0) {
    stop(Status::Undefined, instruction.site, "bad loop", "the step must be positive");
  }
  // Compilers count iterations in the type of the variable.
  const Event event =
      narrow(instruction.type, limit - start, overflow_event(instruction.type)).event;
  if (event != Event::None) {
    Value extent;
    raise(instruction, event, extent);
    mistrust(extent.trust, instruction.site, "a loop bound");
  }
  const bool is_parallel = instruction.kind == Kind::Parallel;
  if (is_parallel) {
    parallel_loops_.push_back({tick(), 0, instruction.site});
  }
  for (Wide value = start; value < limit; value += step) {
    if (fuel_left_ < 0) {
      run_dry(instruction);
    }
    if (is_parallel) {
      parallel_loops_.back().iteration = tick();
    }
    registers_[instruction.result].bits = static_cast<int64_t>(value);
    run(body, instruction.end);
  }
  if (is_parallel) {
    parallel_loops_.pop_back();
  }
}

void Machine::while_loop(const Instruction& instruction, uint32_t body) {
  // A loop that goes round this often almost never ends, and would burn fuel for half a minute.
  constexpr int64_t kMostTrips = 20'000'000;
  for (int64_t trips = 0;; ++trips) {
    if (fuel_left_ < 0 || trips > kMostTrips) {
      run_dry(instruction);
    }
    run(body, instruction.b);
    // Stores in the other arm do not take effect, so the loop might never end there.
    if (rely_on(instruction.a, instruction.site, "a loop condition") == 0 ||
        (in_other_arm_ && registers_[instruction.a].trust != Trust::Promised)) {
      return;
    }
    run(instruction.b, instruction.end);
  }
}

void Machine::check(const Instruction& instruction) {
  if (rely_on(instruction.a, instruction.site, "an assertion") != 0) {
    return;
  }
  if (instruction.kind == Kind::Assume) {
    stop(Status::Undefined, instruction.site, "false assumption", "the condition does not hold");
  }
  if (doubt_ != Trust::Promised) {
    mistrust(doubt_, instruction.site, "an assertion");
  }
  stop(instability_ ? Status::Unstable : Status::AssertionFailed, instruction.site,
       "assertion failed", code_.sites[instruction.site].node.name().string());
}

void Machine::enter(const Instruction& instruction) {
  const BlockCode& block = code_.blocks[instruction.a];
  uint64_t point = 0;
  bool is_first = true;
  for (const AxisCode& axis : std::span(code_.axes).subspan(block.first_axis, block.axis_count)) {
    const int64_t value = rely_on(axis.value, axis.site, "an axis binding");
    const int64_t start = registers_[axis.start].bits;
    const int64_t limit = registers_[axis.stop].bits;
    if (value < start || value >= limit) [[unlikely]] {
      stop(Status::Undefined, axis.site, "axis binding outside its domain",
           fmt::format("{} is not in [{}, {})", value, start, limit));
    }
    if (axis.kind == ir::AxisKind::Spatial) {
      point = (point + value) * 0x9e3779b97f4a7c15;
    } else if (axis.kind == ir::AxisKind::Reduce) {
      is_first = is_first && value == start;
    }
  }
  Instance& instance = instances_[instruction.a];
  instance.serial = ++instance_count_;
  instance.is_first = is_first;
  if (block.is_checked) {
    const uint64_t run = ir::mix_hash(instances_[block.parent].serial, instruction.a);
    instance.mark = {static_cast<uint32_t>(run) | 1, static_cast<uint32_t>(point ^ (point >> 32))};
  }
  registers_[instruction.result].bits = is_first ? 1 : 0;
}

uint32_t Machine::tick() {
  if (clock_ == UINT32_MAX) {
    stop(Status::OutOfFuel, 0, "out of fuel", "too many parallel iterations and allocations");
  }
  return ++clock_;
}

void Machine::run_dry(const Instruction& instruction) const {
  stop(Status::OutOfFuel, instruction.site, "out of fuel",
       fmt::format("still running after {} steps", options_.fuel - fuel_left_));
}

} // namespace tirade::reference
