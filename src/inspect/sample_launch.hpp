#pragma once

#include "compiler/pipeline.hpp"
#include "core/device.hpp"
#include "inspect/inspector.hpp"

namespace weft::inspect {

/// A launch that stands in for the program's own, since a tuned variant is built for one.
struct SampleLaunch {
    compiler::Variant variant;
    /// In words, with what had to be assumed.
    std::string description;
};

/// Takes the range and the arguments that the request gives, and guesses a large range if it gives none.
SampleLaunch sampleLaunch(const compiler::Prepared& kernel, const core::DeviceInfo& device,
                          const CompileRequest& request);

/// The NAME of NAME=VALUE.
std::string_view argumentName(std::string_view assignment);

} // namespace weft::inspect
