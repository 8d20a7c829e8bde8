#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <sys/types.h>

namespace weft {

/// A JSON array with one event on each line, which any number of processes add to. It is complete after every event,
/// so a process may end in any way. Failures throw std::runtime_error.
class TraceFile {
public:
    /// Starts the file afresh, unless another process has it open in this way.
    explicit TraceFile(const std::string& path);
    TraceFile(const TraceFile&) = delete;
    TraceFile& operator=(const TraceFile&) = delete;
    ~TraceFile();

    /// Not thread-safe.
    void append(std::string_view event) const;

private:
    void join();
    /// Writes at the end of the array, which it closes again.
    void extend(std::string_view event) const;

    int descriptor_;
    ino_t inode_ = 0;
    std::uint64_t sizeLimit_ = 0;
};

} // namespace weft
