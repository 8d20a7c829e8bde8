#include "core/variant_builder.hpp"

#include "compiler/compiler_stack.hpp"
#include "core/cache.hpp"
#include "core/trace.hpp"
#include "support/clock.hpp"
#include "support/digest.hpp"
#include "support/log.hpp"
#include "support/record.hpp"
#include "support/settings.hpp"

#include <fmt/format.h>

namespace weft::core {
namespace {

constexpr std::size_t rememberedLimit = 16;

template <typename T>
std::string_view bytesOf(std::span<const T> values) {
    static_assert(std::is_trivially_copyable_v<T>);
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <typename T>
std::vector<T> valuesIn(std::string_view bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    std::ranges::copy(bytes.substr(0, values.size() * sizeof(T)), reinterpret_cast<char*>(values.data()));
    return values;
}

/// Entries belong to one build of Weft, so structs can be stored as they lie in memory.
std::string encode(const compiler::Prepared& prepared) {
    return RecordWriter()
        .add(prepared.bitcode)
        .add(bytesOf(std::span(&prepared.cooperation, 1)))
        .add(prepared.work)
        .add(bytesOf(std::span(prepared.factOffsets)))
        .add(bytesOf(std::span(prepared.formatOffsets)))
        .bytes();
}

void decode(std::string_view bytes, compiler::Prepared& prepared) {
    RecordReader reader(bytes);
    prepared.bitcode = reader.text();
    prepared.cooperation = valuesIn<compiler::Cooperation>(reader.text()).at(0);
    prepared.work = reader.number();
    prepared.factOffsets = valuesIn<std::uint32_t>(reader.text());
    prepared.formatOffsets = valuesIn<std::uint32_t>(reader.text());
}

std::uint64_t winsBefore(const VariantBuilder::Remembered& search, unsigned candidate) {
    return search.wins & ((std::uint64_t{1} << candidate) - 1);
}

/// Someone who asks for a dump wants the compiler to run.
std::optional<std::string> lookUp(const std::string& key) {
    return settings().dump.empty() ? cache::load(key) : std::nullopt;
}

} // namespace

VariantBuilder::VariantBuilder(std::shared_ptr<const compiler::Executable> program, const compiler::KernelInfo& kernel,
                               const Backend& backend)
    : program_(std::move(program)), kernel_(kernel), backend_(backend) {}

const compiler::Prepared& VariantBuilder::prepared() {
    const std::scoped_lock lock(mutex_);
    if (prepared_)
        return *prepared_;
    key_ = fmt::format("kernel {} of {} for {}", kernel_.name, hexDigest(program_->bitcode()), backend_.identity());
    compiler::Prepared prepared;
    if (const auto stored = lookUp(key_)) {
        prepared.info = kernel_;
        prepared.target = backend_.target();
        decode(*stored, prepared);
    } else {
        const trace::Span span({.category = "build", .step = "prepare", .kernel = kernel_.name});
        const std::uint64_t start = nanoseconds();
        compiler::withCompilerStack([&] { prepared = compiler::prepare(*program_, kernel_, backend_.target()); });
        log("builds", "{}: prepared in {:.1f} ms", kernel_.name, static_cast<double>(nanoseconds() - start) / 1e6);
        cache::store(key_, encode(prepared));
    }
    return prepared_.emplace(std::move(prepared));
}

std::string VariantBuilder::keyOf(const Remembered& search, unsigned candidate) const {
    return fmt::format("{}, candidate {} after {} given {}", key_, candidate, winsBefore(search, candidate),
                       search.facts.text());
}

std::unique_ptr<const Code> VariantBuilder::load(const std::string& native) const {
    std::unique_ptr<const Code> code;
    if (!native.empty()) {
        const trace::Span span({.category = "build", .step = "load", .kernel = kernel_.name, .bytes = native.size()});
        compiler::withCompilerStack([&] { code = backend_.load(native); });
    }
    return code;
}

std::unique_ptr<const Code> VariantBuilder::find(const Remembered& search, unsigned candidate) {
    return load(lookUp(keyOf(search, candidate)).value_or(""));
}

std::unique_ptr<const Code> VariantBuilder::build(const Remembered& search, unsigned candidate,
                                                  const WeftLaunch& typical) {
    const compiler::Variant variant{.kernel = prepared(),
                                    .facts = search.facts,
                                    .candidate = candidate,
                                    .wins = winsBefore(search, candidate),
                                    .typical = typical};
    if (auto code = find(search, candidate))
        return code;
    const std::uint64_t start = nanoseconds();
    std::string native;
    compiler::withCompilerStack([&] {
        const trace::Span span(
            {.category = "build", .step = variant.tuned() ? "tune" : "generate", .kernel = kernel_.name});
        native = backend_.generate(variant);
    });
    log("builds", "{}: candidate {} built in {:.1f} ms", kernel_.name, candidate,
        static_cast<double>(nanoseconds() - start) / 1e6);
    if (!native.empty())
        cache::store(keyOf(search, candidate), native);
    return load(native);
}

std::vector<VariantBuilder::Remembered> VariantBuilder::recall() {
    std::vector<Remembered> variants;
    const std::string stored = lookUp(key_ + ", tuned").value_or("");
    for (RecordReader reader(stored); !reader.atEnd();)
        variants.push_back({.facts = compiler::Facts::parse(std::string(reader.text())),
                            .wins = reader.number(),
                            .untried = static_cast<unsigned>(reader.number()),
                            .buildTime = std::chrono::nanoseconds(reader.number())});
    return variants;
}

void VariantBuilder::remember(const Remembered& variant) {
    std::vector<Remembered> variants = recall();
    std::erase_if(variants, [&](const Remembered& old) { return old.facts == variant.facts; });
    variants.insert(variants.begin(), variant);
    variants.resize(std::min(variants.size(), rememberedLimit));
    RecordWriter writer;
    for (const Remembered& each : variants)
        writer.add(each.facts.text()).add(each.wins).add(each.untried).add(each.buildTime.count());
    cache::store(key_ + ", tuned", writer.bytes());
}

} // namespace weft::core
