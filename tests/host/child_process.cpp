#include "host/child_process.hpp"

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace host {
namespace {

constexpr int threwStatus = 111;

[[noreturn]] void runChild(int output, const std::function<std::string()>& function) {
    int status = 0;
    std::string text;
    try {
        text = function();
    } catch (const std::exception& error) {
        text = error.what();
        status = threwStatus;
    }
    std::ignore = write(output, text.data(), text.size()); // A blocking pipe takes all of it.
    std::fflush(nullptr);
    _exit(status);
}

std::string readAll(int input) {
    std::string text;
    std::array<char, 1 << 16> chunk{};
    for (ssize_t count = 0; (count = read(input, chunk.data(), chunk.size())) > 0;)
        text.append(chunk.data(), count);
    return text;
}

} // namespace

ChildResult inChildProcess(unsigned timeoutSeconds, const std::function<std::string()>& function) {
    std::fflush(nullptr);
    std::array<int, 2> ends{};
    const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        throw std::system_error(errno, std::generic_category(), "starting a child process");
    if (child == 0) {
        close(ends[0]);
        alarm(timeoutSeconds);
        runChild(ends[1], function);
    }
    close(ends[1]);
    const std::string text = readAll(ends[0]);
    close(ends[0]);

    int status = 0;
    waitpid(child, &status, 0);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return {ChildResult::TimedOut, "no result after " + std::to_string(timeoutSeconds) + " s"};
    if (WIFSIGNALED(status))
        return {ChildResult::Crashed, strsignal(WTERMSIG(status))};
    if (WEXITSTATUS(status) == threwStatus)
        return {ChildResult::Threw, text};
    if (WEXITSTATUS(status) != 0)
        return {ChildResult::Crashed, "exit status " + std::to_string(WEXITSTATUS(status))};
    return {ChildResult::Returned, text};
}

} // namespace host
