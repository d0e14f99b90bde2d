#pragma once

#include "oracles/judge.h"

namespace tirade::reports {

/// `report.md`, with the headings of TVM's bug template, ready to be posted.
std::string write_report(const oracles::Judgement& judgement, const oracles::TargetInfo& target,
                         const std::string& reproducer);

} // namespace tirade::reports
