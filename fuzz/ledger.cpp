#include "fuzz/ledger.h"

#include <algorithm>

namespace tirade::fuzz {

Ledger::Ledger(reports::Store& store) : store_(store), totals_(store.totals()) {
  for (const reports::Finding& finding : store.findings()) {
    findings_.emplace(finding.id, finding);
    symptom_of(finding).finding = finding.id;
  }
}

Ledger::Symptom& Ledger::symptom_of(const reports::Finding& failure) {
  return symptoms_[failure.compiler + (failure.valid != false ? " " : " invalid ") +
                   failure.symptom];
}

void Ledger::end_look(Symptom& symptom, bool was_fruitful) {
  symptom.is_being_examined = false;
  symptom.fruitless_looks = was_fruitful ? 0 : std::min(symptom.fruitless_looks + 1, 20);
  symptom.next_look = symptom.sightings + (int64_t{1} << symptom.fruitless_looks);
}

Ledger::Sighting Ledger::sighted(const reports::Finding& failure, bool has_time) {
  const std::scoped_lock lock(mutex_);
  Symptom& symptom = symptom_of(failure);
  ++symptom.sightings;
  if (const auto same = findings_.find(failure.id); same != findings_.end()) {
    ++same->second.count;
    return Sighting::Repeat;
  }
  const bool is_due =
      symptom.sightings >= symptom.next_look && (has_time || symptom.finding.empty());
  if (is_due && !symptom.is_being_examined) {
    symptom.is_being_examined = true;
    return Sighting::Look;
  }
  if (!symptom.finding.empty()) {
    ++findings_.at(symptom.finding).count;
    return Sighting::Repeat;
  }
  symptom.uncounted += symptom.is_being_examined ? 1 : 0;
  return symptom.is_being_examined ? Sighting::Repeat : Sighting::Unconfirmed;
}

bool Ledger::found(const reports::Finding& sighted, const reports::Finding& finding,
                   const reports::FindingFiles& files) {
  const std::scoped_lock lock(mutex_);
  const bool is_new = !findings_.contains(finding.id);
  if (is_new) {
    reports::Finding dated = finding;
    dated.first_seen_seconds += totals_.seconds;
    store_.add(dated, files);
    findings_.emplace(finding.id, std::move(dated));
  }
  Symptom& symptom = symptom_of(sighted);
  findings_.at(finding.id).count += std::exchange(symptom.uncounted, 0) + (is_new ? 0 : 1);
  // A cause that turns up twice is the likelier one behind the repeats that get no look.
  if (symptom.finding.empty() || !is_new) {
    symptom.finding = finding.id;
  }
  end_look(symptom, is_new);
  return is_new;
}

void Ledger::dismissed(const reports::Finding& sighted) {
  const std::scoped_lock lock(mutex_);
  end_look(symptom_of(sighted), false);
}

void Ledger::count(oracles::Verdict verdict) {
  const std::scoped_lock lock(mutex_);
  ++totals_.verdicts[std::string(to_string(verdict))];
}

Ledger::Snapshot Ledger::snapshot(double seconds, double cpu_seconds) const {
  const std::scoped_lock lock(mutex_);
  Snapshot snapshot{totals_, {}};
  snapshot.totals.seconds += seconds;
  snapshot.totals.cpu_seconds += cpu_seconds;
  for (const auto& [id, finding] : findings_) {
    snapshot.findings.push_back(finding);
  }
  std::ranges::sort(snapshot.findings, reports::ranks_before);
  return snapshot;
}

void Ledger::checkpoint(const Snapshot& snapshot, uint64_t seed, const std::string& shard,
                        uint64_t next_case) {
  const std::scoped_lock lock(mutex_);
  store_.checkpoint(snapshot.totals, snapshot.findings, seed, shard, next_case);
}

} // namespace tirade::fuzz
