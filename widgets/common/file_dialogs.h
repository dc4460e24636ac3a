#pragma once

#include "core/base/job.h"

#include <QString>
#include <string>
#include <vector>

class QDialog;
class QMenu;
class QWidget;

namespace stallview {

/// A window that shows files, none of which saveInBackground() will replace.
class OpenInputs {
public:
    virtual ~OpenInputs() = default;
    [[nodiscard]] virtual std::vector<std::string> inputPaths() const = 0;
};

/// Asks for files of any name. Empty if the user cancels, or if `parent` is destroyed meanwhile.
[[nodiscard]] QStringList askOpenPaths(QWidget* parent, const QString& caption,
                                       const QString& folder);

/// Asks where to save. `filters` are like "PDF (*.pdf)"; a name with no extension
/// gets the first of the chosen filter's. Empty as for askOpenPaths().
[[nodiscard]] QString askSavePath(QWidget* parent, const QString& caption, const QString& name,
                                  const QStringList& filters);

/// Asks where to save a PDF, SVG or PNG.
[[nodiscard]] QString askSaveFigurePath(QWidget* parent, const QString& name);

/// Shows plain text in a message box, and does not wait for it.
void showWarning(QWidget* parent, const QString& title, const QString& message);

/// An action whose `run` opens a dialog, once the menu has gone and only if `context` has not.
void addDialogAction(QMenu& menu, const QString& text, QWidget* context, std::function<void()> run);

/// Refuses to replace an open file, or a trace that Stallview did not write, as the commands do.
/// Otherwise runs `write` on a worker. A slow one shows a dialog that can cancel it, and a failure
/// shows its message. It goes on if `parent` is destroyed, as long as its window lives.
void saveInBackground(QWidget* parent, const QString& path,
                      std::function<void(const std::string& path, const Job&)> write);
/// The dialog of such a save, or null. It is accepted once the file is written.
[[nodiscard]] QDialog* runningSave(const QWidget& window);

} // namespace stallview
