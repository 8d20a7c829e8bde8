#pragma once

#include <CL/cl.h>

#include <mutex>
#include <utility>
#include <vector>

namespace weft::core {

/// The functions that the application wants called when an object goes.
template <typename Handle>
class DestructorCallbacks {
public:
    using Function = void(CL_CALLBACK*)(Handle, void*);

    void add(Function function, void* userData) {
        const std::scoped_lock lock(mutex_);
        callbacks_.emplace_back(function, userData);
    }

    /// Calls them, last first.
    void call(Handle handle) const {
        for (auto callback = callbacks_.rbegin(); callback != callbacks_.rend(); ++callback)
            callback->first(handle, callback->second);
    }

private:
    std::mutex mutex_;
    std::vector<std::pair<Function, void*>> callbacks_;
};

} // namespace weft::core
