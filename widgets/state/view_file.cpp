#include "widgets/state/view_file.h"

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/io/output_file.h"
#include "widgets/common/choice_names.h"
#include "widgets/common/qt_text.h"

#include <QDir>
#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace stallview {
namespace {

constexpr const char* kVersionKey = "stallview_view";
constexpr std::array kOrderNames = {"file", "name", "stalled", "busy"};
constexpr std::array kSelectionNames = {"none", "slice", "stall", "range", "moment"};
constexpr qint64 kLargestViewFile = 64 << 20;

constexpr std::array<std::pair<const char*, bool DisplayOptions::*>, 4> kDisplayFlags{{
    {"lanes", &DisplayOptions::showLanes},
    {"stack", &DisplayOptions::showStack},
    {"external_work", &DisplayOptions::showOffloaded},
    {"wall_clock", &DisplayOptions::wallClock},
}};

std::string folderOf(const std::string& path) {
    return QFileInfo(toQt(path)).absolutePath().toStdString();
}

template <class Lanes>
QJsonArray laneArray(const Lanes& lanes) {
    QJsonArray array;
    for (const LaneId lane : lanes)
        array.append(static_cast<qint64>(lane));
    return array;
}

std::vector<LaneId> laneList(const QJsonValue& array) {
    std::vector<LaneId> lanes;
    for (const auto& lane : array.toArray())
        lanes.push_back(static_cast<LaneId>(lane.toInteger(-1)));
    return lanes;
}

QJsonArray nameArray(const std::vector<std::string>& names) {
    QJsonArray array;
    for (const std::string& name : names)
        array.append(toQt(name));
    return array;
}

std::vector<std::string> nameList(const QJsonValue& array) {
    std::vector<std::string> names;
    for (const auto& name : array.toArray())
        names.push_back(name.toString().toStdString());
    return names;
}

QJsonObject rangeObject(TimeRange range) {
    return {{"from_ns", static_cast<qint64>(range.begin)},
            {"to_ns", static_cast<qint64>(range.end)}};
}

Nanos timeValue(const QJsonValue& value, const char* what) {
    const Nanos time = value.toInteger(INT64_MAX);
    if (!isValidTime(time))
        throw Error(std::string("its ") + what + " is not a whole number of nanoseconds");
    return time;
}

TimeRange rangeValue(const QJsonValue& object, const char* what) {
    const TimeRange range{timeValue(object["from_ns"], what), timeValue(object["to_ns"], what)};
    if (range.length() < 0)
        throw Error(std::string("its ") + what + " ends before it starts");
    return range;
}

QJsonObject arrangementObject(const SavedView& view) {
    const Arrangement& arrangement = view.arrangement;
    QJsonArray keys;
    for (const LaneKey& key : view.lanes)
        keys.append(
            QJsonObject{{"path", toQt(key.path)}, {"tid", toQt(key.tid)}, {"repeat", key.repeat}});
    std::array<std::vector<LaneId>, 2> byExpansion;
    for (const auto& [lane, expanded] : arrangement.laneExpanded)
        byExpansion[expanded ? 1 : 0].push_back(lane);
    QJsonObject groups;
    for (const auto& [name, expanded] : arrangement.groupExpanded)
        groups[toQt(name)] = expanded;
    const auto maybe = [](std::optional<bool> flag) {
        return flag ? QJsonValue(*flag) : QJsonValue();
    };
    return {{"keys", keys},
            {"filter", toQt(arrangement.filter)},
            {"order", nameOfChoice(kOrderNames, arrangement.order)},
            {"pinned", laneArray(arrangement.pinned)},
            {"hidden", laneArray(arrangement.hidden)},
            {"moved", laneArray(arrangement.moved)},
            {"collapsed", laneArray(byExpansion[0])},
            {"expanded", laneArray(byExpansion[1])},
            {"groups_expanded", groups},
            {"all_lanes_expanded", maybe(arrangement.allLanesExpanded)},
            {"all_groups_expanded", maybe(arrangement.allGroupsExpanded)},
            {"fit_all", arrangement.fitAll},
            {"fold_frames", arrangement.foldFrames}};
}

void readArrangement(const QJsonValue& object, SavedView& view) {
    Arrangement& arrangement = view.arrangement;
    for (const QJsonValue key : object["keys"].toArray())
        view.lanes.push_back({key["path"].toString().toStdString(),
                              key["tid"].toString().toStdString(), key["repeat"].toInt()});
    arrangement.filter = object["filter"].toString().toStdString();
    readChoice(kOrderNames, object["order"].toString(), arrangement.order);
    arrangement.pinned = laneList(object["pinned"]);
    arrangement.moved = laneList(object["moved"]);
    for (const LaneId lane : laneList(object["hidden"]))
        arrangement.hidden.insert(lane);
    for (const bool expanded : {false, true}) {
        for (const LaneId lane : laneList(object[expanded ? "expanded" : "collapsed"]))
            arrangement.laneExpanded[lane] = expanded;
    }
    const QJsonObject groups = object["groups_expanded"].toObject();
    for (auto group = groups.begin(); group != groups.end(); ++group)
        arrangement.groupExpanded[group.key().toStdString()] = group.value().toBool();
    const auto maybe = [](const QJsonValue& flag) {
        return flag.isBool() ? std::optional(flag.toBool()) : std::nullopt;
    };
    arrangement.allLanesExpanded = maybe(object["all_lanes_expanded"]);
    arrangement.allGroupsExpanded = maybe(object["all_groups_expanded"]);
    arrangement.fitAll = object["fit_all"].toBool();
    // A view from before frames could be folded shows them all, as it did then.
    arrangement.foldFrames = object["fold_frames"].toBool();
}

QJsonObject selectionObject(const SavedSelection& selection) {
    QJsonObject object = rangeObject(selection.range);
    object["kind"] = nameOfChoice(kSelectionNames, selection.kind);
    object["lanes"] = laneArray(selection.lanes);
    object["name"] = toQt(selection.name);
    object["is_example"] = selection.isExample;
    return object;
}

SavedSelection selectionValue(const QJsonValue& object) {
    SavedSelection selection{{},
                             rangeValue(object, "selection"),
                             laneList(object["lanes"]),
                             object["name"].toString().toStdString(),
                             object["is_example"].toBool()};
    readChoice(kSelectionNames, object["kind"].toString(), selection.kind);
    return selection;
}

QJsonObject pathObject(const std::string& path, const QDir& folder) {
    const QString absolute = QDir::cleanPath(QFileInfo(toQt(path)).absoluteFilePath());
    return {{"relative", folder.relativeFilePath(absolute)}, {"absolute", absolute}};
}

std::string pathValue(const QJsonValue& object, const QDir& folder) {
    if (object["relative"].toString().isEmpty())
        throw Error("one of its files has no path");
    const QString moved = QDir::cleanPath(folder.absoluteFilePath(object["relative"].toString()));
    const QString original = object["absolute"].toString();
    return (!QFileInfo::exists(moved) && QFileInfo::exists(original) ? original : moved)
        .toStdString();
}

void writeRequest(QJsonObject& root, const LoadRequest& request, const QDir& folder) {
    QJsonArray files;
    for (const std::string& path : request.paths)
        files.append(pathObject(path, folder));
    root["files"] = files;
    QJsonArray offsets;
    for (const auto& [file, offset] : request.clockOffsets) {
        // A bare name matches a file wherever it is; a path has to move with the folder.
        QJsonObject entry = file.find('/') == std::string::npos ? QJsonObject{{"name", toQt(file)}}
                                                                : pathObject(file, folder);
        entry["offset_ns"] = static_cast<qint64>(offset);
        offsets.append(entry);
    }
    root["clock_offsets"] = offsets;
    if (request.options.timeUnit)
        root["time_unit_ns"] = static_cast<qint64>(*request.options.timeUnit);
    if (request.options.waitNames)
        root["wait_names"] = nameArray(*request.options.waitNames);
    if (!request.options.communicationNames.empty())
        root["communication_names"] = nameArray(request.options.communicationNames);
    if (request.options.ignoreChecksums)
        root["ignore_checksums"] = true;
}

LoadRequest readRequest(const QJsonValue& root, const QDir& folder) {
    LoadRequest request;
    for (const QJsonValue file : root["files"].toArray())
        request.paths.push_back(pathValue(file, folder));
    if (request.paths.empty())
        throw Error("it names no trace file");
    for (const QJsonValue entry : root["clock_offsets"].toArray())
        request.clockOffsets[entry["name"].isString() ? entry["name"].toString().toStdString()
                                                      : pathValue(entry, folder)] =
            timeValue(entry["offset_ns"], "clock offset");
    if (const Nanos unit = root["time_unit_ns"].toInteger();
        unit == kMicrosecond || unit == kMillisecond)
        request.options.timeUnit = unit;
    if (root["wait_names"].isArray())
        request.options.waitNames = nameList(root["wait_names"]);
    request.options.communicationNames = nameList(root["communication_names"]);
    request.options.ignoreChecksums = root["ignore_checksums"].toBool();
    return request;
}

} // namespace

bool isViewFile(const std::string& path) {
    // Reading a pipe would take bytes from whoever reads it next.
    QFile file(toQt(path));
    if (!QFileInfo(file).isFile() || !file.open(QIODevice::ReadOnly))
        return false;
    // An editor or a formatter may have moved the key from the front.
    const QByteArray head = file.read(64 << 10);
    const qsizetype key = head.indexOf('"' + QByteArray(kVersionKey) + '"');
    return key >= 0 && (key < 16 || QJsonDocument::fromJson(head).object().contains(kVersionKey));
}

std::string viewToJson(const SavedView& view, const std::string& folder) {
    QJsonObject root{{"lanes", arrangementObject(view)}};
    writeRequest(root, view.request, QDir(toQt(folder)));
    if (view.range)
        root["range"] = rangeObject(*view.range);
    if (view.threshold)
        root["threshold_ns"] = static_cast<qint64>(*view.threshold);
    QJsonArray markers;
    for (const Marker& marker : view.markers) {
        QJsonObject entry = rangeObject(marker.range);
        entry["note"] = toQt(marker.note);
        markers.append(entry);
    }
    root["markers"] = markers;
    root["selection"] = selectionObject(view.selection);
    QJsonObject display{{"colour_by", nameOfChoice(kColourModeNames, view.display.colourMode)},
                        {"palette", nameOfChoice(kPaletteNames, view.palette)}};
    for (const auto& [key, flag] : kDisplayFlags)
        display[key] = view.display.*flag;
    root["display"] = display;
    // Qt sorts keys, and the version has to come first.
    return QString("{\n    \"%1\": %2,").arg(kVersionKey).arg(SavedView::kVersion).toStdString() +
           QJsonDocument(root).toJson().mid(1).toStdString();
}

SavedView viewFromJson(std::string_view json, const std::string& folder) {
    QJsonParseError error{};
    const QJsonValue root =
        QJsonDocument::fromJson(QByteArray(json.data(), static_cast<qsizetype>(json.size())),
                                &error)
            .object();
    if (error.error != QJsonParseError::NoError)
        throw Error("it is not a whole view file: " + error.errorString().toStdString() +
                    " at byte " + formatCount(error.offset));
    const int version = root[kVersionKey].toInt();
    if (version < 1)
        throw Error("it is not a Stallview view file");
    if (version > SavedView::kVersion)
        throw Error("it was saved by a newer Stallview, as version " + std::to_string(version));

    SavedView view{readRequest(root, QDir(toQt(folder)))};
    if (root["range"].isObject())
        view.range = rangeValue(root["range"], "range");
    if (!root["threshold_ns"].isUndefined())
        view.threshold = std::max<Nanos>(0, timeValue(root["threshold_ns"], "threshold"));
    for (const QJsonValue entry : root["markers"].toArray())
        view.markers.push_back(
            {rangeValue(entry, "marker"), entry["note"].toString().toStdString()});
    const QJsonValue display = root["display"];
    readChoice(kColourModeNames, display["colour_by"].toString(), view.display.colourMode);
    readChoice(kPaletteNames, display["palette"].toString(), view.palette);
    for (const auto& [key, flag] : kDisplayFlags)
        view.display.*flag = display[key].toBool(view.display.*flag);
    readArrangement(root["lanes"], view);
    if (root["selection"].isObject())
        view.selection = selectionValue(root["selection"]);
    return view;
}

SavedView readViewFile(const std::string& path) {
    QFile file(toQt(path));
    if (!file.open(QIODevice::ReadOnly))
        throw Error(path + ": " + file.errorString().toStdString());
    try {
        return viewFromJson(file.read(kLargestViewFile).toStdString(), folderOf(path));
    } catch (const Error& error) {
        throw Error(path + ": " + error.what());
    }
}

void writeViewFile(const std::string& path, const SavedView& view) {
    writeWholeFile(path, viewToJson(view, folderOf(path)), view.request.paths);
}

} // namespace stallview
