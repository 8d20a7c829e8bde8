#pragma once

#include "core/variants.hpp"
#include "cuda/textures.hpp"

namespace weft::cuda {

/// A variant loaded on its GPU.
class Code final : public core::Code {
public:
    Code(Context& context, Textures& textures, const Gpu& gpu, const std::string& native);

    [[nodiscard]] bool usesTextures() const { return !textureUses_.empty(); }

    /// The context must be current. `backwards` is the stream's: whether its last reversible launch ran so.
    void launch(const compiler::Launch& launch, StreamHandle stream, bool& backwards) const;

private:
    [[nodiscard]] std::vector<WeftU64> withTextures(std::span<const std::byte> block, StreamHandle stream) const;

    Textures& textures_;
    Gpu gpu_;
    Plan plan_;
    std::vector<TextureUse> textureUses_;
    OwnedModule module_;
    FunctionHandle function_ = nullptr;
};

/// Generates PTX and has the CUDA driver assemble it. Native code is a record of a Plan, its textures, the entry's name
/// and a cubin.
class Backend final : public core::Backend {
public:
    Backend(Context& context, Textures& textures, const Gpu& gpu) : context_(context), textures_(textures), gpu_(gpu) {}

    [[nodiscard]] std::string identity() const override;
    [[nodiscard]] compiler::Target target() const override { return gpuTarget; }
    [[nodiscard]] std::string generate(const compiler::Variant& variant) const override;
    [[nodiscard]] std::unique_ptr<const core::Code> load(const std::string& native) const override;
    [[nodiscard]] unsigned heatSize() const override { return rivalsPerHeat; }

private:
    [[nodiscard]] std::string assemble(const std::string& ptx, const std::string& kernel) const;

    Context& context_;
    Textures& textures_;
    Gpu gpu_;
};

} // namespace weft::cuda
