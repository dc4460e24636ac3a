#include "widgets/stalls/stall_model.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/import/producers/short_name.h"
#include "widgets/common/background_task.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/time_text.h"
#include "widgets/state/selection.h"

#include <numeric>

namespace stallview {

namespace {

/// Stalls that overlap count once, so that this is wall time however many lanes wait together.
double shareOfSpan(const Trace& trace, const StallSet& set, const StallGroup& group,
                   const Answers* answers) {
    std::vector<std::uint32_t> inOrder = group.members;
    std::ranges::sort(inOrder);
    std::map<std::size_t, Nanos> reached; // by run
    double stalled = 0;
    double spans = 0;
    for (const std::uint32_t member : inOrder) {
        const Stall& stall = set.stalls[member];
        const Answers::RunOfSource run = runOfLane(answers, trace, stall.lane);
        const auto [end, isNew] = reached.try_emplace(run.number, stall.start);
        spans += isNew ? static_cast<double>(run.span) : 0;
        stalled += static_cast<double>(stall.range().overlap({end->second, kTimeLimit}));
        end->second = std::max(end->second, stall.end());
    }
    return std::min(1.0, stalled / spans);
}

} // namespace

StallListing StallListing::sorted(TracePtr trace, std::shared_ptr<const StallSet> set,
                                  std::shared_ptr<const Answers> answers, Column column,
                                  Qt::SortOrder direction) {
    std::vector<double> shares;
    shares.reserve(set->groups.size());
    for (const StallGroup& group : set->groups)
        shares.push_back(shareOfSpan(*trace, *set, group, answers.get()));
    std::vector<std::uint32_t> order(set->groups.size());
    std::iota(order.begin(), order.end(), 0);
    const auto less = [&](const StallGroup& a, const StallGroup& b) {
        switch (column) {
        case Name:
            return naturalLess(trace->strings[a.name], trace->strings[b.name]);
        case Count:
            return a.members.size() < b.members.size();
        case Longest:
            return set->longest(a) < set->longest(b);
        case Share:
            return shares[&a - set->groups.data()] < shares[&b - set->groups.data()];
        default:
            return a.total < b.total;
        }
    };
    std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
        return direction == Qt::AscendingOrder ? less(set->groups[a], set->groups[b])
                                               : less(set->groups[b], set->groups[a]);
    });
    std::map<StringId, std::size_t> unfinished;
    for (const Stall& stall : set->stalls) {
        if (trace->isUnfinished(stall.label))
            ++unfinished[trace->labels[stall.label].name];
    }
    // The largest come first, and are the ones that people read.
    constexpr std::size_t kSampled = 3;
    std::vector<double> totals;
    std::vector<double> longest;
    for (const StallGroup& group :
         std::span(set->groups).first(std::min(kSampled, set->groups.size()))) {
        totals.push_back(static_cast<double>(group.total));
        longest.push_back(static_cast<double>(set->longest(group)));
    }
    return {std::move(trace),
            std::move(set),
            std::move(order),
            std::move(unfinished),
            std::move(answers),
            std::move(shares),
            {ColumnKind::Duration, std::move(totals)},
            {ColumnKind::Duration, std::move(longest)}};
}

double StallModel::shareOf(Entry entry) const {
    if (entry.stall == nullptr)
        return m_listing.shares[entry.group - m_listing.set->groups.data()];
    const Nanos span = runOfLane(m_listing.answers.get(), *m_listing.trace, entry.stall->lane).span;
    return std::min(1.0, static_cast<double>(entry.stall->duration) / static_cast<double>(span));
}

void StallModel::setListing(StallListing listing) {
    beginResetModel();
    std::swap(m_listing, listing);
    m_open.clear();
    for (const std::string& name : m_openNames) {
        if (const std::optional<std::size_t> position = positionOf(name))
            m_open.insert(*position);
    }
    endResetModel();
    BackgroundTask::discard(std::make_shared<StallListing>(std::move(listing)));
}

std::optional<std::size_t> StallModel::positionOf(std::string_view name) const {
    const std::optional<StringId> id =
        m_listing.trace ? m_listing.trace->strings.find(name) : std::nullopt;
    for (std::size_t position = 0; id && position < m_listing.order.size(); ++position) {
        if (groupAt(position).name == id)
            return position;
    }
    return {};
}

int StallModel::rowAt(std::size_t position) const {
    std::size_t row = position;
    for (auto open = m_open.begin(); open != m_open.end() && *open < position; ++open)
        row += groupAt(*open).members.size();
    return static_cast<int>(std::min<std::size_t>(row, INT32_MAX));
}

StallModel::Place StallModel::placeOf(int row) const {
    auto position = static_cast<std::size_t>(row);
    for (auto open = m_open.begin(); open != m_open.end() && *open < position; ++open) {
        const std::size_t members = groupAt(*open).members.size();
        if (position <= *open + members)
            return {*open, static_cast<int>(position - *open - 1)};
        position -= members;
    }
    return {position};
}

StallModel::Entry StallModel::entryAt(int row) const {
    const Place place = placeOf(row);
    const StallGroup& group = groupAt(place.position);
    return {&group,
            place.member < 0 ? nullptr : &m_listing.set->stalls[group.members[place.member]]};
}

int StallModel::rowOf(std::string_view name) const {
    const std::optional<std::size_t> position = positionOf(name);
    return position ? rowAt(*position) : -1;
}

int StallModel::revealStall(const Stall& stall) {
    const std::optional<std::uint32_t> index =
        m_listing.set ? indexOf(*m_listing.set, stall) : std::nullopt;
    if (!index)
        return -1;
    const int row =
        setOpen(rowOf(m_listing.trace->name(m_listing.set->stalls[*index].label)), true);
    const std::vector<std::uint32_t>& members = entryAt(row).group->members;
    return row + 1 + static_cast<int>(std::ranges::find(members, *index) - members.begin());
}

int StallModel::setOpen(int row, bool open) {
    const std::size_t position = placeOf(row).position;
    row = rowAt(position);
    if (m_open.contains(position) == open)
        return row;
    const std::string name(m_listing.trace->strings[groupAt(position).name]);
    const int last = row + static_cast<int>(groupAt(position).members.size());
    if (open) {
        beginInsertRows({}, row + 1, last);
        m_open.insert(position);
        m_openNames.insert(name);
        endInsertRows();
    } else {
        beginRemoveRows({}, row + 1, last);
        m_open.erase(position);
        m_openNames.erase(name);
        endRemoveRows();
    }
    emit dataChanged(index(row, 0), index(row, 0));
    return row;
}

int StallModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : rowAt(m_listing.order.size());
}

int StallModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : StallListing::ColumnCount;
}

QString StallModel::cellText(Entry entry, int column) const {
    const Trace& trace = *m_listing.trace;
    const Stall* stall = entry.stall;
    const Nanos time = stall != nullptr ? stall->duration : entry.group->total;
    switch (column) {
    case StallListing::Name:
        if (stall == nullptr) {
            const QString name = displayName(shortName(trace.strings[entry.group->name]));
            const auto open = m_listing.unfinished.find(entry.group->name);
            return open == m_listing.unfinished.end()
                       ? name
                       : tr("%1 (%2 unfinished)").arg(name, QString::number(open->second));
        }
        return (trace.isUnfinished(stall->label) ? tr("at %1 on %2, unfinished")
                                                 : tr("at %1 on %2"))
            .arg(toQt(formatStart(stall->start - trace.start(), stall->duration)),
                 displayName(trace.groups.size() > 1 ? trace.lanePath(stall->lane)
                                                     : trace.lanes[stall->lane].name));
    case StallListing::Count:
        return stall != nullptr ? QString() : toQt(formatCount(std::ssize(entry.group->members)));
    case StallListing::Total:
        return toQt(m_listing.totalFormat.text(time));
    case StallListing::Longest:
        return stall != nullptr
                   ? QString()
                   : toQt(m_listing.longestFormat.text(m_listing.set->longest(*entry.group)));
    default:
        return toQt(formatShare(shareOf(entry)));
    }
}

QVariant StallModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Entry entry = entryAt(index.row());
    switch (role) {
    case Qt::DisplayRole:
        return cellText(entry, index.column());
    case Qt::ToolTipRole:
        if (index.column() != StallListing::Name)
            return {};
        return plainToolTip(entry.stall != nullptr
                                ? cellText(entry, index.column())
                                : displayName(m_listing.trace->strings[entry.group->name]));
    case Qt::TextAlignmentRole:
        return headerData(index.column(), Qt::Horizontal, role);
    case OpenRole:
        return entry.stall != nullptr ? QVariant() : m_open.contains(placeOf(index.row()).position);
    case ShareRole:
        return shareOf(entry);
    default:
        return {};
    }
}

QVariant StallModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::ToolTipRole && section == StallListing::Share)
        return tr("The share of the run in which at least one lane is in such a stall");
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignVCenter |
                                (section == StallListing::Name ? Qt::AlignLeft : Qt::AlignRight));
    return role == Qt::DisplayRole
               ? QStringList{tr("Name"), tr("Count"), tr("Total"), tr("Longest"), tr("Of the run")}
                     .value(section)
               : QVariant();
}

} // namespace stallview
