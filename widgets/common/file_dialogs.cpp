#include "widgets/common/file_dialogs.h"

#include "core/base/error.h"
#include "core/io/output_file.h"
#include "widgets/common/background_task.h"
#include "widgets/common/file_content.h"

#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QMenu>
#include <QMessageBox>
#include <QPointer>
#include <QProgressDialog>
#include <QRegularExpression>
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

/// Events are handled while the dialog is open, and a load that fails then closes its tab.
QStringList filesChosenIn(QFileDialog& dialog, QWidget* asker) {
    fitColumns(dialog);
    const QPointer<QWidget> stillThere(asker);
    return dialog.exec() == QDialog::Accepted && stillThere ? dialog.selectedFiles()
                                                            : QStringList();
}

constexpr auto kRunningSave = "runningSave";

} // namespace

QStringList askOpenPaths(QWidget* parent, const QString& caption, const QString& folder) {
    QFileDialog dialog(parent->window(), caption, folder);
    dialog.setFileMode(QFileDialog::ExistingFiles);
    return filesChosenIn(dialog, parent);
}

QString askSavePath(QWidget* parent, const QString& caption, const QString& name,
                    const QStringList& filters) {
    QFileDialog dialog(parent->window(), caption);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    const auto useExtensionOf = [&dialog](const QString& filter) {
        dialog.setDefaultSuffix(QRegularExpression(R"(\*\.(\w+))").match(filter).captured(1));
    };
    useExtensionOf(filters.front());
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, useExtensionOf);
    dialog.selectFile(name);
    return filesChosenIn(dialog, parent).value(0);
}

QString askSaveFigurePath(QWidget* parent, const QString& name) {
    return askSavePath(parent, QObject::tr("Export figure"), name,
                       {"PDF (*.pdf)", "SVG (*.svg)", "PNG (*.png)"});
}

void showWarning(QWidget* parent, const QString& title, const QString& message) {
    auto* box = new QMessageBox(QMessageBox::Warning, title, message, QMessageBox::Ok, parent);
    box->setTextFormat(Qt::PlainText);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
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
    progress->setObjectName(kRunningSave);
    progress->setLabel(label);
    progress->setRange(0, 0);
    QTimer::singleShot(400, progress, &QWidget::show);

    auto* task = new BackgroundTask(progress);
    QObject::connect(progress, &QProgressDialog::canceled, progress, &QObject::deleteLater);
    QObject::connect(task, &BackgroundTask::failed, window, [=](const QString& message) {
        progress->deleteLater();
        showWarning(window, QObject::tr("Not saved"), message);
    });
    const auto* open = dynamic_cast<const OpenInputs*>(window);
    task->start(
        [write = std::move(write), file = QFile::encodeName(path).toStdString(),
         inputs =
             open != nullptr ? open->inputPaths() : std::vector<std::string>()](const Job& job) {
            refuseToReplace(file, inputs);
            if (QFileInfo(QFile::decodeName(file.c_str())).isFile() &&
                contentOfFile(file, job) == FileContent::OtherTrace)
                throw Error("cannot write " + file +
                            ": it is a trace that Stallview did not write; choose another name");
            write(file, job);
            return true;
        },
        [progress](bool) {
            progress->setObjectName({});
            progress->accept();
            progress->deleteLater();
        });
}

QDialog* runningSave(const QWidget& window) {
    return window.findChild<QDialog*>(kRunningSave, Qt::FindDirectChildrenOnly);
}

} // namespace stallview
