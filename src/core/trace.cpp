#include "core/trace.hpp"

#include "compiler/json.hpp"
#include "core/queue.hpp"
#include "support/error.hpp"
#include "support/fork.hpp"
#include "support/function_ref.hpp"
#include "support/log.hpp"
#include "support/newer_api.hpp"
#include "support/settings.hpp"
#include "support/trace_file.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <pthread.h>
#include <set>
#include <unistd.h>

namespace weft::core::trace {
namespace {

using compiler::jsonString;

/// A lane's track is numbered like a thread, above any id that Linux gives a real one.
constexpr int firstLaneTrack = 1 << 22;

std::string commandName(cl_command_type type) {
    switch (type) {
    case CL_COMMAND_NATIVE_KERNEL: return "native kernel";
    case CL_COMMAND_READ_BUFFER:
    case CL_COMMAND_READ_BUFFER_RECT: return "read buffer";
    case CL_COMMAND_WRITE_BUFFER:
    case CL_COMMAND_WRITE_BUFFER_RECT: return "write buffer";
    case CL_COMMAND_COPY_BUFFER:
    case CL_COMMAND_COPY_BUFFER_RECT: return "copy buffer";
    case CL_COMMAND_FILL_BUFFER: return "fill buffer";
    case CL_COMMAND_MAP_BUFFER: return "map buffer";
    case CL_COMMAND_READ_IMAGE: return "read image";
    case CL_COMMAND_WRITE_IMAGE: return "write image";
    case CL_COMMAND_COPY_IMAGE: return "copy image";
    case CL_COMMAND_COPY_IMAGE_TO_BUFFER: return "copy image to buffer";
    case CL_COMMAND_COPY_BUFFER_TO_IMAGE: return "copy buffer to image";
    case CL_COMMAND_FILL_IMAGE: return "fill image";
    case CL_COMMAND_MAP_IMAGE: return "map image";
    case CL_COMMAND_UNMAP_MEM_OBJECT: return "unmap";
    case CL_COMMAND_MIGRATE_MEM_OBJECTS:
    case CL_COMMAND_MIGRATEMEM_INTEL:
    case CL_COMMAND_SVM_MIGRATE_MEM: return "migrate";
    case CL_COMMAND_MEMCPY_INTEL:
    case CL_COMMAND_SVM_MEMCPY: return "copy shared memory";
    case CL_COMMAND_MEMFILL_INTEL:
    case CL_COMMAND_SVM_MEMFILL: return "fill shared memory";
    case CL_COMMAND_SVM_MAP: return "map shared memory";
    case CL_COMMAND_SVM_UNMAP: return "unmap shared memory";
    case CL_COMMAND_SVM_FREE: return "free shared memory";
    case CL_COMMAND_MEMADVISE_INTEL: return "advise on shared memory";
    case CL_COMMAND_MARKER: return "marker";
    case CL_COMMAND_BARRIER: return "barrier";
    case CL_COMMAND_COMMAND_BUFFER_KHR: return "command buffer";
    case CL_COMMAND_SEMAPHORE_WAIT_KHR: return "wait for semaphores";
    case CL_COMMAND_SEMAPHORE_SIGNAL_KHR: return "signal semaphores";
    case CL_COMMAND_NDRANGE_KERNEL:
    case CL_COMMAND_TASK: return "empty launch";
    default: return fmt::format("command {:#x}", type);
    }
}

std::string microseconds(std::uint64_t nanoseconds) {
    return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

struct Slice {
    std::string name;
    std::string_view category;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    /// The members of a JSON object.
    std::string arguments = {};

    void add(std::string_view key, std::string_view json) {
        arguments += fmt::format(R"({}"{}":{})", arguments.empty() ? "" : ",", key, json);
    }
};

class Timeline {
public:
    explicit Timeline(const std::string& path) : file_(path) {
        onFork([this] { mutex_.lock(); },
               [this](bool inChild) {
                   if (inChild) {
                       process_ = 0;
                       threads_.clear();
                       lanes_.clear();
                   }
                   mutex_.unlock();
               });
    }

    /// Runs `write` alone. If it fails, the trace ends there and the program goes on.
    void update(FunctionRef<void()> write) noexcept {
        const std::scoped_lock lock(mutex_);
        if (stopped_)
            return;
        try {
            if (process_ == 0) {
                process_ = getpid();
                writeName("process_name", process_, program_invocation_short_name);
            }
            write();
        } catch (const std::exception& error) {
            stopped_ = true;
            warn("the trace in {} ends here: {}", settings().trace, error.what());
        }
    }

    void addToThread(const Slice& slice) {
        const pid_t thread = gettid();
        if (threads_.insert(thread).second) {
            std::array<char, 16> name{};
            pthread_getname_np(pthread_self(), name.data(), name.size());
            writeName("thread_name", thread, name.data());
        }
        writeSlice(slice, thread);
    }

    void addToLane(Slice slice, const Lane* lane, const std::string& device) {
        const int number = static_cast<int>(lanes_.size());
        const auto [entry, added] = lanes_.try_emplace({lane, device}, Track{.id = firstLaneTrack + number});
        Track& track = entry->second;
        if (added)
            writeName("thread_name", track.id, fmt::format("{}, queue {}", device, number + 1));
        // A GPU's times are rounded, and viewers drop slices that overlap.
        slice.start = std::max(slice.start, track.end);
        track.end = slice.end = std::max(slice.end, slice.start);
        writeSlice(slice, track.id);
    }

private:
    struct Track {
        int id;
        std::uint64_t end = 0;
    };

    void writeName(std::string_view kind, int track, std::string_view name) {
        file_.append(fmt::format(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}}}})", kind, process_,
                                 track, jsonString(name)));
    }

    void writeSlice(const Slice& slice, int track) {
        file_.append(
            fmt::format(R"({{"ph":"X","cat":"{}","name":{},"ts":{},"dur":{},"pid":{},"tid":{},"args":{{{}}}}})",
                        slice.category, jsonString(slice.name), microseconds(slice.start),
                        microseconds(slice.end - slice.start), process_, track, slice.arguments));
    }

    std::mutex mutex_;
    TraceFile file_;
    bool stopped_ = false;
    /// Zero until this process has written its name.
    pid_t process_ = 0;
    std::set<pid_t> threads_;
    std::map<std::pair<const Lane*, std::string>, Track> lanes_;
};

/// Never destroyed: commands may complete while the process exits.
Timeline* timeline = nullptr;

Slice sliceOf(const Command& command, const Action::Summary& summary, cl_int status) {
    const Command::Times& times = command.times();
    Slice slice{.name = summary.launch ? std::string(summary.kernel) : commandName(command.type()),
                .category = summary.launch      ? "kernel"
                            : summary.bytes > 0 ? "transfer"
                                                : "command",
                // A command that was skipped never started.
                .start = times.started != 0 ? times.started : times.ended,
                .end = times.ended};
    slice.add("device", jsonString(command.queue().device().info().name));
    slice.add("queued_us", microseconds(slice.start - times.queued));
    if (const WeftLaunch* launch = summary.launch) {
        const auto sizes = [&](const auto& all) {
            return fmt::format(R"("{}")", fmt::join(std::span(all).first(launch->work_dim), " x "));
        };
        slice.add("global", sizes(launch->global_size));
        slice.add("local", sizes(launch->enqueued_local_size));
    }
    if (summary.bytes > 0)
        slice.add("bytes", std::to_string(summary.bytes));
    if (status != CL_SUCCESS)
        slice.add("error", jsonString(errorName(status)));
    return slice;
}

} // namespace

bool start() noexcept {
    try {
        if (!settings().trace.empty())
            timeline = new Timeline(settings().trace);
    } catch (const std::exception& error) {
        warn("ignoring WEFT_TRACE={}: {}", settings().trace, error.what());
    }
    return timeline != nullptr;
}

void record(const Command& command, const Action* action, cl_int status) noexcept {
    timeline->update([&] {
        timeline->addToLane(sliceOf(command, action ? action->summary() : Action::Summary(), status), command.lane(),
                            command.queue().device().info().name);
    });
}

void Span::finish() const noexcept {
    const std::uint64_t end = nanoseconds();
    timeline->update([&] {
        Slice slice{
            .name = std::string(description_.step), .category = description_.category, .start = start_, .end = end};
        if (!description_.kernel.empty()) {
            slice.name += fmt::format(": {}", description_.kernel);
            slice.add("kernel", jsonString(description_.kernel));
        }
        if (!description_.options.empty())
            slice.add("options", jsonString(description_.options));
        if (description_.bytes > 0)
            slice.add("bytes", std::to_string(description_.bytes));
        timeline->addToThread(slice);
    });
}

} // namespace weft::core::trace
