#pragma once

#include "core/model/slice.h"
#include "core/model/value.h"

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace stallview {

/// Turns references into JSON objects. It may cache, so each thread needs its own.
class ArgumentReader {
public:
    virtual ~ArgumentReader() = default;
    /// A valid JSON object, good until the next call. `ref` is not 0.
    [[nodiscard]] virtual std::string_view json(ArgumentRef ref) = 0;
};

/// Holds a source's arguments in whatever form is smallest, until someone asks for them.
class ArgumentSource {
public:
    virtual ~ArgumentSource() = default;
    /// The reader must not outlive this source.
    [[nodiscard]] virtual std::unique_ptr<ArgumentReader> reader() const = 0;
};

/// What a format keeps for its own tables and panels beyond the timeline.
class FormatData {
public:
    virtual ~FormatData() = default;
    /// Bytes for a SQLite export, from which Format::restoreData() makes this again. Users store
    /// them, so they carry a version.
    [[nodiscard]] virtual std::string save() const = 0;
};

/// One input file of a trace.
struct Source {
    std::string path;
    /// The node or rank that wrote it. It tells groups apart when files merge; if empty, the
    /// file's name does.
    std::string node;
    std::vector<std::pair<std::string, Value>> meta;
    bool wallClock = false; ///< its times are Unix times
    Nanos clockOffset = 0;  ///< the user's correction, already part of every time
    std::shared_ptr<const ArgumentSource> arguments;
    std::shared_ptr<const FormatData> data;
    /// Finds the flows when they are first wanted, with the ids that the reader gave. May be empty.
    std::function<std::vector<Flow>()> flows;

    // What merging added to the reader's ids.
    SliceId sliceIdBase = 0;
    LabelId labelBase = 0;
};

} // namespace stallview
