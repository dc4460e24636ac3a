#include "widgets/common/file_dialogs.h"

#include "widgets/common/background_task.h"

#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QMenu>
#include <QMessageBox>
#include <QProgressDialog>
#include <QTimer>
#include <QTreeView>

namespace stallview {
namespace {

/// Qt's own dialog, which shows where the desktop has none, cuts every column short.
void fitColumns(QFileDialog& dialog) {
    auto* list = dialog.findChild<QTreeView*>();
    if (list == nullptr)
        return;
    constexpr int kTypeColumn = 2;
    list->hideColumn(kTypeColumn);
    list->header()->setStretchLastSection(false);
    list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    dialog.resize(800, 500);
}

} // namespace

QStringList askOpenPaths(QWidget* parent, const QString& caption, const QString& folder) {
    QFileDialog dialog(parent->window(), caption, folder);
    dialog.setFileMode(QFileDialog::ExistingFiles);
    fitColumns(dialog);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles() : QStringList();
}

QString askSavePath(QWidget* parent, const QString& caption, const QString& name,
                    const QStringList& filters) {
    QFileDialog dialog(parent->window(), caption);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    const auto useExtensionOf = [&dialog](const QString& filter) {
        dialog.setDefaultSuffix(filter.section("*.", 1).chopped(1));
    };
    useExtensionOf(filters.front());
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, useExtensionOf);
    dialog.selectFile(name);
    fitColumns(dialog);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

QString askSaveFigurePath(QWidget* parent, const QString& name) {
    return askSavePath(parent, QObject::tr("Export figure"), name,
                       {"PDF (*.pdf)", "SVG (*.svg)", "PNG (*.png)"});
}

void addDialogAction(QMenu& menu, const QString& text, QWidget* context,
                     std::function<void()> run) {
    QObject::connect(menu.addAction(text), &QAction::triggered, context, std::move(run),
                     Qt::QueuedConnection);
}

void saveInBackground(QWidget* parent, const QString& path,
                      std::function<void(const std::string& path, const Job&)> write) {
    QWidget* window = parent->window();
    auto* progress = new QProgressDialog(window);
    auto* label = new QLabel(QObject::tr("Saving %1").arg(QFileInfo(path).fileName()));
    label->setTextFormat(Qt::PlainText);
    progress->setLabel(label);
    progress->setRange(0, 0);
    QTimer::singleShot(400, progress, &QWidget::show);

    auto* task = new BackgroundTask(progress);
    QObject::connect(progress, &QProgressDialog::canceled, progress, &QObject::deleteLater);
    QObject::connect(task, &BackgroundTask::failed, window, [=](const QString& message) {
        progress->deleteLater();
        auto* box = new QMessageBox(QMessageBox::Warning, QObject::tr("Not saved"), message,
                                    QMessageBox::Ok, window);
        box->setTextFormat(Qt::PlainText);
        box->setAttribute(Qt::WA_DeleteOnClose);
        box->open();
    });
    task->start(
        [write = std::move(write), file = QFile::encodeName(path).toStdString()](const Job& job) {
            write(file, job);
            return true;
        },
        [progress](bool) { progress->deleteLater(); });
}

} // namespace stallview
