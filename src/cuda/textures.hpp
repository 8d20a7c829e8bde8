#pragma once

#include "cuda/codegen/ptx.hpp"
#include "cuda/context.hpp"

#include <map>

namespace weft::cuda {

/// The texture objects of one GPU's images. The texture units read an aligned plane where it lies. Any other image
/// needs a copy in their own layout, which is renewed when the image's version changes. Thread-safe.
class Textures {
public:
    explicit Textures(Context& context);
    ~Textures();

    /// For a launch that comes next in `stream`. Zero if kernels filter this image by themselves. The context must be
    /// current.
    TextureHandle find(const WeftImage& image, const TextureUse& use, StreamHandle stream);

    /// Notes that the images in this memory are gone. A like image may take theirs over, and any other drops them.
    void orphan(core::Address start, std::size_t bytes) noexcept;
    /// Drops those of images in memory that is about to be freed.
    void forget(core::Address start, std::size_t bytes) noexcept;

private:
    class Source;

    struct Entry {
        std::unique_ptr<Source> source;
        bool orphaned = false;
    };

    Context& context_;
    std::mutex mutex_;
    std::multimap<core::Address, Entry> sources_;
};

} // namespace weft::cuda
