#include "cli/commands.h"
#include "cli/common.h"
#include "cli/status_line.h"
#include "fuzz/campaign.h"
#include "reports/known.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

namespace tirade::cli {
namespace {

/// Takes "90", "60s", "1.5h" and "1h30m".
double parse_duration(const std::string& text) {
  static const RE2 part(R"((\d+\.?\d*) ?(s|min|m|h|d|$) ?)");
  static const std::map<std::string, double> unit_seconds = {
      {"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  re2::StringPiece rest(text);
  double seconds = 0;
  double amount = 0;
  for (std::string unit; !rest.empty(); seconds += amount * unit_seconds.at(unit)) {
    if (!RE2::Consume(&rest, part, &amount, &unit)) {
      throw ir::InputError("--time takes a duration such as 60s, 5m or 8h, not '" + text + "'");
    }
  }
  return seconds;
}

fuzz::CampaignOptions campaign_options(const FuzzArguments& arguments) {
  fuzz::CampaignOptions options{.targets = arguments.targets,
                                .generators = fuzz::generators_named(arguments.generators),
                                .runs = arguments.runs,
                                .seed = arguments.seed,
                                .jobs = arguments.jobs,
                                .adapts = !arguments.no_adapt,
                                .folder = arguments.output};
  if (!arguments.time.empty()) {
    options.seconds = parse_duration(arguments.time);
  }
  if (!RE2::FullMatch(arguments.shard, R"((\d{1,6})/(\d{1,6}))", &options.shard, &options.shards) ||
      options.shard >= options.shards) {
    throw ir::InputError("--shard takes I/N with I from 0 to N-1, not '" + arguments.shard + "'");
  }
  return options;
}

std::string status_text(const fuzz::CampaignStatus& status) {
  const auto seconds = static_cast<int>(status.seconds);
  std::string text =
      fmt::format("{}:{:02}:{:02}  {} cases  {:.0f}/s  {} findings ", seconds / 3600,
                  seconds / 60 % 60, seconds % 60, status.all.totals.cases(),
                  static_cast<double>(status.cases) / status.seconds, status.all.findings.size());
  for (const std::string_view verdict : oracles::kVerdictNames) {
    if (const auto count = status.all.totals.verdicts.find(std::string(verdict));
        count != status.all.totals.verdicts.end()) {
      text += fmt::format(" {}:{}", verdict, count->second);
    }
  }
  return text;
}

bool is_known(const reports::Finding& finding, const reports::KnownBugs& known) {
  return known.contains({finding.compiler, finding.signature});
}

nlohmann::json campaign_json(const fuzz::CampaignStatus& status, const reports::KnownBugs& known,
                             const std::string& folder) {
  const reports::Totals& totals = status.all.totals;
  nlohmann::json result = {{"cases", totals.cases()},   {"verdicts", totals.verdicts},
                           {"seconds", totals.seconds}, {"cpu_seconds", totals.cpu_seconds},
                           {"seed", status.seed},       {"findings", nlohmann::json::array()}};
  for (const std::string_view verdict : oracles::kVerdictNames) {
    result["verdicts"].emplace(verdict, 0);
  }
  for (const reports::Finding& finding : status.all.findings) {
    result["findings"].push_back({{"id", finding.id},
                                  {"target", finding.target},
                                  {"verdict", finding.verdict},
                                  {"valid", bool_or_null(finding.valid)},
                                  {"signature", finding.signature},
                                  {"pass", text_or_null(finding.pass)},
                                  {"message", finding.message},
                                  {"count", finding.count},
                                  {"known", is_known(finding, known)},
                                  {"first_seen_seconds", finding.first_seen_seconds},
                                  {"reproducer", reports::reproducer_path(folder, finding)}});
  }
  return result;
}

void print_campaign(const fuzz::CampaignStatus& status, const reports::KnownBugs& known,
                    const std::string& folder) {
  for (const reports::Finding& finding : status.all.findings) {
    fmt::print("{:<19} {:>6}x  {}{}\n", printable(finding.id), finding.count,
               printable(finding.signature), is_known(finding, known) ? " (known)" : "");
  }
  fmt::print("{}\nSeed {}. Results are in {}/index.html\n", status_text(status), status.seed,
             printable(folder));
}

} // namespace

int run_fuzz(const FuzzArguments& arguments, bool json) {
  const fuzz::CampaignOptions options = campaign_options(arguments);
  reports::KnownBugs known;
  for (const std::string& folder : arguments.known) {
    known.merge(reports::read_known_bugs(folder));
  }
  catch_interrupts();
  const fuzz::CampaignStatus status = [&] {
    StatusLine line;
    return fuzz::run_campaign(
        options,
        {.is_interrupted = is_interrupted,
         .on_status = [&](const fuzz::CampaignStatus& now) { line.show(status_text(now)); },
         .on_finding =
             [&](const reports::Finding& finding, const std::string& reproducer) {
               line.announce(fmt::format("{} {}\n    {}",
                                         is_known(finding, known) ? "known" : "found",
                                         finding.signature, reproducer));
             }});
  }();
  if (json) {
    print_json(campaign_json(status, known, options.folder));
  } else {
    print_campaign(status, known, options.folder);
  }
  const bool all_known = std::ranges::all_of(
      status.all.findings, [&](const auto& finding) { return is_known(finding, known); });
  return all_known ? kNothingFound : kFinding;
}

} // namespace tirade::cli
