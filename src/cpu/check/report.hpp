#pragma once

#include "compiler/check/table.hpp"
#include "cpu/check/findings.hpp"

namespace weft::cpu {

/// A finding in words.
struct Report {
    /// The same for every finding of this kind at this place in this kernel.
    std::string identity;
    /// What is wrong and where, for the command's error.
    std::string summary;
    std::string text;
};

Report reportOn(const Finding& finding, const compiler::check::Table& table, const WeftLaunch& launch,
                std::span<const compiler::check::Bounds> arguments);

} // namespace weft::cpu
