#include "core/action.hpp"

#include <algorithm>

namespace weft::core {
namespace {

/// Whether the host must see to a move, and wait for it.
bool mustMove(const Use& use) {
    return use.access != Access::Overwrite && !use.memory->storage().withinReach(use.device, use.range);
}

} // namespace

void Action::start(Stream& stream) {
    for (const Use& use : uses()) {
        // The stream's earlier operations may still be writing what is to move.
        if (mustMove(use))
            stream.synchronize();
        use.memory->storage().bring(use.device, use.range, use.access, &stream);
    }
    issue(stream);
}

bool Action::mayBlock() const {
    return std::ranges::any_of(uses(), mustMove);
}

} // namespace weft::core
