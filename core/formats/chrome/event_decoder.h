#pragma once

#include "core/formats/chrome/event_fields.h"
#include "core/formats/chrome/metadata.h"
#include "core/formats/pair_table.h"
#include "core/import/event_batch.h"

namespace stallview::chrome {

struct JsonBatch : EventBatch {
    std::vector<MetadataEvent> metadata;
};

/// Turns events into a batch's records: the meaning of each phase is here.
class EventDecoder {
public:
    /// Empties the batch.
    void reset();
    /// `offset` is the event's position in the file, for warnings.
    void decode(const EventFields& fields, std::uint64_t offset);
    [[nodiscard]] JsonBatch& batch() noexcept { return m_batch; }

private:
    using Use = BatchLabel::Use;

    void decodeTimed(char phase, const EventFields& fields, Nanos time);
    void addComplete(const EventFields& fields, Nanos time);
    void addSlice(Event::Kind kind, const EventFields& fields, Nanos time, Nanos duration);
    void addInstant(const EventFields& fields, Nanos time);
    void addCounters(const EventFields& fields, Nanos time);
    void addAsync(char phase, const EventFields& fields, Nanos time);
    void addFlow(char phase, const EventFields& fields, Nanos time);
    void addMetadata(const EventFields& fields);
    void keepMetadata(const EventFields& fields);
    void addRecordedWait(const EventFields& fields);
    Event& add(Event::Kind kind, Nanos time, std::uint32_t label, std::uint32_t track);
    void skip(Trouble trouble, const EventFields& fields);

    std::uint32_t labelOf(Use use, const EventFields& fields);
    std::uint32_t labelOf(Use use, std::string_view name, std::string_view category);
    std::uint32_t trackOf(TrackKey::Kind kind, std::string_view pid, std::string_view name);
    std::uint32_t threadOf(const EventFields& fields);
    void addLabel(Use use, std::string_view name, std::string_view category);
    void addTrack(TrackKey::Kind kind, std::string_view pid, std::string_view name);
    ArgumentRef store(const EventFields& fields);
    ArgumentRef storeText(const EventFields& fields);

    JsonBatch m_batch;
    PairTable m_labels;
    PairTable m_tracks;
    PairTable m_metadataNames;
    std::vector<std::size_t> m_lastMetadata; // for each of those, its place in the batch
    std::uint64_t m_offset = 0;
    std::string m_scratch;
};

} // namespace stallview::chrome
