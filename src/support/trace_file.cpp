#include "support/trace_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

namespace weft {
namespace {

constexpr std::string_view ending = "\n]\n";
constexpr off_t emptyBytes = 1 + ending.size();

/// Locks on these two bytes say who has the file open, and who is writing. A forked child shares the first kind of
/// lock with its parent, and not the second.
enum LockedByte : std::uint8_t { Presence, Writing };

void check(bool succeeded, int cause = 0) {
    if (!succeeded)
        throw std::system_error(cause != 0 ? cause : errno, std::generic_category());
}

bool setLock(int descriptor, int command, LockedByte byte, short type) {
    const struct flock lock{.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1, .l_pid = 0};
    return TEMP_FAILURE_RETRY(fcntl(descriptor, command, &lock)) == 0;
}

class WritingLock {
public:
    explicit WritingLock(int descriptor) : descriptor_(descriptor) { setLock(descriptor, F_SETLKW, Writing, F_WRLCK); }
    WritingLock(const WritingLock&) = delete;
    WritingLock& operator=(const WritingLock&) = delete;
    ~WritingLock() { setLock(descriptor_, F_SETLK, Writing, F_UNLCK); }

private:
    int descriptor_;
};

} // namespace

TraceFile::TraceFile(const std::string& path) : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    check(descriptor_ >= 0);
    try {
        join();
    } catch (...) {
        close(descriptor_);
        throw;
    }
}

TraceFile::~TraceFile() {
    close(descriptor_);
}

void TraceFile::join() {
    struct stat status{};
    rlimit limit{};
    check(fstat(descriptor_, &status) == 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0);
    if (!S_ISREG(status.st_mode))
        throw std::runtime_error("it is not a regular file");
    inode_ = status.st_ino;
    sizeLimit_ = limit.rlim_cur;

    if (setLock(descriptor_, F_OFD_SETLK, Presence, F_WRLCK)) {
        check(ftruncate(descriptor_, 0) == 0);
        extend({});
    }
    check(setLock(descriptor_, F_OFD_SETLKW, Presence, F_RDLCK));
}

void TraceFile::append(std::string_view event) const {
    const WritingLock lock(descriptor_);
    extend(event);
}

void TraceFile::extend(std::string_view event) const {
    struct stat status{};
    // The host may have closed the descriptor, and reused its number.
    check(fstat(descriptor_, &status) == 0 && status.st_ino == inode_, EBADF);
    const off_t end = status.st_size < emptyBytes ? 0 : status.st_size - std::ssize(ending);
    std::string text = end == 0 ? "[" : status.st_size == emptyBytes ? "" : ",";
    if (!event.empty())
        text.append("\n").append(event);
    text += ending;
    // A write past the limit would kill the host with a signal.
    check(end + text.size() <= sizeLimit_, EFBIG);

    const ssize_t written = pwrite(descriptor_, text.data(), text.size(), end);
    if (written == std::ssize(text))
        return;
    const int cause = written < 0 ? errno : ENOSPC;
    check(end == 0 ||
          (ftruncate(descriptor_, status.st_size) == 0 && pwrite(descriptor_, ending.data(), ending.size(), end) >= 0));
    check(false, cause);
}

} // namespace weft
