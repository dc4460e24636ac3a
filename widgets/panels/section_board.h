#pragma once

#include "core/model/panel.h"

#include <QScrollArea>
#include <memory>

namespace stallview {

class SectionCard;

/// The sections of a panel as cards that share the room, whatever its shape.
class SectionBoard : public QScrollArea {
    Q_OBJECT
public:
    explicit SectionBoard(QWidget* parent = nullptr);

    /// Null clears it. A section with the key and kind of one on show keeps that one's view.
    void setContent(const std::shared_ptr<const PanelContent>& content, Nanos origin);
    /// What takes the focus on each card, in reading order.
    [[nodiscard]] std::vector<QWidget*> views() const;

signals:
    void linkActivated(const stallview::Link& link);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void arrange();

    std::vector<SectionCard*> m_cards;
};

} // namespace stallview
