#pragma once

#include "core/model/table.h"
#include "widgets/common/background_task.h"

#include <span>

class QWidget;

namespace stallview {

/// Turns rows into separated text, which it passes to `drain` in large pieces.
struct RowSink {
    char separator;
    const Job& job;
    std::function<void(std::string_view)> drain;
    std::string pending;

    void addHeader(std::span<const Column> columns);
    void add(std::span<const Value> cells);
};

/// Gives a header and then rows. It may run on a worker, so it must own what it uses.
using RowSource = std::function<void(RowSink&)>;

/// Saves in the background, and never over one of `inputs`.
void saveRowsAsCsv(QWidget* parent, const QString& path, RowSource rows,
                   std::vector<std::string> inputs = {});

/// Puts a table's rows on the clipboard: a few at once, and many from a worker.
class RowCopier {
public:
    void copy(std::size_t count, RowSource rows);

private:
    BackgroundTask m_task;
};

} // namespace stallview
