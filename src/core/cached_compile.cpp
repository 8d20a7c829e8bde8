#include "core/cached_compile.hpp"

#include "compiler/spirv.hpp"
#include "core/cache.hpp"
#include "support/function_ref.hpp"
#include "support/log.hpp"
#include "support/record.hpp"

namespace weft::core {
namespace {

std::string keyOf(std::string_view source, std::string_view options, std::span<const compiler::Header> headers,
                  const compiler::Dialect& dialect) {
    RecordWriter key;
    key.add("source").add(source).add(options).add(dialect.nvidia).add(dialect.version).add(dialect.features.size());
    for (const std::string& feature : dialect.features)
        key.add(feature);
    for (const compiler::Header& header : headers)
        key.add(header.name).add(header.text);
    return key.bytes();
}

std::string entryOf(const compiler::Built& built) {
    RecordWriter entry;
    entry.add(built.bitcode).add(built.log);
    for (const compiler::Dependency& dependency : built.dependencies)
        entry.add(dependency.path).add(dependency.fingerprint);
    return entry.bytes();
}

compiler::Built builtFrom(std::string_view entry) {
    RecordReader reader(entry);
    compiler::Built built;
    built.bitcode = reader.text();
    built.log = reader.text();
    while (!reader.atEnd())
        built.dependencies.push_back({std::string(reader.text()), std::string(reader.text())});
    return built;
}

/// Which files a source includes is known only after compiling it, so they are in the entry, not the key.
compiler::Built throughCache(const std::string& key, std::string_view source, std::string_view options,
                             FunctionRef<compiler::Built()> compile) {
    if (const auto entry = cache::load(key)) {
        compiler::Built built = builtFrom(*entry);
        if (compiler::unchanged(built.dependencies)) {
            log("builds", "found a source of {} bytes in the cache", source.size());
            return built;
        }
    }
    compiler::Built built = compile();
    log("builds", "compiled a source of {} bytes with the options \"{}\"", source.size(), options);
    if (!built.bitcode.empty())
        cache::store(key, entryOf(built));
    return built;
}

} // namespace

compiler::Built compileCached(std::string_view source, std::string_view options,
                              std::span<const compiler::Header> headers, const compiler::Dialect& dialect) {
    return throughCache(keyOf(source, options, headers, dialect), source, options,
                        [&] { return compiler::compile(source, options, headers, dialect); });
}

compiler::Built translateCached(std::string_view spirv, std::string_view options, const compiler::Dialect& dialect) {
    return throughCache(compiler::spirvTranslator().path + keyOf(spirv, options, {}, dialect), spirv, options,
                        [&] { return compiler::translate(spirv, options, dialect); });
}

} // namespace weft::core
