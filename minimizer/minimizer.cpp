#include "minimizer/minimizer.h"

#include "compiler/ir/hash.h"
#include "minimizer/reductions.h"
#include "minimizer/size.h"
#include "minimizer/standing.h"

#include <algorithm>
#include <unordered_set>

namespace tirade::minimizer {
namespace {

/// How many of a reduction's edits are first tried at once. Bisection goes on from there.
enum class Pace : uint8_t { All, Half, One };

struct Reduction {
  Edits (*propose)(const Subject&);
  Pace pace;
};

/// In a long program, each statement may need those before it. Cutting the ties lets half go.
Edits untie_long_program(const Subject& subject) {
  return delete_statements(subject).size() > 24 ? make_temporaries_inputs(subject) : Edits{};
}

/// Every candidate copies the inputs, and the target must be sent them.
Edits fit_large_inputs(const Subject& subject) {
  return size_of(subject.test_case).input_elements > 50'000 ? fit_buffers(subject) : Edits{};
}

// Big cuts first; then what usually succeeds, so that the fine work is seldom done twice.
constexpr Reduction kReductions[] = {
    {keep_one_input_set, Pace::One},
    {cap_slow_program, Pace::All},
    {fit_large_inputs, Pace::All},
    {untie_long_program, Pace::All},
    {delete_statements, Pace::Half},
    {delete_dead_code, Pace::All},
    {drop_options, Pace::All},
    {delete_steps, Pace::Half},
    {delete_unused_queries, Pace::All},
    {cap_long_loops, Pace::All},
    {drop_annotations, Pace::All},
    {fix_symbols, Pace::All},
    {unwrap_blocks, Pace::All},
    {make_loops_plain, Pace::All},
    {unwrap_branches, Pace::One},
    {make_temporaries_inputs, Pace::All},
    {drop_shuffled_vectors, Pace::Half},
    {drop_lanes, Pace::One},
    {simplify_expressions, Pace::One},
    {inline_bindings, Pace::All},
    {make_bindings_inputs, Pace::One},
    {pin_loops, Pace::One},
    {drop_block_parts, Pace::One},
    {fold_constants, Pace::All},
    {simplify_types, Pace::One},
    {drop_dimensions, Pace::All},
    {merge_buffers, Pace::One},
    {respell_operators, Pace::All},
    {shrink_equal_constants, Pace::One},
    {shrink_loops, Pace::One},
    {simplify_steps, Pace::One},
    {shrink_constants, Pace::One},
    {fit_buffers, Pace::All},
    {zero_inputs, Pace::All},
    {tame_inputs, Pace::One},
};

/// What hardly any failure depends on. Each is done to every candidate, unless the best case shows
/// that this failure does.
constexpr std::array kTidyings = {fold_constants, delete_dead_code, delete_unused_queries};

class Reducer {
public:
  Reducer(const corpus::Case& failing, const Assessment& assessment, const Options& options)
      : options_(options), assessment_(assessment) {
    adopt(failing);
  }

  Result reduce() {
    slice();
    // A sweep passes over the edits that the target has turned down before. Only one that tried
    // them all in vain shows that the case is its own reduction.
    for (bool is_thorough = true; !should_stop();) {
      const bool made_progress = sweep();
      if (is_thorough && !made_progress) {
        break;
      }
      is_thorough = !made_progress;
      if (is_thorough) {
        turned_down_.clear();
      }
    }
    return {best_->test_case, target_runs_};
  }

private:
  enum class Verdict : uint8_t { Accepted, Unfit, NoLongerFails };

  bool should_stop() const { return options_.should_stop && options_.should_stop(); }

  void adopt(corpus::Case test_case) {
    best_.emplace(std::move(test_case), options_.semantics);
    size_ = size_of(best_->test_case);
    for (size_t index = 0; index < kTidyings.size(); ++index) {
      is_tidy_[index] = may_tidy_ && kTidyings[index](*best_).empty();
    }
    has_canonical_names_ = may_tidy_ && with_canonical_names(best_->test_case) == best_->test_case;
  }

  corpus::Case tidied(corpus::Case candidate, bool fully) const {
    for (size_t index = 0; index < kTidyings.size(); ++index) {
      if (fully || is_tidy_[index]) {
        const Subject subject(candidate, options_.semantics);
        const Edits edits = kTidyings[index](subject);
        candidate = edits.empty() ? std::move(candidate) : subject.edited(edits);
      }
    }
    return fully || has_canonical_names_ ? with_canonical_names(candidate) : candidate;
  }

  Verdict attempt(corpus::Case candidate) {
    const Size size = size_of(candidate);
    const bool only_renames = size == size_ && !has_canonical_names_ && may_tidy_ &&
                              candidate == with_canonical_names(best_->test_case);
    if (size >= size_ && !only_renames) {
      return Verdict::Unfit;
    }
    const uint64_t identity = fingerprint(candidate);
    if (passing_.contains(identity)) {
      return Verdict::NoLongerFails;
    }
    const auto assessment = assess_candidate(candidate, assessment_, options_.semantics);
    if (!assessment || should_stop()) {
      return Verdict::Unfit;
    }
    ++target_runs_;
    if (!options_.still_fails(candidate)) {
      passing_.insert(identity);
      return Verdict::NoLongerFails;
    }
    assessment_ = *assessment;
    adopt(std::move(candidate));
    if (options_.on_progress) {
      options_.on_progress(best_->test_case);
    }
    return Verdict::Accepted;
  }

  Verdict attempt(std::span<const Edit> edits) {
    corpus::Case candidate;
    try {
      candidate = tidied(best_->edited(edits), false);
    } catch (const ir::InputError&) {
      return Verdict::Unfit; // A parameter has become too large to hold.
    }
    return attempt(std::move(candidate));
  }

  uint64_t key_of(const Reduction& reduction, const Edit& edit) const {
    return ir::mix_hash(edit.key, &reduction - kReductions);
  }

  Edits open_edits(const Reduction& reduction) const {
    Edits edits = reduction.propose(*best_);
    std::erase_if(edits,
                  [&](const Edit& edit) { return passed_over_.contains(key_of(reduction, edit)); });
    return edits;
  }

  /// Delta debugging. An accepted edit leaves the list, so its place is tried again.
  bool run(const Reduction& reduction) {
    passed_over_ = turned_down_;
    Edits edits = open_edits(reduction);
    bool made_progress = false;
    size_t chunk = reduction.pace == Pace::One    ? 1
                   : reduction.pace == Pace::Half ? (edits.size() + 1) / 2
                                                  : edits.size();
    for (; !edits.empty(); chunk = (std::min(chunk, edits.size()) + 1) / 2) {
      for (size_t start = 0; start < edits.size() && !should_stop();) {
        const size_t count = std::min(chunk, edits.size() - start);
        const Verdict verdict = attempt(std::span(edits).subspan(start, count));
        if (verdict == Verdict::NoLongerFails && count == 1) {
          turned_down_.insert(key_of(reduction, edits[start]));
        }
        if (verdict != Verdict::Accepted) {
          start += count;
          continue;
        }
        made_progress = true;
        edits = open_edits(reduction);
        if (chunk > 1 && chunk >= edits.size()) {
          break; // Half was enough, so the other half is what matters.
        }
      }
      if (chunk == 1) {
        break;
      }
    }
    return made_progress;
  }

  bool sweep() {
    bool made_progress = attempt(tidied(best_->test_case, true)) == Verdict::Accepted ||
                         attempt(with_canonical_names(best_->test_case)) == Verdict::Accepted;
    for (const Reduction& reduction : kReductions) {
      made_progress = (!should_stop() && run(reduction)) || made_progress;
    }
    return made_progress;
  }

  /// Deletes statements while the reference's value for the wrong element stays the same, and only
  /// then asks the target.
  void slice() {
    constexpr int64_t kSliceFuel = 50'000'000;
    const std::optional<Element>& wrong = options_.wrong_element;
    if (!wrong || wrong->run >= best_->test_case.inputs.size() ||
        assessment_.standing > Standing::Disputed || assessment_.fuel_used > kSliceFuel / 10) {
      return;
    }
    corpus::Case start = best_->test_case;
    start.inputs = {start.inputs[wrong->run]};
    int64_t fuel = kSliceFuel;
    const auto value_in = [&](const corpus::Case& test_case) -> std::optional<int64_t> {
      const auto run =
          reference::execute(test_case.function, test_case.inputs[0], {options_.semantics});
      // Setting a candidate up costs about as much as a few dozen steps for each node.
      fuel -= run.fuel_used + 30 * int64_t{test_case.function.size()};
      if (wrong->parameter >= run.parameters.size() || !run.parameters[wrong->parameter].written ||
          wrong->element >= run.parameters[wrong->parameter].value.size()) {
        return std::nullopt;
      }
      return run.parameters[wrong->parameter].value.integer(wrong->element);
    };
    const std::optional<int64_t> wanted = value_in(start);
    const Options by_reference{
        .still_fails = [&](const corpus::Case& candidate) { return value_in(candidate) == wanted; },
        .semantics = options_.semantics,
        .should_stop = [&] { return !wanted || fuel < 0 || should_stop(); }};
    Reducer slicer(start, assessment_, by_reference);
    slicer.may_tidy_ = false; // The parameters must keep their places.
    slicer.adopt(start);
    for (const Reduction& reduction : kReductions) {
      if (reduction.propose == untie_long_program || reduction.propose == delete_statements) {
        slicer.run(reduction);
      }
    }
    attempt(tidied(slicer.best_->test_case, true));
  }

  const Options& options_;
  std::optional<Subject> best_;
  Assessment assessment_;
  Size size_;
  bool may_tidy_ = true;
  std::array<bool, kTidyings.size()> is_tidy_{};
  bool has_canonical_names_ = false;

  std::unordered_set<uint64_t> passing_;     ///< Fingerprints of cases.
  std::unordered_set<uint64_t> turned_down_; ///< Keys of edits.
  std::unordered_set<uint64_t> passed_over_; ///< The same, as the running reduction found them.
  int64_t target_runs_ = 0;
};

} // namespace

Result minimize(const corpus::Case& failing, const Options& options) {
  if (failing.function.is(ir::Op::Module)) {
    throw ir::Unsupported("reducing a graph");
  }
  return Reducer(failing, assess(failing, options.semantics), options).reduce();
}

} // namespace tirade::minimizer
