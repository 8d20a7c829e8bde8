#include "core/tuning.hpp"

#include "compiler/pipeline.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

namespace weft::core {
namespace {

/// Each candidate has a bit in a 64-bit word.
constexpr unsigned lastRival = 63;

Tuning readTuning() {
    const std::string& text = settings().tuning;
    if (text == "always")
        return {Tuning::Always};
    if (text == "never")
        return {Tuning::Never};
    if (text.empty() || text == "background")
        return {};
    if (text.find_first_not_of("0123456789") != std::string::npos)
        warn("ignoring WEFT_TUNING={}: it is not background, always, never or a number", text);
    else if (const auto rival = numberSetting(&Settings::tuning, compiler::firstRival, lastRival))
        return {Tuning::Always, static_cast<unsigned>(*rival)};
    return {};
}

} // namespace

const Tuning& tuningSetting() {
    static const Tuning tuning = readTuning();
    return tuning;
}

} // namespace weft::core
