#pragma once

#include "app/window/preferences.h"
#include "widgets/common/file_dialogs.h"

#include <QMainWindow>
#include <QPointer>

class QLabel;

namespace stallview {

class FilterChips;
class SearchBar;
class WindowActions;
class Workspace;

class MainWindow : public QMainWindow, public OpenInputs {
    Q_OBJECT
public:
    explicit MainWindow(Preferences preferences = {});
    ~MainWindow() override;

    [[nodiscard]] Workspace& workspace() const noexcept { return *m_workspace; }
    /// As they are now, the layout included.
    [[nodiscard]] const Preferences& preferences();
    [[nodiscard]] std::vector<std::string> inputPaths() const override;

signals:
    void closing();

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void makeToolBar();
    void followCurrentTab();

    Preferences m_preferences;
    Workspace* m_workspace;
    SearchBar* m_search;
    FilterChips* m_chips;
    WindowActions* m_actions;
    QLabel* m_totals;
    QLabel* m_hint;
    QPointer<ViewState> m_state;
};

} // namespace stallview
