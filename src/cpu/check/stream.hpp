#pragma once

#include "cpu/stream.hpp"

namespace weft::cpu {

/// Gives checked code the longer launch block that it needs, and prints what that code finds. The verdict goes to the
/// launch's record, so that its other parts still run; it is thrown if there is none, or if the kernel cannot go on.
class CheckingStream final : public Stream {
public:
    using Stream::Stream;

    void launch(const core::Code& code, const compiler::Launch& launch) override;
};

} // namespace weft::cpu
