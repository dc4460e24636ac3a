#include "widgets/panels/control_bar.h"

#include "widgets/common/qt_text.h"

#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QTimer>
#include <algorithm>
#include <utility>

namespace stallview {

void ControlBar::setControls(const std::vector<Control>& controls) {
    std::vector<Item> old = std::exchange(m_items, {});
    for (const Control& control : controls) {
        const auto kept = std::find_if(old.begin(), old.end(), [&](const Item& item) {
            return item.control.key == control.key && item.control.kind == control.kind &&
                   item.control.title == control.title;
        });
        if (kept == old.end()) {
            m_items.push_back(makeItem(control));
        } else {
            m_items.push_back(*kept);
            old.erase(kept);
        }
        showValue(m_items.back(), control);
    }
    for (const Item& item : old) {
        delete item.label;
        item.editor->hide();
        item.editor->deleteLater();
    }
    arrange();
}

std::vector<QWidget*> ControlBar::editors() const {
    std::vector<QWidget*> all;
    all.reserve(m_items.size());
    for (const Item& item : m_items)
        all.push_back(item.editor);
    return all;
}

ControlBar::Item ControlBar::makeItem(const Control& control) {
    Item item;
    const QString title = displayName(control.title);
    const std::string key = control.key;
    if (control.kind == Control::Kind::Toggle) {
        auto* box = new QCheckBox(QString(title).replace('&', "&&"), this);
        connect(box, &QCheckBox::clicked, this,
                [this, key](bool on) { emit changed(key, on ? "true" : "false"); });
        item.editor = box;
    } else if (control.kind == Control::Kind::Choice) {
        auto* box = new QComboBox(this);
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        box->setMaxVisibleItems(24);
        connect(box, &QComboBox::activated, this, [this, key, box](int index) {
            emit changed(key, box->itemData(index).toByteArray().toStdString());
        });
        item.editor = box;
    } else {
        auto* edit = new QLineEdit(this);
        edit->setClearButtonEnabled(true);
        auto* pause = new QTimer(edit);
        pause->setSingleShot(true);
        pause->setInterval(300);
        const auto report = [this, key, edit, pause] {
            pause->stop();
            if (!edit->isHidden())
                emit changed(key, edit->text().toStdString());
        };
        connect(edit, &QLineEdit::textEdited, pause, qOverload<>(&QTimer::start));
        connect(edit, &QLineEdit::returnPressed, this, report);
        connect(pause, &QTimer::timeout, this, report);
        item.editor = edit;
    }
    if (control.kind != Control::Kind::Toggle) {
        auto* label = new QLabel(this);
        label->setTextFormat(Qt::PlainText);
        label->setText(title);
        label->show();
        item.label = label;
    }
    item.editor->setObjectName(toQt(key));
    item.editor->setAccessibleName(title);
    item.editor->show();
    return item;
}

void ControlBar::showValue(Item& item, const Control& control) {
    if (auto* check = qobject_cast<QCheckBox*>(item.editor)) {
        check->setChecked(control.value == "true");
    } else if (auto* box = qobject_cast<QComboBox*>(item.editor)) {
        if (control.choices != item.control.choices) {
            box->clear();
            for (const std::string& choice : control.choices)
                box->addItem(displayName(choice), QByteArray::fromStdString(choice));
            box->view()->setMinimumWidth(std::min(box->sizeHint().width(), 700));
        }
        if (!box->view()->isVisible())
            box->setCurrentIndex(box->findData(QByteArray::fromStdString(control.value)));
    } else if (auto* edit = qobject_cast<QLineEdit*>(item.editor)) {
        edit->setPlaceholderText(displayName(control.hint));
        const bool typing =
            edit->isModified() && (edit->hasFocus() || edit->findChild<QTimer*>()->isActive());
        if (!typing && edit->text() != toQt(control.value))
            edit->setText(toQt(control.value));
    }
    item.control = control;
}

void ControlBar::arrange() {
    constexpr int kMargin = 8;
    const int line = fontMetrics().height();
    int rowHeight = 0;
    for (const Item& item : m_items)
        rowHeight = std::max(rowHeight, item.editor->sizeHint().height());
    QPoint corner(kMargin, 6);
    for (const Item& item : m_items) {
        const int labelWidth = item.label ? item.label->sizeHint().width() + 6 : 0;
        int editorWidth = std::min(item.editor->sizeHint().width(), line * 18);
        if (item.control.kind == Control::Kind::Text) {
            const int hint = fontMetrics().horizontalAdvance(displayName(item.control.hint));
            editorWidth = std::clamp(hint + 2 * line, line * 5, line * 12);
        }
        if (corner.x() > kMargin && corner.x() + labelWidth + editorWidth > width() - kMargin)
            corner = {kMargin, corner.y() + rowHeight + 4};
        if (item.label)
            item.label->setGeometry(corner.x(), corner.y(), labelWidth, rowHeight);
        // Fixed, or a list whose choices have changed would grow over its neighbour.
        item.editor->setFixedSize(editorWidth, rowHeight);
        item.editor->move(corner.x() + labelWidth, corner.y());
        corner.rx() += labelWidth + editorWidth + line;
    }
    setFixedHeight(m_items.empty() ? 0 : corner.y() + rowHeight);
}

void ControlBar::resizeEvent(QResizeEvent*) {
    arrange();
}

} // namespace stallview
