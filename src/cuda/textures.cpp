#include "cuda/textures.hpp"

#include "core/image_format.hpp"

#include <algorithm>
#include <cstring>

namespace weft::cuda {
namespace {

// What every GPU asks of a plane in ordinary memory.
constexpr std::size_t startAlignment = 512;
constexpr std::size_t pitchAlignment = 32;

/// Of every format that builtins/image/read.cl may give to the texture units.
std::pair<ChannelFormat, unsigned> channelFormatAndBytes(const WeftImage& image) {
    if (image.channel_order == CL_sRGBA || image.channel_order == CL_sBGRA)
        return {ChannelFormat::None, 1};
    switch (image.channel_type) {
    case CL_UNORM_INT8: return {ChannelFormat::U8, 1};
    case CL_UNORM_INT16: return {ChannelFormat::U16, 2};
    case CL_SNORM_INT16: return {ChannelFormat::S16, 2};
    case CL_HALF_FLOAT: return {ChannelFormat::Half, 2};
    case CL_FLOAT: return {ChannelFormat::Float, 4};
    default: return {ChannelFormat::None, 1};
    }
}

AddressMode addressModeOf(std::uint32_t sampler) {
    switch (sampler & WEFT_ADDRESS_MASK) {
    case WEFT_ADDRESS_CLAMP_TO_EDGE: return AddressMode::Clamp;
    case WEFT_ADDRESS_REPEAT: return AddressMode::Wrap;
    case WEFT_ADDRESS_MIRRORED_REPEAT: return AddressMode::Mirror;
    default: return AddressMode::Border;
    }
}

} // namespace

/// One image as the texture units see it, with a texture for each sampler.
class Textures::Source {
public:
    Source(Context& context, const WeftImage& image, unsigned dimensions)
        : context_(context), image_(image), dimensions_(dimensions),
          texelBytes_(core::texelBytes({image.channel_order, image.channel_type})), copy_(context) {
        const auto [format, channelBytes] = channelFormatAndBytes(image);
        const auto channels = static_cast<unsigned>(texelBytes_ / channelBytes);
        if (dimensions == 2 && image.data % startAlignment == 0 && image.row_pitch % pitchAlignment == 0) {
            source_ = {TextureSource::Rows, image.data, format, channels, image.width, image.height, image.row_pitch};
            return;
        }
        const ArrayShape shape{{image.width, image.height, dimensions == 3 ? image.depth : 0}, format, channels};
        check(driver().createArray(copy_.out(), &shape), "make room for a texture");
        source_.address = core::addressOf(copy_.get());
    }

    [[nodiscard]] bool shows(const WeftImage& image, unsigned dimensions) const {
        return dimensions == dimensions_ && std::memcmp(&image, &image_, offsetof(WeftImage, version)) == 0;
    }

    /// Each stream makes the copy for itself, since it cannot tell when another's is done.
    void refresh(std::uint32_t version, StreamHandle stream) {
        if (!copy_.get())
            return;
        if (std::exchange(version_, version) != version || version == 0)
            refreshed_.clear();
        if (std::ranges::count(refreshed_, stream) > 0)
            return;
        // A slice's pitch need not be whole rows, which CUDA's copies ask for.
        const bool whole = image_.slice_pitch % image_.row_pitch == 0;
        for (std::size_t slice = 0; slice < (whole ? 1 : image_.depth); ++slice) {
            const BoxCopy box{
                .from = {.address = image_.data + slice * image_.slice_pitch,
                         .rowPitch = image_.row_pitch,
                         .rowsPerSlice = std::max<std::size_t>(image_.slice_pitch / image_.row_pitch, image_.height)},
                .to = {.origin = {0, 0, slice, 0}, .type = MemoryType::Array, .array = copy_.get()},
                .bytes = image_.width * texelBytes_,
                .rows = image_.height,
                .slices = whole ? image_.depth : 1};
            check(driver().copyBox(&box, stream), "copy a texture");
        }
        refreshed_.push_back(stream);
    }

    TextureHandle texture(std::uint32_t sampler) {
        auto& texture = textures_.try_emplace(sampler, context_).first->second;
        if (texture.get() == 0) {
            TextureSampling sampling;
            sampling.modes.fill(addressModeOf(sampler));
            sampling.flags = (sampler & WEFT_NORMALIZED_COORDS) != 0 ? TextureSampling::normalizedCoordinates : 0;
            check(driver().createTexture(texture.out(), &source_, &sampling, nullptr), "create a texture");
        }
        return texture.get();
    }

private:
    Context& context_;
    WeftImage image_;
    unsigned dimensions_;
    std::size_t texelBytes_;
    TextureSource source_;
    Owned<ArrayHandle, &Driver::destroyArray> copy_;
    std::uint32_t version_ = 0;
    std::vector<StreamHandle> refreshed_;
    std::map<std::uint32_t, Owned<TextureHandle, &Driver::destroyTexture>> textures_;
};

Textures::Textures(Context& context) : context_(context) {}

Textures::~Textures() = default;

TextureHandle Textures::find(const WeftImage& image, const TextureUse& use, StreamHandle stream) {
    if (channelFormatAndBytes(image).first == ChannelFormat::None || (use.dimensions == 2 && image.depth > 1))
        return 0;
    const std::scoped_lock lock(mutex_);
    auto [first, last] = sources_.equal_range(image.data);
    auto found =
        std::find_if(first, last, [&](const auto& entry) { return entry.second.source->shows(image, use.dimensions); });
    if (found == last) {
        while (first != last)
            first = first->second.orphaned ? sources_.erase(first) : std::next(first);
        found = sources_.emplace(image.data, Entry{std::make_unique<Source>(context_, image, use.dimensions)});
    }
    auto& [source, orphaned] = found->second;
    orphaned = false;
    source->refresh(image.version, stream);
    return source->texture(use.sampler);
}

void Textures::orphan(core::Address start, std::size_t bytes) noexcept {
    const std::scoped_lock lock(mutex_);
    std::for_each(sources_.lower_bound(start), sources_.lower_bound(start + bytes),
                  [](auto& entry) { entry.second.orphaned = true; });
}

void Textures::forget(core::Address start, std::size_t bytes) noexcept {
    const std::scoped_lock lock(mutex_);
    sources_.erase(sources_.lower_bound(start), sources_.lower_bound(start + bytes));
}

} // namespace weft::cuda
