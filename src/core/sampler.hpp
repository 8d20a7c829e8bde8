#pragma once

#include "builtins/abi.h"
#include "core/context.hpp"

#include <span>
#include <vector>

namespace weft::core {

struct SamplerState {
    bool normalized = true;
    cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
    cl_filter_mode filter = CL_FILTER_NEAREST;

    /// The sampler as a kernel's argument.
    [[nodiscard]] WeftU32 bits() const {
        // The addressing modes come in the same order in both lists.
        return (normalized ? WEFT_NORMALIZED_COORDS : 0) | (addressing - CL_ADDRESS_NONE) * WEFT_ADDRESS_CLAMP_TO_EDGE |
               (filter == CL_FILTER_LINEAR ? WEFT_FILTER_LINEAR : WEFT_FILTER_NEAREST);
    }
};

class Sampler final : public ContextObject<cl_sampler, CL_INVALID_SAMPLER> {
public:
    Sampler(Context& context, const SamplerState& state, std::vector<cl_sampler_properties> properties)
        : ContextObject(context), state_(state), properties_(std::move(properties)) {}

    [[nodiscard]] const SamplerState& state() const { return state_; }
    [[nodiscard]] std::span<const cl_sampler_properties> properties() const { return properties_; }

private:
    SamplerState state_;
    std::vector<cl_sampler_properties> properties_;
};

} // namespace weft::core
