#include "fuzz/reduction.h"

#include "fuzz/generators/recipes.h"
#include "minimizer/minimizer.h"
#include "oracles/failure.h"

#include <algorithm>

namespace tirade::fuzz {
namespace {

using oracles::Route;

/// Reduces with the cheapest test that shows the failure, and takes a dearer one only from the
/// point at which the cheap one led astray.
class Reducer {
public:
  Reducer(const Failure& failure, oracles::Target& target, const ReductionHooks& hooks)
      : target_(target), hooks_(hooks), result_{failure},
        fuel_(failure.judgement.expectation.fuel_used * 10 + 1'000'000) {}

  Reduction run() {
    // Whether undefined IR shows in a run depends on LLVM, so only a run can keep such a failure.
    const oracles::Judgement& judgement = result_.failure.judgement;
    const bool ir_suffices = judgement.blame.fault == oracles::Fault::WrongResult;
    const Route route =
        judgement.verdict == oracles::Verdict::Crash ? Route::Batch : Route::OptimizedBatch;
    const bool done = (ir_suffices &&
                       reduce_with([&](const auto& each) { return pass_is_still_guilty(each); })) ||
                      reduce_with([&](const auto& each) { return fails_on(route, each); });
    if (!done) {
      reduce_with([this](const auto& each) { return fails_on(Route::Alone, each); });
    }
    return std::move(result_);
  }

private:
  using Test = std::function<bool(const corpus::Case&)>;

  bool has_symptom(const oracles::Judgement& judgement) const {
    return judgement.symptom == result_.failure.judgement.symptom;
  }

  std::optional<minimizer::Element> wrong_element() const {
    const std::optional<reference::Mismatch>& wrong = result_.failure.judgement.comparison.wrong;
    if (!wrong || result_.failure.test_case.inputs.size() != 1) {
      return std::nullopt;
    }
    return minimizer::Element{0, wrong->parameter, wrong->element};
  }

  /// Whether the recipe asks only for what the target promises.
  bool is_fair(const corpus::Case& test_case) const {
    const oracles::TargetInfo& info = target_.info();
    if (info.semantics != reference::Semantics::Tvm || !test_case.function.is(ir::Op::Function)) {
      return true;
    }
    return is_legal_tvm_order(test_case.function, test_case.recipe.passes) &&
           (ir::verify(test_case.function) || !oracles::unpromised_step(test_case, info));
  }

  /// Needs no machine code.
  bool pass_is_still_guilty(const corpus::Case& candidate) {
    const reference::Options options{.semantics = target_.info().semantics, .fuel = fuel_};
    const oracles::Expectation expectation = oracles::expect(candidate, options);
    if (!expectation.may_run()) {
      return false;
    }
    ++result_.target_runs;
    const auto stages = target_.trace(oracles::job_for(candidate, expectation), Route::Batch);
    const oracles::Blame blame = oracles::blame_stages(candidate, expectation, stages, options);
    return blame.pass == result_.failure.judgement.blame.pass &&
           blame.fault == oracles::Fault::WrongResult;
  }

  bool fails_on(Route route, const corpus::Case& candidate) {
    ++result_.target_runs;
    if (result_.failure.judgement.verdict != oracles::Verdict::Crash || route == Route::Alone) {
      return has_symptom(oracles::judge(candidate, target_, {route, fuel_, false}));
    }
    // A crash needs neither the reference nor a run, which would take most of the time.
    const bool is_well_formed = !ir::verify(candidate.function);
    oracles::Job job = oracles::job_for(candidate, result_.failure.judgement.expectation);
    job.runs = false;
    const oracles::Outcome outcome =
        target_.execute(std::array{job}, is_well_formed ? route : Route::Alone).front();
    return outcome.phase != oracles::Phase::Run &&
           has_symptom(oracles::judge_failed_compile(candidate, outcome,
                                                     result_.failure.judgement.expectation.valid));
  }

  bool accept_if_confirmed(const corpus::Case& candidate) {
    ++result_.target_runs;
    oracles::Judgement judgement = confirm(candidate, target_, fuel_);
    const bool holds = has_symptom(judgement);
    if (holds) {
      result_.failure = {candidate, std::move(judgement)};
    }
    return holds;
  }

  /// Whether the test led all the way to a confirmed case.
  bool reduce_with(const Test& still_fails) {
    const corpus::Case start = result_.failure.test_case;
    if ((hooks_.should_stop && hooks_.should_stop()) || !still_fails(start)) {
      return false;
    }
    std::vector<corpus::Case> steps;
    const auto remember = [&](const corpus::Case& best) {
      steps.push_back(best);
      if (hooks_.on_progress) {
        hooks_.on_progress(best);
      }
    };
    const bool was_fair = is_fair(start);
    const auto is_still_a_bug = [&](const corpus::Case& candidate) {
      return (!was_fair || is_fair(candidate)) && still_fails(candidate);
    };
    minimizer::minimize(start, {.still_fails = is_still_a_bug,
                                .semantics = target_.info().semantics,
                                .on_progress = remember,
                                .should_stop = hooks_.should_stop,
                                .wrong_element = wrong_element()});
    if (steps.empty() || accept_if_confirmed(steps.back())) {
      return true;
    }
    // The search ends with the last step that holds as the result so far.
    std::ignore = std::partition_point(steps.begin(), steps.end() - 1, [this](const auto& step) {
      return accept_if_confirmed(step);
    });
    return false;
  }

  oracles::Target& target_;
  const ReductionHooks& hooks_;
  Reduction result_;
  int64_t fuel_;
};

} // namespace

oracles::Judgement confirm(const corpus::Case& test_case, oracles::Target& target, int64_t fuel) {
  target.forget();
  return oracles::judge(test_case, target, {.route = Route::Alone, .fuel = fuel});
}

Reduction reduce_failure(const Failure& failure, oracles::Target& target,
                         const ReductionHooks& hooks) {
  return Reducer(failure, target, hooks).run();
}

} // namespace tirade::fuzz
