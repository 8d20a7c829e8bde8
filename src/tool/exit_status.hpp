#pragma once

namespace weft::tool {

/// Those from 125 on are only for `weft run`, and are as in the shell.
enum ExitStatus : int {
    Success = 0,
    Failure = 1,
    BadUsage = 2,
    Findings = 3,
    CannotPrepare = 125,
    CannotExecute = 126,
    NotFound = 127,
    /// Plus the signal's number.
    Signalled = 128,
};

} // namespace weft::tool
