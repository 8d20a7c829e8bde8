// Whether someone is looking for a fault in this process's kernels. Each answer is found once.
#pragma once

namespace weft {

/// Whether WEFT_CHECK makes the CPU device a checker.
bool checking();

/// Whether a debugger, or any other tracer, was attached when this was first asked.
bool underDebugger();

} // namespace weft
