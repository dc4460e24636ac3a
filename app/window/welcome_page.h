#pragma once

#include <QWidget>

namespace stallview {

/// What an empty window shows: where to drop a file, the demos and the recent files.
class WelcomePage : public QWidget {
    Q_OBJECT
public:
    explicit WelcomePage(QWidget* parent);

    void setRecentFiles(const QStringList& paths);

signals:
    void openRequested();
    void fileChosen(const QString& path);
    void demoChosen(const QString& formatId);

private:
    [[nodiscard]] QWidget* makeDropArea();
    [[nodiscard]] QLayout* makeDemos();

    QWidget* m_recent;
};

} // namespace stallview
