#pragma once

#include "core/formats/cmssw/log/dialect.h"
#include "core/formats/cmssw/log/module_lines.h"

#include <string>

namespace stallview::cmssw {

/// A line that is not a step.
struct Remark {
    enum class Kind : std::uint8_t {
        Comment,
        Malformed,
        UnknownLetter,
        HugeStream,
        NoStamp,
        Zone, ///< the text is the time zone of the steps that follow
        ThreadCount,
        DroppedLines,
        JobEnd,
    };

    Kind kind = Kind::Malformed;
    std::size_t line = 0;        ///< from 0, in the chunk
    std::size_t stepsBefore = 0; ///< in the chunk
    std::string_view text;
};

/// A module as a line of Tracer text gives it.
struct ModuleName {
    std::uint32_t id = 0;
    std::string_view label;
};

/// Whole lines of a log and what they hold, as far as that does not depend on earlier lines. Times
/// are in the log's unit. A step's subject is the module's id, or in Tracer text its place in
/// `names`.
struct Chunk : StepBatch {
    std::string text;
    std::size_t lineCount = 0;
    std::vector<Remark> remarks;
    std::vector<ModuleName> names;
    ModuleLines moduleLines; ///< what it has learnt serves the next text too
};

// Each appends to the chunk's lists, from its text, which ends with a newline.
void parseRecords(const Dialect& dialect, Chunk& chunk);
void parseTracerText(Chunk& chunk);

} // namespace stallview::cmssw
