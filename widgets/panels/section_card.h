#pragma once

#include "core/model/panel.h"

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
    [[nodiscard]] QWidget* view() const noexcept { return m_body; }

    /// A note is a remark on its neighbours, which has no frame.
    [[nodiscard]] bool isNote() const noexcept { return m_isNote; }
    /// Returns the narrowest width that looks right in a row of `height`.
    [[nodiscard]] int widthFor(int height) const;
    /// Returns the height that shows all of its content.
    [[nodiscard]] int fullHeight(int width) const;
    /// Past this height it scrolls its text or table. A chart gets at least what it needs.
    void limitHeight(int height);
    [[nodiscard]] int heightForWidth(int width) const override;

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
    int m_heightLimit = 0;
    // One of the three is set. m_body is that one.
    SectionText* m_text = nullptr;
    TableView* m_table = nullptr;
    ChartView* m_chart = nullptr;
    QWidget* m_body = nullptr;
};

} // namespace stallview
