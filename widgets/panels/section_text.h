#pragma once

#include "widgets/print/section_markup.h"

#include <QTextBrowser>
#include <memory>

namespace stallview {

/// Shows a paragraph, facts or findings as text that can be selected. Facts flow into as many
/// columns as fit.
class SectionText : public QTextBrowser {
    Q_OBJECT
public:
    explicit SectionText(QWidget* parent = nullptr);

    void setSection(std::shared_ptr<const Section> section, Nanos origin);

    /// A width at which it needs little or no scrolling in `height`.
    [[nodiscard]] int widthFor(int height) const;
    [[nodiscard]] int heightFor(int width) const;

signals:
    void linkActivated(const stallview::Link& link);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh();
    [[nodiscard]] MarkupLook lookAt(int width) const;

    std::shared_ptr<const Section> m_section = std::make_shared<Section>();
    Nanos m_origin = 0;
    QString m_shownMarkup;
    mutable QTextDocument m_ruler;
    mutable QString m_rulerMarkup;
};

} // namespace stallview
