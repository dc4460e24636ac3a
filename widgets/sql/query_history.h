#pragma once

#include <QStringList>

// The queries that ran without an error, kept in the user's settings for all traces.
namespace stallview {

/// Latest first, each once.
[[nodiscard]] QStringList queryHistory();
void addToQueryHistory(const QString& sql);
void clearQueryHistory();

} // namespace stallview
