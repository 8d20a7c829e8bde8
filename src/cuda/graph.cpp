#include "cuda/graph.hpp"

#include "cuda/backend.hpp"
#include "cuda/copies.hpp"
#include "cuda/stream.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

#include <algorithm>

namespace weft::cuda {
namespace {

/// A graph would read the host's memory when it runs, rather than when it is issued, and cannot renew textures.
bool suitsGraph(const core::Operation& operation) {
    if (const auto* copy = std::get_if<core::Copy>(&operation))
        return copy->direction == core::Direction::WithinDevice;
    if (const auto* fill = std::get_if<core::Fill>(&operation))
        return !fillsFromHost(*fill);
    return !static_cast<const Code*>(std::get<core::Dispatch>(operation).code)->usesTextures();
}

/// A stream that records what it is given. It is not a queue's own, to which other threads add fences.
class Recorder final : public core::Stream {
public:
    explicit Recorder(Context& context) : stream_(context), graph_(context) {
        check(driver().createStream(stream_.out(), nonBlockingStream), "create a stream");
        check(driver().beginCapture(stream_.get(), relaxedCapture), "record a graph");
    }
    ~Recorder() override {
        if (recording_)
            driver().endCapture(stream_.get(), graph_.out());
    }

    void copy(const core::Copy& copy) override { issueCopy(copy, stream_.get()); }
    void fill(const core::Fill& fill) override { issueFill(fill, stream_.get()); }
    void launch(const core::Code& code, const compiler::Launch& launch) override {
        static_cast<const Code&>(code).launch(launch, stream_.get(), backwards_);
    }

    GraphHandle finish() {
        recording_ = false;
        check(driver().endCapture(stream_.get(), graph_.out()), "record a graph");
        return graph_.get();
    }

private:
    OwnedStream stream_;
    bool backwards_ = false;
    Owned<GraphHandle, &Driver::destroyGraph> graph_;
    bool recording_ = true;
};

class Graph final : public core::Batch {
public:
    Graph(Context& context, std::span<const core::Operation> operations) : graph_(context) {
        const Context::Current current(context);
        Recorder recorder(context);
        for (const core::Operation& operation : operations)
            recorder.issue(operation);
        check(driver().readyGraph(graph_.out(), recorder.finish(), 0), "prepare a graph");
    }

    void issue(core::Stream& stream) override {
        const std::scoped_lock lock(mutex_);
        check(driver().launchGraph(graph_.get(), static_cast<Stream&>(stream).issuing().stream()), "launch a graph");
    }

private:
    /// CUDA's graphs are not thread-safe.
    std::mutex mutex_;
    Owned<ReadyGraphHandle, &Driver::destroyReadyGraph> graph_;
};

} // namespace

std::unique_ptr<core::Batch> makeGraph(Context& context, std::span<const core::Operation> operations) {
    if (operations.size() < 2 || !std::ranges::all_of(operations, suitsGraph))
        return nullptr;
    try {
        return std::make_unique<Graph>(context, operations);
    } catch (const Error& error) {
        log("errors", "a command buffer is replayed command by command: {}", error.what());
        return nullptr;
    }
}

} // namespace weft::cuda
