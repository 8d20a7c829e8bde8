#pragma once

#include "core/variants.hpp"
#include "cuda/codegen/ptx.hpp"
#include "cuda/context.hpp"

namespace weft::cuda {

/// A variant loaded on its GPU.
class Code final : public core::Code {
public:
    Code(Context& context, const Gpu& gpu, const Plan& plan, const char* entry, const void* cubin);

    /// The context must be current.
    void launch(const compiler::Launch& launch, StreamHandle stream) const;

private:
    Gpu gpu_;
    Plan plan_;
    OwnedModule module_;
    FunctionHandle function_ = nullptr;
};

/// Generates PTX and has the CUDA driver assemble it. Native code is a Plan, the entry's name, and a cubin.
class Backend final : public core::Backend {
public:
    Backend(Context& context, const Gpu& gpu) : context_(context), gpu_(gpu) {}

    [[nodiscard]] std::string identity() const override;
    [[nodiscard]] compiler::Target target() const override { return gpuTarget; }
    [[nodiscard]] std::string generate(const compiler::Variant& variant) const override;
    [[nodiscard]] std::unique_ptr<const core::Code> load(const std::string& native) const override;

private:
    [[nodiscard]] std::string assemble(const std::string& ptx, const std::string& kernel) const;

    Context& context_;
    Gpu gpu_;
};

} // namespace weft::cuda
