#include "fuzz/campaign.h"

#include "corpus/files.h"
#include "fuzz/examine.h"
#include "fuzz/planner.h"
#include "reports/html.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <random>
#include <sys/resource.h>

namespace tirade::fuzz {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// Generated programs are small; one that needs more is not worth its time.
constexpr int64_t kCampaignFuel = 20'000'000;
/// The most of its time that a job spends on symptoms which already have a finding.
constexpr double kExaminingShare = 0.2;
constexpr auto kLongestReduction = 10s;
/// How long after the campaign's end a reduction may go on.
constexpr double kOvertimeSeconds = 5;
/// Each try at a hang takes seconds, so only a campaign with this much time left reduces one.
constexpr double kSecondsToReduceHangs = 900;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Workers count once they have ended.
double cpu_seconds_with_children() {
  double seconds = 0;
  for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
      seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
    }
  }
  return seconds;
}

class Campaign {
public:
  Campaign(const CampaignOptions& options, const CampaignListener& listener)
      : options_(options), listener_(listener), first_targets_(open_targets()),
        store_(options.folder), ledger_(store_),
        seed_(options.seed.value_or(store_.last_seed().value_or(std::random_device()()))),
        shard_(std::to_string(options.shard) + "/" + std::to_string(options.shards)),
        planner_(options, profiles(), seed_, store_.next_case(seed_, shard_)) {}

  CampaignStatus run() {
    std::vector<std::future<void>> jobs;
    jobs.reserve(options_.jobs);
    for (int job = 0; job < options_.jobs; ++job) {
      jobs.push_back(std::async(std::launch::async, [this, job] { run_job(job); }));
    }
    try {
      for (const std::future<void>& job : jobs) {
        while (job.wait_for(250ms) != std::future_status::ready) {
          publish(Clock::now() - last_saved_ > 5s);
        }
      }
    } catch (...) {
      has_failed_ = true;
      throw;
    }
    const CampaignStatus status = publish(true);
    std::ranges::for_each(jobs, &std::future<void>::get);
    return status;
  }

private:
  using Targets = std::vector<std::unique_ptr<oracles::Target>>;

  Targets open_targets() const {
    Targets targets;
    for (const std::string& spec : options_.targets) {
      targets.push_back(oracles::open_target(spec));
    }
    return targets;
  }

  std::vector<Profile> profiles() const {
    std::vector<Profile> all;
    for (const auto& target : first_targets_) {
      all.push_back({target->info().semantics, target->info().dialect});
    }
    return all;
  }

  double seconds_left() const {
    return options_.seconds.value_or(INFINITY) - seconds_since(start_);
  }

  bool is_cut_short() const { return has_failed_ || listener_.is_interrupted(); }

  CampaignStatus publish(bool saves) {
    const std::scoped_lock lock(mutex_);
    const double seconds = seconds_since(start_);
    CampaignStatus status{seed_, ledger_.snapshot(seconds, cpu_seconds_with_children()), seconds,
                          cases_};
    if (saves) {
      last_saved_ = Clock::now();
      ledger_.checkpoint(status.all, seed_, shard_, planner_.next_case());
      corpus::write_file(options_.folder + "/index.html",
                         reports::write_index(status.all.totals, status.all.findings));
    }
    listener_.on_status(status);
    return status;
  }

  void run_job(int job) {
    try {
      const Targets targets = job == 0 ? std::move(first_targets_) : open_targets();
      double examining_seconds = 0;
      // The next batch is drawn while this one compiles. One that is never run leaves a gap in the
      // case numbers, which matters only where the seed is to fix the cases.
      const auto draw_next = [this] {
        return std::async(options_.adapts ? std::launch::async : std::launch::deferred,
                          &Planner::next_batch, &planner_);
      };
      auto next = draw_next();
      for (std::vector<Parcel> batch;
           !is_cut_short() && seconds_left() > 0 && !(batch = next.get()).empty();) {
        next = draw_next();
        for (const Parcel& parcel : batch) {
          run_parcel(parcel, *targets[parcel.target], examining_seconds);
        }
      }
    } catch (...) {
      has_failed_ = true;
      throw;
    }
  }

  void run_parcel(const Parcel& parcel, oracles::Target& target, double& examining_seconds) {
    const auto start = Clock::now();
    // A case that runs out of time gets its second try only if the ledger wants a look.
    const auto judgements =
        oracles::judge(parcel.cases, target, {parcel.route, kCampaignFuel, false});
    const double seconds = seconds_since(start);
    std::vector<bool> repeats;
    for (size_t index = 0; index < judgements.size(); ++index) {
      const oracles::Judgement& judgement = judgements[index];
      repeats.push_back(is_finding(judgement.verdict));
      ledger_.count(repeats.back() ? follow_up(parcel.cases[index], judgement, parcel.route, target,
                                               examining_seconds)
                                   : judgement.verdict);
      ++cases_;
    }
    planner_.learn(parcel, repeats, seconds);
  }

  /// Returns the verdict that stands.
  oracles::Verdict follow_up(corpus::Case test_case, const oracles::Judgement& judgement,
                             oracles::Route route, oracles::Target& target,
                             double& examining_seconds) {
    const double seen = seconds_since(start_);
    const reports::Finding sighted = reports::describe_finding(judgement, target.info());
    const bool has_time =
        !options_.adapts || (examining_seconds <= seen * kExaminingShare && seconds_left() > 0);
    switch (ledger_.sighted(sighted, has_time && !is_cut_short())) {
    case Ledger::Sighting::Repeat: return judgement.verdict;
    case Ledger::Sighting::Unconfirmed: return oracles::Verdict::Inconclusive;
    case Ledger::Sighting::Look: break;
    }
    const auto start = Clock::now();
    const bool is_hang = judgement.verdict == oracles::Verdict::Hang;
    const auto should_stop = [&] {
      return is_cut_short() || Clock::now() - start > kLongestReduction ||
             seconds_left() < (is_hang ? kSecondsToReduceHangs : -kOvertimeSeconds);
    };
    Examined examined = examine(test_case, target, kCampaignFuel, should_stop);
    if (!is_finding(examined.verdict) && !is_hang && route == oracles::Route::Batch &&
        !test_case.recipe.llvm_opt_level) {
      // LLVM's optimizer can hide a fault, as when it drops a division whose result is unused.
      test_case.recipe.llvm_opt_level = 0;
      examined = examine(test_case, target, kCampaignFuel, should_stop);
    }
    examining_seconds += seconds_since(start);
    if (!is_finding(examined.verdict)) {
      ledger_.dismissed(sighted);
      return examined.verdict;
    }
    examined.finding.first_seen_seconds = seen;
    if (ledger_.found(sighted, examined.finding, examined.files)) {
      const std::scoped_lock lock(mutex_);
      listener_.on_finding(examined.finding,
                           reports::reproducer_path(options_.folder, examined.finding));
    }
    return examined.verdict;
  }

  const CampaignOptions& options_;
  const CampaignListener& listener_;
  /// Opened before the folder, so that a target which cannot run leaves nothing behind.
  Targets first_targets_;
  reports::Store store_;
  Ledger ledger_;
  const uint64_t seed_;
  const std::string shard_;
  Planner planner_;
  const Clock::time_point start_ = Clock::now();
  std::atomic<int64_t> cases_ = 0;
  std::atomic<bool> has_failed_ = false;
  Clock::time_point last_saved_ = start_;
  /// Guards the listener.
  std::mutex mutex_;
};

} // namespace

CampaignStatus run_campaign(const CampaignOptions& options, const CampaignListener& listener) {
  return Campaign(options, listener).run();
}

} // namespace tirade::fuzz
