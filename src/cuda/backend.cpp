#include "cuda/backend.hpp"

#include "support/error.hpp"
#include "support/record.hpp"
#include "support/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace weft::cuda {
namespace {

/// Smaller buffers stay in the cache in whatever order the blocks run.
constexpr std::uint64_t cachedBytes = 8 << 20;

} // namespace

Code::Code(Context& context, Textures& textures, const Gpu& gpu, const std::string& native)
    : textures_(textures), gpu_(gpu), module_(context) {
    RecordReader reader(native);
    std::memcpy(&plan_, reader.text().data(), sizeof plan_);
    textureUses_.resize(reader.number());
    for (TextureUse& use : textureUses_)
        for (std::uint32_t* field : {&use.offset, &use.sampler, &use.dimensions})
            *field = reader.number();
    const std::string entry(reader.text());
    const std::string cubin(reader.text());

    const Context::Current current(context);
    check(driver().loadModule(module_.out(), cubin.data()), "load a kernel");
    check(driver().findFunction(&function_, module_.get(), entry.c_str()), "load a kernel");
    if (plan_.merged)
        return;

    // A kernel gets more than 48 KiB of local memory only by asking. Inline PTX may have declared some of it.
    int declared = 0;
    check(driver().functionAttribute(&declared, FunctionAttribute::StaticSharedBytes, function_), "load a kernel");
    check(driver().setFunctionAttribute(function_, FunctionAttribute::MaxDynamicSharedBytes,
                                        context.attribute(Attribute::MaxSharedBytes) - declared),
          "load a kernel");
}

std::vector<WeftU64> Code::withTextures(std::span<const std::byte> block, StreamHandle stream) const {
    std::vector<WeftU64> words(texturesAfter(block.size()) / sizeof(WeftU64));
    std::memcpy(words.data(), block.data(), block.size());
    for (const TextureUse& use : textureUses_)
        words.push_back(textures_.find(*reinterpret_cast<const WeftImage*>(&block[use.offset]), use, stream));
    return words;
}

void Code::launch(const compiler::Launch& launch, StreamHandle stream, bool& backwards) const {
    const auto [threads, blocks, sharedBytes, shares] = gridFor(plan_, launch.header(), gpu_);

    Placement placement;
    const bool turns = plan_.reversible && launch.largestBuffer >= cachedBytes;
    backwards = backwards != turns;
    if (turns && backwards)
        placement.mirror = {shares[0] - 1, shares[1] - 1, shares[2] - 1};
    std::array<const void*, 2> parameters = {launch.block.data(), &placement};
    std::vector<WeftU64> extended;
    if (usesTextures()) {
        extended = withTextures(launch.block, stream);
        parameters[0] = extended.data();
    }
    // Core splits the application's groups to fit the grid, but merged ones have a shape of their own.
    auto& first = placement.first;
    const auto count = [&](unsigned d) { return static_cast<unsigned>(std::min(blocks[d] - first[d], maxGrid[d])); };
    for (first[2] = 0; first[2] < blocks[2]; first[2] += maxGrid[2])
        for (first[1] = 0; first[1] < blocks[1]; first[1] += maxGrid[1])
            for (first[0] = 0; first[0] < blocks[0]; first[0] += maxGrid[0])
                check(driver().launch(function_, count(0), count(1), count(2), threads[0], threads[1], threads[2],
                                      sharedBytes, stream, parameters.data(), nullptr),
                      "launch a kernel");
}

std::string Backend::identity() const {
    return fmt::format("sm_{} x {}, CUDA {} {}", gpu_.capability, gpu_.multiprocessors, gpu_.driverVersion,
                       settings().tile);
}

std::string Backend::generate(const compiler::Variant& variant) const {
    const std::optional<Ptx> ptx = generatePtx(variant, gpu_);
    if (!ptx)
        return {};
    RecordWriter writer;
    writer.add(std::string_view(reinterpret_cast<const char*>(&ptx->plan), sizeof(Plan))).add(ptx->textures.size());
    for (const TextureUse& use : ptx->textures)
        writer.add(use.offset).add(use.sampler).add(use.dimensions);
    return writer.add(ptx->entry).add(assemble(ptx->text, variant.kernel.info.name)).bytes();
}

std::unique_ptr<const core::Code> Backend::load(const std::string& native) const {
    return std::make_unique<Code>(context_, textures_, gpu_, native);
}

std::string Backend::assemble(const std::string& ptx, const std::string& kernel) const {
    const Context::Current current(context_);
    std::array<char, 4096> errors{};
    std::array options = {LinkOption::ErrorLog, LinkOption::ErrorLogBytes};
    std::array<void*, 2> values = {errors.data(), core::pointerTo(errors.size() - 1)};
    OwnedLink link(context_);
    check(driver().createLink(options.size(), options.data(), values.data(), link.out()), "assemble a kernel");

    void* cubin = nullptr;
    std::size_t bytes = 0;
    Status status = driver().addToLink(link.get(), LinkInput::Ptx, ptx.c_str(), ptx.size() + 1, kernel.c_str(), 0,
                                       nullptr, nullptr);
    if (status == Status::Success)
        status = driver().completeLink(link.get(), &cubin, &bytes);
    ExitPass::outrankDriver();
    require(status == Status::Success || errors[0] == 0, CL_INVALID_PROGRAM_EXECUTABLE,
            "the CUDA driver rejected the PTX of {}: {}", kernel, errors.data());
    check(status, "assemble a kernel");
    return {static_cast<const char*>(cubin), bytes};
}

} // namespace weft::cuda
