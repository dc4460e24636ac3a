#include "widgets/common/row_export.h"

#include "core/io/output_file.h"
#include "core/write/table_writer.h"
#include "widgets/common/file_dialogs.h"
#include "widgets/common/qt_text.h"

#include <QClipboard>
#include <QGuiApplication>

namespace stallview {

void RowSink::addHeader(std::span<const Column> columns) {
    appendCsvHeader(pending, columns, separator);
}

void RowSink::add(std::span<const Value> cells) {
    constexpr std::size_t kPieceBytes = 1 << 20;
    job.checkpoint();
    appendCsvRow(pending, cells, separator);
    if (pending.size() >= kPieceBytes) {
        drain(pending);
        pending.clear();
    }
}

void saveRowsAsCsv(QWidget* parent, const QString& path, RowSource rows,
                   std::vector<std::string> inputs) {
    auto save = [rows = std::move(rows), inputs = std::move(inputs)](const std::string& name,
                                                                     const Job& job) {
        OutputFile file(name, inputs);
        RowSink sink{',', job, [&file](std::string_view piece) { file.write(piece); }};
        rows(sink);
        file.write(sink.pending);
        file.commit();
    };
    saveInBackground(parent, path, std::move(save));
}

void RowCopier::copy(std::size_t count, RowSource rows) {
    constexpr std::size_t kRowsAtOnce = 2000;
    auto format = [rows = std::move(rows)](const Job& job) {
        QString text;
        RowSink sink{'\t', job, [&text](std::string_view piece) { text += toQt(piece); }};
        rows(sink);
        return text.append(toQt(sink.pending));
    };
    const auto put = [](const QString& text) { QGuiApplication::clipboard()->setText(text); };
    m_task.cancel();
    if (count <= kRowsAtOnce)
        put(format({}));
    else
        m_task.start(std::move(format), put);
}

} // namespace stallview
