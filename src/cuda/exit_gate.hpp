#pragma once

namespace weft::cuda {

/// The CUDA driver takes itself apart at exit, and crashes any other thread that is inside it then. So exit waits a
/// moment for those that hold a pass, and gives no more.
class ExitPass {
public:
    ExitPass() noexcept;
    ExitPass(const ExitPass&) = delete;
    ExitPass& operator=(const ExitPass&) = delete;
    ~ExitPass();

    [[nodiscard]] bool granted() const { return granted_; }

    /// Puts the wait ahead of the exit handlers registered so far. Call it when the driver may have added some.
    static void outrankDriver();

private:
    bool granted_;
};

} // namespace weft::cuda
