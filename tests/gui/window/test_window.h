#pragma once

#include "app/window/appearance.h"
#include "app/window/banner.h"
#include "app/window/lower_dock.h"
#include "app/window/main_window.h"
#include "app/window/workspace.h"
#include "tests/gui/support/events.h"
#include "tests/support/files.h"
#include "tests/support/small_trace.h"
#include "widgets/inspect/details_pane.h"
#include "widgets/stalls/stall_panel.h"
#include "widgets/timeline/lane_area.h"
#include "widgets/timeline/timeline_view.h"

#include <QAction>
#include <QTest>

namespace stallview::test {

inline constexpr Nanos kMs = kMillisecond;

/// The real window, shown and active, with a folder for its files.
struct TestWindow : MainWindow {
    TestWindow() {
        resize(1280, 800);
        show();
        activateWindow();
        static_cast<void>(QTest::qWaitForWindowActive(this));
    }

    /// Waits until no worker has anything left to hand back.
    void settle() const {
        for (int quietTurns = 0; quietTurns < 3;) {
            QTest::qWait(5);
            quietTurns = workspace().isBusy() || !BackgroundTask::allIdle() ? 0 : quietTurns + 1;
        }
    }

    void drop(const std::string& path) {
        dropFiles(this, {QString::fromStdString(path)});
        settle();
    }

    /// Opens smallTrace() at a threshold of 10 ms.
    void dropSmallTrace() {
        drop(scratch.write("run.json", smallTrace()));
        state().setThreshold(10 * kMs);
        settle();
    }

    void trigger(const char* action) {
        findChild<QAction*>(action)->trigger();
        settle();
    }

    /// To whichever widget has the focus, through the window's shortcuts.
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::NoModifier) {
        QTest::keyClick(focusWidget(), key, modifiers);
        settle();
    }

    void click(QWidget* widget, QPointF position) const {
        QTest::mouseClick(widget, Qt::LeftButton, {}, position.toPoint());
        settle();
    }

    [[nodiscard]] TraceTab& tab() const { return *workspace().currentTrace(); }
    [[nodiscard]] ViewState& state() const { return tab().state(); }
    [[nodiscard]] LaneArea& lanes() const { return tab().timeline().lanes(); }
    [[nodiscard]] StallView& table() const { return tab().dock().stalls().table(); }
    [[nodiscard]] QString cell(int row, int column) const {
        return table().model()->index(row, column).data().toString();
    }
    [[nodiscard]] QPoint rowCentre(int row) const {
        return table().visualRect(table().model()->index(row, 0)).center();
    }
    [[nodiscard]] const Details& details() const { return tab().dock().details().details(); }
    [[nodiscard]] TimeRange selected() const {
        return rangeOf(state().trace(), state().selection()).value_or(TimeRange{});
    }

    [[nodiscard]] QString detail(const std::string& name) const {
        for (const Details::Line& line : details().lines) {
            if (line.name == name)
                return QString::fromStdString(line.value);
        }
        return "(absent)";
    }

    /// Slices of smallTrace() are numbered from 1 in the order of the file.
    [[nodiscard]] QRectF rectOf(SliceId id) const {
        return *lanes().rectOf(*state().trace().findSlice(id));
    }

    Scratch scratch;
};

/// How many pixels in `area` are within a little of `colour`.
inline int pixelsLike(const QImage& image, const QRect& area, const QColor& colour) {
    int count = 0;
    for (int y = area.top(); y <= area.bottom(); ++y) {
        for (int x = area.left(); x <= area.right(); ++x) {
            const QColor found = image.pixelColor(x, y);
            count += std::abs(found.red() - colour.red()) +
                                 std::abs(found.green() - colour.green()) +
                                 std::abs(found.blue() - colour.blue()) <
                             12
                         ? 1
                         : 0;
        }
    }
    return count;
}

} // namespace stallview::test
