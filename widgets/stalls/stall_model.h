#pragma once

#include "core/analysis/stall_set.h"
#include "core/report/column_format.h"
#include "widgets/state/answers.h"

#include <QAbstractTableModel>
#include <map>
#include <set>

namespace stallview {

/// The rows of the stall table in one order. Made on a worker.
struct StallListing {
    enum Column : std::uint8_t { Name, Count, Total, Longest, Share, ColumnCount };

    TracePtr trace;
    std::shared_ptr<const StallSet> set;
    std::vector<std::uint32_t> order;           ///< indices into the set's groups
    std::map<StringId, std::size_t> unfinished; ///< how many stalls of a name never ended
    std::shared_ptr<const Answers> answers;     ///< may be null
    std::vector<double>
        shares; ///< for each group: of its runs' span, the part in which any lane is in it
    ColumnFormat totalFormat{ColumnKind::Duration, {}};
    ColumnFormat longestFormat{ColumnKind::Duration, {}};

    [[nodiscard]] static StallListing sorted(TracePtr trace, std::shared_ptr<const StallSet> set,
                                             std::shared_ptr<const Answers> answers, Column column,
                                             Qt::SortOrder direction);
};

/// A row for each name, and under an open one a row for each of its stalls, longest first. The
/// tree is flattened here, since a tree view would visit each of a million rows.
class StallModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Role : int {
        OpenRole = Qt::UserRole, ///< whether a name's row is open; invalid for a stall's row
        ShareRole,               ///< from 0 to 1
    };

    struct Entry {
        const StallGroup* group = nullptr;
        const Stall* stall = nullptr; ///< null in a name's own row
    };

    using QAbstractTableModel::QAbstractTableModel;

    /// The names that were open stay open.
    void setListing(StallListing listing);
    [[nodiscard]] const StallListing& listing() const noexcept { return m_listing; }

    [[nodiscard]] Entry entryAt(int row) const;
    /// -1 if the name has no stalls.
    [[nodiscard]] int rowOf(std::string_view name) const;
    /// Opens its name if need be. -1 if it is not in the table.
    int revealStall(const Stall& stall);
    /// For a stall's row, acts on its name. Returns the name's row.
    int setOpen(int row, bool open);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                      int role) const override;

private:
    struct Place {
        std::size_t position = 0; ///< in the listing's order
        int member = -1;
    };

    [[nodiscard]] const StallGroup& groupAt(std::size_t position) const {
        return m_listing.set->groups[m_listing.order[position]];
    }
    [[nodiscard]] Place placeOf(int row) const;
    [[nodiscard]] int rowAt(std::size_t position) const;
    [[nodiscard]] std::optional<std::size_t> positionOf(std::string_view name) const;
    [[nodiscard]] double shareOf(Entry entry) const;
    [[nodiscard]] QString cellText(Entry entry, int column) const;

    StallListing m_listing;

    std::set<std::size_t> m_open; // positions
    std::set<std::string> m_openNames;
};

} // namespace stallview
