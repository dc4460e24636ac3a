#pragma once

#include "core/survey/survey.h"
#include "widgets/common/background_task.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace stallview {

class LoadBar;
class TableView;

/// Many unrelated runs as a table, most lost time first, from which to open or compare them.
class SurveyTab : public QWidget {
    Q_OBJECT
public:
    /// Starts the survey on workers.
    SurveyTab(SurveyRequest request, QWidget* parent);

    [[nodiscard]] TableView& table() const noexcept { return *m_table; }
    [[nodiscard]] bool isLoading() const noexcept { return m_task.isRunning(); }

signals:
    void openRequested(const std::vector<std::string>& paths);
    void compareRequested(const std::vector<std::string>& baseline,
                          const std::vector<std::string>& other);
    /// The user wants all the runs on one timeline after all.
    void timelineRequested();
    /// The survey failed, or with no message was cancelled.
    void abandoned(const QString& message);

private:
    [[nodiscard]] QLayout* makeButtons();
    [[nodiscard]] std::vector<const SurveyRow*> chosenRows() const;
    void present(Survey survey);
    void followSelection();
    void openChosen();

    Survey m_survey;
    BackgroundTask m_task;
    LoadBar* m_loadBar;
    QLabel* m_summary;
    QPushButton* m_open;
    QPushButton* m_compare;
    TableView* m_table;
    QLabel* m_verdict;
};

} // namespace stallview
