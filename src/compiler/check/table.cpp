#include "compiler/check/table.hpp"

#include "support/record.hpp"

namespace weft::compiler::check {

std::string Table::bytes() const {
    RecordWriter writer;
    writer.add(kernel).add(program).add(objects.size());
    for (const Object& object : objects)
        writer.add(object.name)
            .add(object.argument)
            .add(object.bytes)
            .add(object.localStart)
            .add(object.local)
            .add(object.constant);
    for (const Site& site : sites)
        writer.add(site.writes).add(site.alignment).add(site.place).add(site.context);
    return RecordWriter().add(writer.bytes()).bytes();
}

Table Table::at(const void* bytes) {
    RecordReader reader(textAt(bytes));
    const auto text = [&] { return std::string(reader.text()); };
    Table table{.kernel = text(), .program = text(), .objects = std::vector<Object>(reader.number()), .sites = {}};
    for (Object& object : table.objects)
        object = {text(),          reader.number(),      reader.number(),
                  reader.number(), reader.number() != 0, reader.number() != 0};
    while (!reader.atEnd())
        table.sites.push_back({reader.number() != 0, reader.number(), text(), text()});
    return table;
}

} // namespace weft::compiler::check
