#include "widgets/sql/query_history.h"

#include <QSettings>

namespace stallview {
namespace {

constexpr const char* kHistoryKey = "sql/history1"; // the digit is the version of what it holds
constexpr qsizetype kHistoryLength = 30;

} // namespace

QStringList queryHistory() {
    return QSettings().value(kHistoryKey).toStringList().mid(0, kHistoryLength);
}

void addToQueryHistory(const QString& sql) {
    QStringList history = queryHistory();
    history.removeAll(sql);
    history.prepend(sql);
    QSettings().setValue(kHistoryKey, QStringList(history.mid(0, kHistoryLength)));
}

void clearQueryHistory() {
    QSettings().remove(kHistoryKey);
}

} // namespace stallview
