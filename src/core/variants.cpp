// Which variant a launch gets, and when a better one is built.
//
// The first launch gets a quick variant that assumes almost nothing. Once it has run for a while, a tuned one is built
// in the background with the facts that have held meanwhile. If that one runs for long too, its rivals are built, a
// heat at a time, and timed against it.
#include "core/variants.hpp"

#include "core/background.hpp"
#include "core/contest.hpp"
#include "core/tuning.hpp"
#include "core/variant_builder.hpp"
#include "support/clock.hpp"
#include "support/log.hpp"

#include <algorithm>
#include <atomic>
#include <future>

namespace weft::core {
namespace {

using compiler::Facts;
using compiler::firstRival;
using compiler::Launch;
using Duration = std::chrono::nanoseconds;
using namespace std::chrono_literals;

constexpr std::size_t formatLimit = 12;
/// Past formatLimit, quick variants differ only in two flags.
constexpr std::size_t quickLimit = formatLimit + 4;
constexpr std::size_t tunedLimit = 16;
/// The first tuned variants each fit their own launches. Later ones must also fit all the launches before them.
constexpr std::size_t freshLimit = 4;
/// For any device. Its own search may end sooner.
constexpr unsigned heatLimit = 7;
/// With heatLimit, it leaves each candidate a bit in a 64-bit word.
constexpr unsigned largestHeat = 8;

constexpr Duration hotAfter = 2ms;
/// A first launch of about this many instructions will be hot, so its tuned build need not wait for it.
constexpr double hotInstructions = 5e7;
/// Launches shorter than this are mostly overhead, which no rival changes.
constexpr Duration contestWorthy = 10us;
/// A build takes nothing from a GPU, so its rivals need not earn their time.
constexpr Duration gpuPatience = 5ms;
/// A GPU's times are steadier than a CPU's, so less of a lead is real.
constexpr double winningRatio = 0.96;
constexpr double gpuWinningRatio = 0.985;
/// A GPU is given launches long before it runs them. Past this many timed ones, more would tell nothing sooner.
constexpr unsigned gpuBacklog = 64;

/// Readers take no lock; writers hold one between them.
template <typename T, std::size_t Capacity>
class AppendOnly {
public:
    [[nodiscard]] std::span<const std::unique_ptr<T>> all() const {
        return {items_.data(), size_.load(std::memory_order_acquire)};
    }

    T& append(std::unique_ptr<T> item) {
        T& added = *(items_.at(size_) = std::move(item));
        size_.fetch_add(1, std::memory_order_release);
        return added;
    }

private:
    std::array<std::unique_ptr<T>, Capacity> items_;
    std::atomic<std::size_t> size_ = 0;
};

struct Quick {
    Facts facts;
    const Code* code = nullptr;
    /// What has held in its launches since the last tuned build, and in all of them.
    std::optional<Facts> lately;
    std::optional<Facts> always;
    Duration heat{};
    /// Until a launch has shown otherwise.
    std::atomic<bool> slow = true;
};

struct Tuned {
    VariantBuilder::Remembered record;
    /// The best so far, and then the rivals of the latest heat.
    std::array<std::atomic<const Code*>, 1 + largestHeat> entrants{};
    /// The rivals that still get turns.
    std::atomic<Contest::Entrants> running = 0;
    std::atomic<bool> settled = false;
    Contest contest;
    Duration heat{};
    /// The tuned build's time, and that of the rivals that this process has built.
    Duration buildTime{};
};

/// A rival's build takes a core from the launches, so they first run several times as long as all builds so far took:
/// twice for a short build, which nobody notices, and up to 16 times for one that could slow a run of seconds.
Duration patienceFor(const Tuned& tuned) {
    return std::clamp<Duration::rep>(tuned.record.buildTime / 25ms, 2, 16) * tuned.buildTime;
}

void observe(std::optional<Facts>& facts, const Launch& launch, const compiler::Prepared& kernel) {
    if (facts)
        facts->widenTo(launch);
    else
        facts = Facts::of(launch, kernel.factOffsets);
}

} // namespace

class Variants::State : public std::enable_shared_from_this<State> {
public:
    State(std::shared_ptr<const compiler::Executable> program, const compiler::KernelInfo& kernel,
          const Backend& backend)
        : builder_(std::move(program), kernel, backend), onGpu_(backend.target().gpu),
          heatSize_(std::min(backend.heatSize(), largestHeat)) {}

    Choice provide(const Launch& launch, bool starts) {
        Choice choice = atHand(launch, starts);
        if (!choice.code) {
            const std::scoped_lock lock(obtaining_);
            if (!atHand(launch, false).code)
                obtain(launch);
            choice = atHand(launch, starts);
        }
        if (starts && choice.timed && onGpu_)
            ++backlog_;
        return choice;
    }

    void report(const Code& code, const Launch& launch, Duration time) {
        const std::scoped_lock lock(mutex_);
        if (onGpu_)
            --backlog_;
        for (const auto& quick : quick_.all())
            if (quick->code == &code)
                warm(*quick, launch, time);
        for (const auto& tuned : tuned_.all())
            for (unsigned entrant = 0; entrant <= heatSize_; ++entrant)
                if (!tuned->settled && tuned->entrants[entrant] == &code)
                    compare(*tuned, entrant, launch, time);
    }

private:
    Choice atHand(const Launch& launch, bool starts) {
        Tuned* fittest = nullptr;
        for (const auto& tuned : tuned_.all())
            if ((!fittest || tuned->record.facts.words.size() > fittest->record.facts.words.size()) &&
                tuned->record.facts.holdFor(launch))
                fittest = tuned.get();
        const bool mayTime = !starts || backlog_ < gpuBacklog;
        if (fittest) {
            const Contest::Entrants rivals = fittest->running;
            const Code* drawn = rivals != 0 && starts && mayTime ? fittest->entrants[draw(rivals | 1)].load() : nullptr;
            // While rivals are being built, a launch's time tells nothing, and on a GPU it is dear to take.
            return {.code = drawn ? drawn : fittest->entrants[0].load(),
                    .timed = !fittest->settled && mayTime && (rivals != 0 || !starts || !challenging_ || !onGpu_),
                    .contested = rivals != 0};
        }
        for (const auto& quick : quick_.all())
            if (quick->facts.holdFor(launch))
                return {.code = quick->code, .timed = tunes_ && mayTime, .provisional = tunes_ && quick->slow};
        return {};
    }

    /// By lot, since a program's launches may come in any rhythm.
    unsigned draw(Contest::Entrants entrants) {
        const std::uint64_t lot = (++turns_ * 0x9E3779B97F4A7C15U) >> 32;
        for (std::uint64_t skipped = (lot * std::popcount(entrants)) >> 32; skipped > 0; --skipped)
            entrants &= entrants - 1;
        return std::countr_zero(entrants);
    }

    /// Gets some variant for a launch that has none.
    void obtain(const Launch& launch) {
        kernel_ = &builder_.prepared();
        if (const Tuning& tuning = tuningSetting(); tuning.when == Tuning::Always && tuned_.all().size() < tunedLimit) {
            const VariantBuilder::Remembered record{.facts = Facts::of(launch, kernel_->factOffsets)};
            if (auto code = tuning.rival ? builder_.build(record, *tuning.rival, launch.header()) : nullptr)
                adopt(record, std::move(code));
            else
                tune(record.facts, launch.header());
            return;
        }
        if (tunes_ && adoptRemembered(launch))
            return;

        auto quick = std::make_unique<Quick>();
        quick->facts = Facts::of(launch, kernel_->formatOffsets);
        quick->slow = !kernel_->cooperation.waits;
        quick->facts.disjoint = quick->facts.beyondCache = false;
        if (quick_.all().size() >= formatLimit)
            quick->facts.words.clear();
        const WeftLaunch& header = launch.header();
        const double items = static_cast<double>(header.items[0]) * static_cast<double>(header.items[1]) *
                             static_cast<double>(header.items[2]);
        if (tunes_ && items * static_cast<double>(kernel_->work) > hotInstructions) {
            const std::scoped_lock lock(mutex_);
            warm(*quick, launch, hotAfter);
        }
        auto code = builder_.build({.facts = quick->facts}, compiler::quickCandidate, header);
        const std::scoped_lock lock(mutex_);
        quick->code = keep(std::move(code));
        quick_.append(std::move(quick));
    }

    bool adoptRemembered(const Launch& launch) {
        for (const VariantBuilder::Remembered& record : builder_.recall()) {
            auto code = record.facts.holdFor(launch) ? builder_.find(record, record.winner()) : nullptr;
            if (code)
                return adopt(record, std::move(code));
        }
        return false;
    }

    bool adopt(const VariantBuilder::Remembered& record, std::unique_ptr<const Code> code) {
        const std::scoped_lock lock(mutex_);
        if (tuned_.all().size() == tunedLimit)
            return false;
        auto tuned = std::make_unique<Tuned>();
        tuned->record = record;
        tuned->entrants[0] = keep(std::move(code));
        tuned->settled = record.untried == 0 || !tunes_;
        tuned->buildTime = record.buildTime;
        tuned_.append(std::move(tuned));
        return true;
    }

    void tune(const Facts& facts, const WeftLaunch& typical) {
        const std::vector<VariantBuilder::Remembered> known = builder_.recall();
        const auto found = std::ranges::find(known, facts, &VariantBuilder::Remembered::facts);
        auto record = found != known.end() ? *found : VariantBuilder::Remembered{.facts = facts};
        const std::uint64_t start = nanoseconds();
        auto code = builder_.build(record, record.winner(), typical);
        if (!code)
            return;
        record.buildTime = std::max(record.buildTime, Duration(nanoseconds() - start));
        // First, since once the variant runs, a rival's result may be stored, which this must not overwrite.
        builder_.remember(record);
        adopt(record, std::move(code));
    }

    void warm(Quick& quick, const Launch& launch, Duration time) {
        if (launch.slice.end == UINT64_MAX)
            quick.slow = time >= hotAfter / 2 && !kernel_->cooperation.waits;
        const auto serves = [&](const auto& tuned) { return tuned->record.facts.holdFor(launch); };
        if (std::ranges::any_of(tuned_.all(), serves) || (tuning_ && underway_.holdFor(launch)))
            return;
        observe(quick.lately, launch, *kernel_);
        observe(quick.always, launch, *kernel_);
        quick.heat += time;
        if (quick.heat < hotAfter || tuning_ || tuned_.all().size() == tunedLimit)
            return;
        underway_ = tuned_.all().size() < freshLimit ? *quick.lately : *quick.always;
        quick.lately.reset();
        quick.heat = {};
        inBackground(Urgency::Soon, [this, facts = underway_, typical = launch.header()] { tune(facts, typical); });
    }

    void compare(Tuned& tuned, unsigned entrant, const Launch& launch, Duration time) {
        if (tuned.running == 0) {
            tuned.heat += time;
            if (time < contestWorthy && tuned.record.facts.items(0))
                tuned.settled = true;
            else if (tuned.heat > (onGpu_ ? gpuPatience : patienceFor(tuned)) && !challenging_)
                inBackground(Urgency::Sometime,
                             [this, &tuned, typical = launch.header()] { challenge(tuned, typical); });
            return;
        }
        tuned.contest.record(entrant, std::hash<std::string>()(Facts::of(launch, kernel_->factOffsets).text()), time);
        tuned.running = tuned.contest.undecided();
        if (tuned.running != 0)
            return;
        VariantBuilder::Remembered& record = tuned.record;
        if (const unsigned leader = tuned.contest.leader(onGpu_ ? gpuWinningRatio : winningRatio); leader != 0) {
            tuned.entrants[0] = tuned.entrants[leader].load();
            record.wins |= std::uint64_t{1} << (record.untried + leader - 1);
        }
        record.untried += heatSize_;
        log("builds", "{}: the candidates before {} were timed, and {} leads", kernel_->info.name, record.untried,
            record.winner());
        for (unsigned rival = 1; rival <= heatSize_; ++rival)
            tuned.entrants[rival] = nullptr;
    }

    /// Builds the next heat's rivals side by side, or finds that there are none.
    void challenge(Tuned& tuned, const WeftLaunch& typical) {
        VariantBuilder::Remembered record = tuned.record;
        const std::uint64_t start = nanoseconds();
        std::vector<std::future<std::unique_ptr<const Code>>> builds;
        for (unsigned place = 0; place < heatSize_ && record.untried < firstRival + heatLimit * heatSize_; ++place)
            builds.push_back(std::async(place == 0 ? std::launch::deferred : std::launch::async, [&, place] {
                return builder_.build(record, record.untried + place, typical);
            }));
        std::vector<std::unique_ptr<const Code>> codes;
        Contest::Entrants rivals = 0;
        for (auto& build : builds)
            if (codes.emplace_back(build.get()))
                rivals |= 1U << codes.size();
        if (rivals == 0)
            record.untried = 0;
        builder_.remember(record);

        const std::scoped_lock lock(mutex_);
        for (unsigned entrant = 1; auto& code : codes)
            tuned.entrants[entrant++] = keep(std::move(code));
        tuned.settled = rivals == 0;
        tuned.heat = {};
        tuned.buildTime += Duration(nanoseconds() - start);
        tuned.contest = Contest(rivals);
        tuned.running = rivals;
    }

    /// A build that fails here costs only speed, so it ends the tuning and is merely logged.
    void inBackground(Urgency urgency, std::function<void()> build) {
        std::atomic<bool>& busy = urgency == Urgency::Soon ? tuning_ : challenging_;
        busy = true;
        const auto giveUp = [this](const std::exception& error) {
            log("builds", "{}: tuning stops: {}", kernel_->info.name, error.what());
            tunes_ = false;
            for (const auto& tuned : tuned_.all())
                tuned->settled = true;
        };
        try {
            buildInBackground(urgency, [self = shared_from_this(), build = std::move(build), giveUp, &busy] {
                try {
                    // Unless the program's code has been dropped meanwhile.
                    if (self.use_count() > 1)
                        build();
                } catch (const std::exception& error) {
                    giveUp(error);
                }
                busy = false;
            });
        } catch (const std::exception& error) {
            giveUp(error);
        }
    }

    /// Launches in flight may use any code that was ever chosen, so all of it lives as long as this does.
    const Code* keep(std::unique_ptr<const Code> code) { return codes_.emplace_back(std::move(code)).get(); }

    VariantBuilder builder_;
    const bool onGpu_;
    const unsigned heatSize_;
    std::atomic<bool> tunes_ = tuningSetting().when == Tuning::Background;
    /// Held while a launch waits for a build.
    std::mutex obtaining_;
    /// Guards all that is not atomic; never held during a build.
    std::mutex mutex_;
    const compiler::Prepared* kernel_ = nullptr;
    std::vector<std::unique_ptr<const Code>> codes_;
    AppendOnly<Quick, quickLimit> quick_;
    AppendOnly<Tuned, tunedLimit> tuned_;
    std::atomic<std::uint64_t> turns_ = 0;
    /// The launches on a GPU that are to be timed and have not been reported.
    std::atomic<unsigned> backlog_ = 0;
    std::atomic<bool> tuning_ = false;
    std::atomic<bool> challenging_ = false;
    /// The facts of the latest tuned build.
    Facts underway_;
};

Variants::Variants(std::shared_ptr<const compiler::Executable> program, const compiler::KernelInfo& kernel,
                   const Backend& backend)
    : state_(std::make_shared<State>(std::move(program), kernel, backend)) {}

Variants::~Variants() = default;

Variants::Choice Variants::provide(const Launch& launch) {
    return state_->provide(launch, false);
}

Variants::Choice Variants::select(const Launch& launch) {
    return state_->provide(launch, true);
}

void Variants::report(const Code& code, const Launch& launch, Duration time) {
    state_->report(code, launch, time);
}

} // namespace weft::core
