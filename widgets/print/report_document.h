#pragma once

#include "core/report/report.h"

#include <QByteArray>

// Reports with drawn charts. GUI thread only; both throw Error.
namespace stallview {

/// One self-contained page, light or dark as the browser prefers, with its charts as SVG.
[[nodiscard]] std::string reportAsHtml(const Report& report);

/// Vector, on A4 pages with numbers. A table that runs over a page repeats its header.
[[nodiscard]] QByteArray reportAsPdf(const Report& report);

} // namespace stallview
