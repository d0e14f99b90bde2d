#include "fuzz/campaign.h"

#include "compiler/ir/hash.h"
#include "corpus/files.h"
#include "fuzz/examine.h"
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

constexpr size_t kBatchCases = 128;
/// Generated programs are small; one that needs more is not worth its time.
constexpr int64_t kCampaignFuel = 20'000'000;
/// The most of its time that a job spends on symptoms which already have a finding.
constexpr double kExaminingShare = 0.25;
constexpr auto kLongestReduction = 20s;

/// One target fed by one generator.
struct Lane {
  size_t target;
  Generator generator;
  double seconds = 0;
};

struct Planned {
  uint64_t number;
  size_t lane;
};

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

/// Most cases take the cheapest route. Wrong alias and overflow flags show only under LLVM's
/// optimizer, and faults in the parser or the argument checks only from text.
oracles::Route route_of(uint64_t number) {
  const uint64_t draw = ir::mix_hash(1, number) % 256;
  return draw == 0   ? oracles::Route::Alone
         : draw < 16 ? oracles::Route::OptimizedBatch
                     : oracles::Route::Batch;
}

class Campaign {
public:
  Campaign(const CampaignOptions& options, const CampaignListener& listener)
      : options_(options), listener_(listener), first_targets_(open_targets()),
        store_(options.folder), ledger_(store_),
        seed_(options.seed.value_or(store_.last_seed().value_or(std::random_device()()))),
        shard_(std::to_string(options.shard) + "/" + std::to_string(options.shards)),
        next_case_(store_.next_case(seed_, shard_)),
        end_case_(options.runs ? next_case_ + *options.runs
                               : std::numeric_limits<uint64_t>::max()) {
    for (size_t target = 0; target < options.targets.size(); ++target) {
      for (const Generator& generator : options.generators) {
        lanes_.push_back({target, generator});
      }
    }
  }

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

  bool is_cut_short() const { return has_failed_ || listener_.is_interrupted(); }

  CampaignStatus publish(bool saves) {
    const std::scoped_lock lock(mutex_);
    const double seconds = seconds_since(start_);
    CampaignStatus status{seed_, ledger_.snapshot(seconds, cpu_seconds_with_children()), seconds,
                          cases_};
    if (saves) {
      last_saved_ = Clock::now();
      ledger_.checkpoint(status.all, seed_, shard_, next_case_);
      corpus::write_file(options_.folder + "/index.html",
                         reports::write_index(status.all.totals, status.all.findings));
    }
    listener_.on_status(status);
    return status;
  }

  std::vector<Planned> plan_batch() {
    const std::scoped_lock lock(mutex_);
    std::vector<Planned> batch;
    if (is_cut_short() || (options_.seconds && seconds_since(start_) >= *options_.seconds)) {
      return batch;
    }
    const size_t neediest = std::ranges::min_element(lanes_, {}, &Lane::seconds) - lanes_.begin();
    for (; next_case_ < end_case_ && batch.size() < kBatchCases; ++next_case_) {
      if (next_case_ % options_.shards == options_.shard) {
        batch.push_back(
            {next_case_, options_.adapts ? neediest : ir::mix_hash(2, next_case_) % lanes_.size()});
      }
    }
    return batch;
  }

  void run_job(int job) {
    try {
      const Targets targets = job == 0 ? std::move(first_targets_) : open_targets();
      double examining_seconds = 0;
      for (std::vector<Planned> batch; !(batch = plan_batch()).empty();) {
        const auto start = Clock::now();
        run_batch(batch, targets, examining_seconds);
        const std::scoped_lock lock(mutex_);
        lanes_[batch.front().lane].seconds += seconds_since(start);
      }
    } catch (...) {
      has_failed_ = true;
      throw;
    }
  }

  void run_batch(std::span<const Planned> batch, const Targets& targets,
                 double& examining_seconds) {
    std::map<std::pair<size_t, oracles::Route>, std::vector<corpus::Case>> groups;
    for (const Planned& planned : batch) {
      const Lane& lane = lanes_[planned.lane];
      const oracles::TargetInfo& info = targets[lane.target]->info();
      groups[{lane.target, route_of(planned.number)}].push_back(
          generate_case(lane.generator, seed_, planned.number, {info.semantics, info.dialect}));
    }
    for (const auto& [key, cases] : groups) {
      oracles::Target& target = *targets[key.first];
      const auto judgements =
          oracles::judge(cases, target, {.route = key.second, .fuel = kCampaignFuel});
      for (size_t index = 0; index < cases.size(); ++index) {
        const oracles::Judgement& judgement = judgements[index];
        ledger_.count(is_finding(judgement.verdict) ? follow_up(cases[index], judgement, key.second,
                                                                target, examining_seconds)
                                                    : judgement.verdict);
        ++cases_;
      }
    }
  }

  /// Returns the verdict that stands.
  oracles::Verdict follow_up(corpus::Case test_case, const oracles::Judgement& judgement,
                             oracles::Route route, oracles::Target& target,
                             double& examining_seconds) {
    const double seen = seconds_since(start_);
    const reports::Finding sighted = reports::describe_finding(judgement, target.info());
    const bool has_time = !options_.adapts || (examining_seconds <= seen * kExaminingShare &&
                                               seen < options_.seconds.value_or(INFINITY));
    switch (ledger_.sighted(sighted, has_time && !is_cut_short())) {
    case Ledger::Sighting::Repeat: return judgement.verdict;
    case Ledger::Sighting::Unconfirmed: return oracles::Verdict::Inconclusive;
    case Ledger::Sighting::Look: break;
    }
    const auto start = Clock::now();
    const auto should_stop = [&] {
      return is_cut_short() || Clock::now() - start > kLongestReduction;
    };
    Examined examined = examine(test_case, target, kCampaignFuel, should_stop);
    if (!is_finding(examined.verdict) && route == oracles::Route::Batch &&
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
  const Clock::time_point start_ = Clock::now();
  std::atomic<int64_t> cases_ = 0;
  std::atomic<bool> has_failed_ = false;
  Clock::time_point last_saved_ = start_;

  /// Guards the listener, and what follows.
  std::mutex mutex_;
  std::vector<Lane> lanes_;
  uint64_t next_case_;
  const uint64_t end_case_;
};

} // namespace

CampaignStatus run_campaign(const CampaignOptions& options, const CampaignListener& listener) {
  return Campaign(options, listener).run();
}

} // namespace tirade::fuzz
