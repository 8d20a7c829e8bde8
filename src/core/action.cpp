#include "core/action.hpp"

#include <algorithm>

namespace weft::core {
namespace {

bool mustMove(const Use& use) {
    return use.access != Access::Overwrite && !use.memory->storage().current(use.device, use.range);
}

} // namespace

void Action::start(Stream& stream) {
    for (const Use& use : uses()) {
        // The stream's earlier operations may still be writing what is to move.
        if (mustMove(use))
            stream.synchronize();
        use.memory->storage().bring(use.device, use.range, use.access);
    }
    issue(stream);
}

bool Action::mayBlock() const {
    return std::ranges::any_of(uses(), mustMove);
}

} // namespace weft::core
