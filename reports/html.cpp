#include "reports/html.h"

#include <cstring>
#include <fmt/core.h>

namespace tirade::reports {
namespace {

constexpr std::string_view kPage = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<title>Tirade campaign</title>
<style>
  :root {{ color-scheme: light dark; font: 15px system-ui, sans-serif; }}
  body {{ margin: 2em; }}
  table {{ border-collapse: collapse; }}
  th, td {{ border-bottom: 1px solid #8886; padding: .4em .8em; text-align: left; }}
  td:first-child, td:last-child {{ white-space: nowrap; }}
</style>
<h1>{} findings</h1>
<p>{} cases in {:.0f} seconds{}.</p>
<table>
<tr><th>Finding<th>Target<th>Valid<th>Pass<th>Message<th>Count<th>Files
{}</table>
</html>
)";

std::string as_html(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    escaped += std::strchr("&<>\"'", letter) != nullptr ? fmt::format("&#{};", int{letter})
                                                        : std::string(1, letter);
  }
  return escaped;
}

} // namespace

std::string write_index(const Totals& totals, std::span<const Finding> findings) {
  std::string counts;
  for (const auto& [verdict, count] : totals.verdicts) {
    counts += fmt::format("{} {} {}", counts.empty() ? ":" : ",", count, as_html(verdict));
  }
  std::string rows;
  for (const Finding& finding : findings) {
    const char* valid = !finding.valid ? "unknown" : *finding.valid ? "yes" : "no";
    rows += fmt::format(R"(<tr><td>{0}<td>{1}<td>{2}<td>{3}<td>{4}<td>{5}<td>)"
                        R"(<a href="findings/{0}/repro.py">repro.py</a> )"
                        R"(<a href="findings/{0}/report.md">report.md</a>)"
                        "\n",
                        as_html(finding.id), as_html(finding.target), valid, as_html(finding.pass),
                        as_html(finding.message), finding.count);
  }
  return fmt::format(kPage, findings.size(), totals.cases(), totals.seconds, counts, rows);
}

} // namespace tirade::reports
