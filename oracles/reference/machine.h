#pragma once

#include "oracles/reference/storage.h"

namespace tirade::reference {

/// Runs `Code` once. Its parts are in `machine_*.cpp`.
class Machine {
public:
  Machine(Code code, const Options& options);
  /// A graph that calls the function also gives each argument's `elements`, with their radii and
  /// trust, and gets back what the run leaves in them.
  Execution execute(const ir::Arguments& arguments, std::span<std::vector<Value>> elements = {});

private:
  struct Dimension {
    int64_t extent = 0, stride = 0;
  };

  /// What an access needs each time, looked up once.
  struct Place {
    Storage* storage;
    const Register* indices;
    const Dimension* dimensions;
    const int64_t* offset;
    uint32_t rank;
    uint32_t width, element_bytes, lane_bytes;
  };

  /// A running parallel loop. What happened from `start` to before `iteration` was done by its
  /// other iterations.
  struct ParallelLoop {
    uint32_t start, iteration;
    uint32_t site;
  };

  struct Instance {
    Mark mark; ///< All zero if the block's instances are not checked.
    uint64_t serial = 0;
    bool is_first = false;
  };

  struct Occurrence {
    Event event = Event::None;
    const Instruction* instruction = nullptr;
  };

  // Control.
  void run(uint32_t begin, uint32_t end);
  void branch(const Instruction& instruction, uint32_t body);
  void try_other_arm(const Instruction& instruction, uint32_t begin, uint32_t end);
  void loop(const Instruction& instruction, uint32_t body);
  void while_loop(const Instruction& instruction, uint32_t body);
  void check(const Instruction& instruction);
  void enter(const Instruction& instruction);
  uint32_t tick();
  [[noreturn]] void run_dry(const Instruction& instruction) const;

  // Values and events.
  void integer(const Instruction& instruction);
  void real(const Instruction& instruction);
  void convert(const Instruction& instruction);
  void reinterpret(const Instruction& instruction);
  void multiply_shift(const Instruction& instruction);
  void select(const Instruction& instruction);
  void observe(const Instruction& instruction) const;
  void settle(const Instruction& instruction, Event event, Trust operands);
  void raise(const Instruction& instruction, Event event, Value& result);
  void dispute(const Occurrence& cause);
  Stop stop_for(const Occurrence& occurrence) const;
  /// The value of something that steers the run, which `role` names.
  int64_t rely_on(Register place, uint32_t site, const char* role);
  void mistrust(Trust trust, uint32_t site, const char* role);
  [[noreturn]] void stop(Status status, uint32_t site, std::string kind, std::string detail) const;

  // Memory.
  void load(const Instruction& instruction);
  void store(const Instruction& instruction);
  void cover(const Instruction& instruction) const;
  [[gnu::always_inline]] inline int64_t address(const Instruction& instruction, Trust& trust);
  Trust lane_conflict(const Instruction& instruction);
  void note_read(const Instruction& instruction, const Storage& storage, Cell& cell);
  void note_write(const Instruction& instruction, const Storage& storage, Cell& cell);
  const ParallelLoop* other_iteration(uint32_t time, uint32_t first_loop) const;
  std::string element_text(const Instruction& instruction) const;
  [[noreturn]] void out_of_bounds(const Instruction& instruction) const;
  [[noreturn]] void race(const Instruction& instruction, const ParallelLoop& loop) const;
  [[noreturn]] void dependence(const Instruction& instruction) const;

  // Buffers and arguments.
  void define(const Instruction& instruction);
  void define_match(const Instruction& instruction);
  void check_argument(const Instruction& instruction) const;
  void bind_argument(const ParameterCode& parameter, const ir::Tensor& argument);
  void bind(const Quantity& quantity, int64_t value);
  Storage& storage_of(const ParameterCode& parameter) {
    return storages_[code_.buffers[parameter.buffer].storage];
  }
  void read_back(const ParameterCode& parameter, std::vector<Value>& elements);
  Outcome outcome(const ParameterCode& parameter, const ir::Tensor& argument);

  Code code_;
  const Options& options_;
  Value* const registers_ = code_.registers.data();
  std::vector<Dimension> dimensions_;
  std::vector<int64_t> offsets_;
  std::vector<Storage> storages_;
  std::vector<Place> places_; ///< One for each access.
  std::vector<Instance> instances_;
  std::vector<ParallelLoop> parallel_loops_;

  int64_t fuel_left_;
  int64_t cells_left_;
  uint32_t clock_ = 1;
  uint64_t instance_count_ = 0;
  /// Under a guard that might go either way, stores are trusted no more than the guard. In the arm
  /// that the natural run does not take, they change nothing else.
  Trust doubt_ = Trust::Promised;
  bool in_other_arm_ = false;

  Occurrence last_wrap_, last_poison_;
  std::optional<ir::Problem> dispute_;
  std::optional<Stop> instability_;
};

} // namespace tirade::reference
