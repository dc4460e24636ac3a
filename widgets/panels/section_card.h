#pragma once

#include "core/model/panel.h"
#include "widgets/panels/card_layout.h"

#include <QWidget>
#include <memory>

namespace stallview {

class ChartView;
class SectionText;
class TableView;

/// One section under its title, in the view that suits its content.
class SectionCard : public QWidget {
    Q_OBJECT
public:
    SectionCard(const Section& model, QWidget* parent);

    /// Whether `section` is a later state of what this card was made for.
    [[nodiscard]] bool suits(const Section& section) const;
    /// suits() must hold. The view keeps its sort order, zoom and scroll position.
    void setSection(const std::shared_ptr<const Section>& section, Nanos origin);
    [[nodiscard]] CardSize wish(int rowHeight) const;
    [[nodiscard]] QWidget* view() const;

signals:
    void linkActivated(const stallview::Link& link);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] QMargins padding() const;

    std::string m_key;
    std::size_t m_contentKind;
    bool m_isNote;
    QString m_title;
    // One of the three is set. m_body is it, or what scrolls it.
    SectionText* m_text = nullptr;
    TableView* m_table = nullptr;
    ChartView* m_chart = nullptr;
    QWidget* m_body = nullptr;
};

} // namespace stallview
