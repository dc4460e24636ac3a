#include "widgets/common/row_copier.h"

#include <QClipboard>
#include <QGuiApplication>

namespace stallview {

void RowCopier::copy(std::size_t rows, std::function<QString(const Job&)> format) {
    constexpr std::size_t kRowsAtOnce = 2000;
    const auto put = [](const QString& text) { QGuiApplication::clipboard()->setText(text); };
    m_task.cancel();
    if (rows <= kRowsAtOnce)
        put(format({}));
    else
        m_task.start(std::move(format), put);
}

} // namespace stallview
