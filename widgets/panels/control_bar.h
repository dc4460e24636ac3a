#pragma once

#include "core/model/panel.h"

#include <QWidget>

namespace stallview {

/// A panel's controls, in as many lines as they need.
class ControlBar : public QWidget {
    Q_OBJECT
public:
    using QWidget::QWidget;

    /// A control that stays keeps its widget, and so the focus and what is being typed.
    void setControls(const std::vector<Control>& controls);
    /// In reading order.
    [[nodiscard]] std::vector<QWidget*> editors() const;

signals:
    /// By the user. Text is reported after a pause in typing, or on Enter.
    void changed(const std::string& key, const std::string& value);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Item {
        Control control;
        QWidget* label = nullptr; ///< null for a toggle
        QWidget* editor = nullptr;
    };

    [[nodiscard]] Item makeItem(const Control& control);
    static void showValue(Item& item, const Control& control);
    void arrange();

    std::vector<Item> m_items;
};

} // namespace stallview
