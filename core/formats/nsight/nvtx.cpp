#include "core/formats/nsight/session.h"

namespace stallview::nsight {
namespace {

enum NvtxType : std::uint8_t {
    CategoryName = 33,
    Mark = 34,
    ThreadName = 39,
    PushPopRange = 59,
    StartEndRange = 60,
    ImportedMark = 65,
    ImportedPushPopRange = 70,
    ImportedStartEndRange = 71,
    DomainName = 75,
};

class NvtxReader {
public:
    explicit NvtxReader(Session& session) : m_session(session) {}

    void read() {
        TableScanner& tables = m_session.tables;
        tables.scan("ANALYSIS_DETAILS", {}, {"duration", "startTime"}, [&](const ScannedRow& row) {
            if (const std::optional<Nanos> duration = row.find("duration"))
                m_sessionEnd = saturatingAdd(*duration, m_session.timeShift);
            m_rawStart = std::max<Nanos>(0, row.integer("startTime"));
        });
        const ColumnNames required = {"start", "end", "eventType", "globalTid"};
        ColumnNames optional = {"text", "textId", "domainId", "category"};
        tables.scan("NVTX_EVENTS", required, optional,
                    [&](const ScannedRow& row) { addName(row); });
        optional.insert(optional.end(), m_payloads.begin(), m_payloads.end());
        tables.scan("NVTX_EVENTS", required, optional,
                    [&](const ScannedRow& row) { addEvent(row); });
    }

private:
    struct Domain {
        std::string name;
        TextsById categories;
    };

    [[nodiscard]] std::string_view textIn(const ScannedRow& row) const {
        const std::string_view registered = m_session.strings[row.find("textId")];
        return registered.empty() ? row.text("text") : registered;
    }

    Domain& domainOf(const ScannedRow& row) {
        return m_domains[{processOf(row.integer("globalTid")), row.integer("domainId")}];
    }

    void addName(const ScannedRow& row) {
        const std::int64_t type = row.integer("eventType");
        if (type == DomainName)
            domainOf(row).name = textIn(row);
        else if (type == CategoryName)
            domainOf(row).categories.add(row.integer("category"), textIn(row));
        else if (type == ThreadName)
            m_session.nameThread(row.integer("globalTid"), textIn(row));
    }

    void addEvent(const ScannedRow& row) {
        const std::int64_t type = row.integer("eventType");
        const bool isMark = type == Mark || type == ImportedMark;
        const bool mayOverlap = type == StartEndRange || type == ImportedStartEndRange;
        if (!isMark && !mayOverlap && type != PushPopRange && type != ImportedPushPopRange)
            return;
        const Domain& domain = domainOf(row);
        const std::int64_t thread = row.integer("globalTid");
        RowEvent event{mayOverlap ? TrackKey{TrackKey::Kind::Async, m_session.process(thread),
                                             domain.name.empty() ? "NVTX" : domain.name}
                       : domain.name == "MPI" ? m_session.threadOfCall(row)
                                              : m_session.threadOfRange(row),
                       textIn(row),
                       domain.name == "MPI" ? "mpi" : "user_annotation",
                       row.find("start"),
                       row.find("end"),
                       {row, m_payloads}};
        const std::string category(domain.categories[row.find("category")]);
        event.arguments.add("domain", domain.name)
            .add("category", category.empty() ? row.value("category") : Value(category));
        moveCountersOutOfName(event);
        if (isMark)
            return m_session.events.addInstant(event);
        reopenIfUnfinished(event);
        m_session.events.addSlice(event);
    }

    /// PyTorch numbers each range in its name, which would keep equal operators from adding up.
    static void moveCountersOutOfName(RowEvent& event) {
        const std::size_t cut =
            std::min(event.name.find(", seq = "), event.name.find(", op_id = "));
        if (cut == std::string_view::npos)
            return;
        event.arguments.add("details", std::string(event.name.substr(cut + 2)));
        event.name = event.name.substr(0, cut);
    }

    /// A range that was left open has the system's raw clock as its end, and may have it as its
    /// start too. Taken as written, it would stretch the run to the machine's uptime.
    void reopenIfUnfinished(RowEvent& event) const {
        if (event.end <= m_sessionEnd)
            return;
        event.end.reset();
        if (event.start && *event.start > m_sessionEnd && *event.start >= m_rawStart)
            event.start = saturatingAdd(*event.start - m_rawStart, m_session.timeShift);
    }

    Session& m_session;
    const ColumnNames m_payloads = {"uint64Value", "int64Value", "doubleValue",
                                    "uint32Value", "int32Value", "floatValue"};
    std::map<std::pair<std::int64_t, std::int64_t>, Domain> m_domains; // by process and id
    Nanos m_sessionEnd = INT64_MAX;
    Nanos m_rawStart = 0;
};

} // namespace

void readNvtx(Session& session) {
    NvtxReader(session).read();
}

} // namespace stallview::nsight
