#pragma once

#include "widgets/common/background_task.h"

namespace stallview {

/// Puts a table's rows on the clipboard: a few at once, and many from a worker.
class RowCopier {
public:
    /// `format` must own what it uses.
    void copy(std::size_t rows, std::function<QString(const Job&)> format);

private:
    BackgroundTask m_task;
};

} // namespace stallview
