#pragma once

#include <functional>
#include <string>

namespace host {

struct ChildResult {
    enum End { Returned, Threw, Crashed, TimedOut };

    End end;
    /// What the function returned, or else what went wrong.
    std::string text;
};

/// Runs a function in a copy of this process. The ICD loader and drivers read their settings once, so each setting
/// needs a process of its own; the caller must not have used OpenCL yet.
ChildResult inChildProcess(unsigned timeoutSeconds, const std::function<std::string()>& function);

} // namespace host
