#include "core/formats/spinnaker/record/insert.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/spinnaker/placement.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <simdjson.h>
#include <span>

namespace stallview::spinnaker {
namespace {

using JsonValue = simdjson::dom::element;
using Spelling = std::pair<std::string_view, std::string_view>; // the enum's name, the stored text

constexpr Spelling kCategorySpellings[] = {
    {"WAITING", "Waiting"},
    {"SETTING_UP", "In Setup"},
    {"RUN_OTHER", "In run other"},
    {"GET_MACHINE", "Turning on Machine"},
    {"MAPPING", "Mapping Stage"},
    {"LOADING", "Loading Stage"},
    {"DATA_GENERATION", "data_generation"},
    {"RUN_LOOP", "Running Stage"},
    {"RESETTING", "Resetting"},
    {"SHUTTING_DOWN", "Shutting down"},
    // The texts of the newest categories are not published, so their names stand in.
    {"MACHINE_ON", "MACHINE_ON"},
    {"MACHINE_OFF", "MACHINE_OFF"},
    {"DATA_SPEC_OTHER", "DATA_SPEC_OTHER"},
    {"DATA_SPEC_LOAD", "DATA_SPEC_LOAD"},
    {"DATA_SPEC_SYNAPSE", "DATA_SPEC_SYNAPSE"},
    {"EXTRACT_DATA", "EXTRACT_DATA"},
};

constexpr Spelling kWorkSpellings[] = {
    {"OTHER", "Other"},
    {"GET_MACHINE", "Turning on Machine"},
    {"LOADING", "Loading Stage"},
    {"LOADING_DATA", "Loading Data"},
    {"COMPRESSING", "Compressing"},
    {"CONTROL", "Control"},
    {"SYNAPSE", "Expanding Synapse"},
    {"RUNNING", "Running"},
    {"EXTRACTING", "Extracting Stage"},
    {"EXTRACT_DATA", "Extracting Data"},
    {"REPORT", "Reporting"},
};

std::string storedText(std::span<const Spelling> spellings, std::string_view noun,
                       std::string_view given) {
    const std::string wanted = asciiLower(given);
    std::vector<std::string_view> names;
    for (const auto& [name, text] : spellings) {
        if (wanted == asciiLower(name) || wanted == asciiLower(text))
            return std::string(text);
        names.push_back(name);
    }
    throw Error(fmt::format("there is no {} \"{}\"; choose from {}", noun, elided(given, 60),
                            fmt::join(names, ", ")));
}

enum class FieldType : std::uint8_t {
    Text,
    Count,
    Coordinate,
    CoreNumber,
    Flag,
    Scalar,
    Duration,
    Category,
    CategoryOrId,
    Work,
    Level,
    Stamp,
    Connections,
};

struct Parameter {
    std::string_view name;
    FieldType type = FieldType::Text;
    bool required = true;
};

struct Signature {
    std::string_view name;
    Insert::Kind kind;
    std::vector<Parameter> parameters;
};

const std::vector<Signature>& signatures() {
    using enum FieldType;
    using Kind = Insert::Kind;
    const Parameter x{"x", Coordinate};
    const Parameter y{"y", Coordinate};
    const Parameter description{"description"};
    const Parameter value{"the_value", Scalar};
    const Parameter reset{"n_reset", Count, false};
    static const std::vector<Signature> all{
        {"version", Kind::Version, {description, value}},
        {"category",
         Kind::Category,
         {{"category", Category},
          {"machine_on", Flag, false},
          {"delta", Duration, false},
          {"n_run", Count, false},
          {"n_loop", Count, false},
          reset}},
        {"category_timing",
         Kind::CategoryTiming,
         {{"category_id", Count, false}, {"delta", Duration}}},
        {"timing",
         Kind::Timing,
         {{"category", CategoryOrId, false},
          {"algorithm"},
          {"work", Work},
          {"delta", Duration},
          {"skip_reason", Text, false}}},
        {"log", Kind::Log, {{"level", Level}, {"message"}, {"timestamp", Stamp, false}}},
        {"power", Kind::Power, {description, value, {"run", Count, false}, reset}},
        {"gatherer",
         Kind::Gatherer,
         {x,
          y,
          {"address", Count},
          {"bytes_read", Count},
          {"run", Count},
          description,
          value,
          reset}},
        {"monitor", Kind::Monitor, {x, y, description, value, reset}},
        {"router", Kind::Router, {x, y, description, value, {"expected", Flag, false}, reset}},
        {"core",
         Kind::Core,
         {x, y, {"p", CoreNumber}, description, value, {"core_name", Text, false}, reset}},
        {"report", Kind::Report, {{"message"}, reset}},
        {"connector",
         Kind::Connector,
         {{"pre_population"}, {"post_population"}, {"the_type"}, description, value, reset}},
        {"board", Kind::Board, {{"connections", Connections, false}, reset}},
    };
    return all;
}

/// Also by the whole name of the tools' method.
const Signature& signatureNamed(std::string_view given) {
    std::string_view name = given;
    for (const std::string_view prefix : {"insert_", "store_"})
        name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
    name = name == "monitor_value" ? "monitor" : name == "board_provenance" ? "board" : name;
    std::vector<std::string_view> names;
    for (const Signature& signature : signatures()) {
        if (signature.name == name)
            return signature;
        names.push_back(signature.name);
    }
    throw Error(fmt::format("there is no insert \"{}\"; choose from {}", elided(given, 60),
                            fmt::join(names, ", ")));
}

std::string_view textIn(JsonValue json) {
    if (!json.is_string())
        throw Error("it must be text");
    return json.get_string().value_unsafe();
}

std::int64_t countIn(JsonValue json, std::int64_t limit = INT64_MAX) {
    const std::int64_t number = json.is_int64() ? json.get_int64().value_unsafe() : -1;
    if (number < 0 || number >= limit)
        throw Error(limit == INT64_MAX
                        ? "it must be a whole number, 0 or more"
                        : fmt::format("it must be a whole number from 0 to {}", limit - 1));
    return number;
}

Nanos durationIn(JsonValue json) {
    std::optional<Nanos> duration;
    if (json.is_number()) {
        const double nanos = json.get_double().value_unsafe() * 1e9;
        if (std::abs(nanos) < static_cast<double>(kTimeLimit))
            duration = std::llround(nanos);
    } else if (json.is_string()) {
        const std::string_view text = textIn(json);
        duration = text.find(':') == std::string_view::npos ? parseDuration(text)
                                                            : parseClockDuration(text);
    }
    if (!duration || *duration < 0 || *duration > kLongestScript)
        throw Error(
            R"(it must be seconds, or text such as "250ms" or "0:01:30", and not negative)");
    return *duration;
}

Value scalarIn(JsonValue json) {
    if (json.is_bool())
        return std::int64_t{json.get_bool().value_unsafe()};
    if (json.is_int64())
        return json.get_int64().value_unsafe();
    if (json.is_number())
        return json.get_double().value_unsafe();
    if (!json.is_string())
        throw Error("it must be a number or text");
    return std::string(textIn(json));
}

std::int64_t levelIn(JsonValue json) {
    if (!json.is_string())
        return countIn(json);
    std::int64_t level = 0;
    for (const std::string_view name : {"debug", "info", "warning", "error", "critical"})
        if (level += 10; asciiLower(textIn(json)) == name)
            return level;
    throw Error("it must be a number, DEBUG, INFO, WARNING, ERROR or CRITICAL");
}

std::string stampIn(JsonValue json) {
    std::string stamp(textIn(json));
    if (!parseLogStamp(stamp) || stamp.find_first_of("Z+-", 11) != std::string::npos)
        throw Error(R"(it must be a local time such as "2026-04-30 04:05:27.455")");
    stamp[10] = ' ';
    return stamp;
}

Value fieldIn(JsonValue json, FieldType type) {
    switch (type) {
    case FieldType::Count:
        return countIn(json);
    case FieldType::Coordinate:
        return countIn(json, Place::kSideLimit);
    case FieldType::CoreNumber:
        return countIn(json, Place::kCoreLimit);
    case FieldType::Flag:
        if (!json.is_bool() && !json.is_int64())
            throw Error("it must be true or false");
        return json.is_bool() ? scalarIn(json) : countIn(json, 2);
    case FieldType::Scalar:
        return scalarIn(json);
    case FieldType::Duration:
        return durationIn(json);
    case FieldType::CategoryOrId:
        return json.is_string() ? Value(storedCategory(textIn(json))) : countIn(json);
    case FieldType::Category:
        return storedCategory(textIn(json));
    case FieldType::Work:
        return storedWork(textIn(json));
    case FieldType::Level:
        return levelIn(json);
    case FieldType::Stamp:
        return stampIn(json);
    default:
        return std::string(textIn(json));
    }
}

/// A copy of `insert` for each board in {"x,y": address} or [[x, y, address]].
void addBoards(std::vector<Insert>& inserts, Insert insert, JsonValue json) {
    constexpr const char* kForm = R"(connections must be like {"0,0": "192.0.2.1"})";
    const auto add = [&](std::optional<std::int64_t> x, std::optional<std::int64_t> y,
                         JsonValue address) {
        if (!x || !y || !address.is_string())
            throw Error(kForm);
        insert.fields["x"] = *x;
        insert.fields["y"] = *y;
        insert.fields["address"] = std::string(textIn(address));
        inserts.push_back(insert);
    };
    simdjson::dom::object byChip;
    simdjson::dom::array list;
    if (json.get(byChip) == simdjson::SUCCESS) {
        for (const simdjson::dom::key_value_pair entry : byChip) {
            std::string chip(entry.key);
            std::erase_if(chip, [](char c) { return c == ' ' || c == '(' || c == ')'; });
            const std::size_t comma = chip.find(',');
            add(numberAfter("", chip.substr(0, comma)),
                comma == std::string::npos ? std::nullopt : numberAfter(",", chip.substr(comma)),
                entry.value);
        }
    } else if (json.get(list) == simdjson::SUCCESS) {
        for (const JsonValue entry : list) {
            simdjson::dom::array board;
            if (entry.get(board) != simdjson::SUCCESS || board.size() != 3)
                throw Error(kForm);
            add(countIn(board.at(0).value_unsafe()), countIn(board.at(1).value_unsafe()),
                board.at(2).value_unsafe());
        }
    } else {
        throw Error(kForm);
    }
}

void parseLine(std::vector<Insert>& inserts, simdjson::dom::object object, std::size_t line) {
    std::string_view name;
    if (object["insert"].get(name) != simdjson::SUCCESS)
        throw Error(R"(it has no "insert" that names what to record)");
    const Signature& signature = signatureNamed(name);
    const std::vector<Parameter>& parameters = signature.parameters;
    Insert insert{signature.kind, {}, line};
    std::optional<JsonValue> connections;
    for (const simdjson::dom::key_value_pair entry : object) {
        if (entry.key == "insert")
            continue;
        const auto parameter = std::ranges::find(parameters, entry.key, &Parameter::name);
        if (parameter == parameters.end()) {
            std::vector<std::string_view> keys;
            keys.reserve(parameters.size());
            for (const Parameter& known : parameters)
                keys.push_back(known.name);
            throw Error(fmt::format("{} has no \"{}\"; its keys are {}", signature.name,
                                    elided(entry.key, 60), fmt::join(keys, ", ")));
        }
        if (entry.value.is_null())
            continue;
        try {
            if (parameter->type == FieldType::Connections)
                connections = entry.value;
            else
                insert.fields[std::string(entry.key)] = fieldIn(entry.value, parameter->type);
        } catch (const Error& failure) {
            throw Error(fmt::format("bad \"{}\": {}", entry.key, failure.what()));
        }
    }
    for (const Parameter& parameter : parameters)
        if (parameter.required && !insert.fields.contains(parameter.name))
            throw Error(fmt::format("{} needs \"{}\"", signature.name, parameter.name));
    if (connections)
        addBoards(inserts, std::move(insert), *connections);
    else if (signature.kind != Insert::Kind::Board)
        inserts.push_back(std::move(insert));
}

} // namespace

Value Insert::operator[](std::string_view key) const {
    const auto found = fields.find(key);
    return found == fields.end() ? Value() : found->second;
}

std::optional<std::int64_t> Insert::integer(std::string_view key) const {
    const Value value = (*this)[key];
    const auto* number = std::get_if<std::int64_t>(&value);
    return number ? std::optional(*number) : std::nullopt;
}

std::vector<Insert> parseInserts(std::string_view lines) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    lines.remove_prefix(lines.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
    simdjson::dom::parser parser;
    std::vector<Insert> inserts;
    for (std::size_t number = 1; !lines.empty(); ++number) {
        const std::size_t end = std::min(lines.find('\n'), lines.size());
        const std::string_view line = trimmed(lines.substr(0, end));
        lines.remove_prefix(std::min(end + 1, lines.size()));
        if (line.empty())
            continue;
        try {
            simdjson::dom::object object;
            if (parser.parse(line.data(), line.size()).get(object) != simdjson::SUCCESS)
                throw Error("it is not one JSON object");
            parseLine(inserts, object, number);
        } catch (const Error& failure) {
            throw Error(fmt::format("line {}: {}", number, failure.what()));
        }
    }
    return inserts;
}

std::string storedCategory(std::string_view name) {
    return storedText(kCategorySpellings, "category", name);
}

std::string storedWork(std::string_view name) {
    return storedText(kWorkSpellings, "kind of work", name);
}

} // namespace stallview::spinnaker
