#pragma once

#include "core/formats/chrome/event_batch.h"
#include "core/formats/chrome/event_fields.h"
#include "core/formats/chrome/pair_table.h"
#include "core/formats/chrome/states.h"

namespace stallview::chrome {

/// Turns events into a batch's records: the meaning of each phase is here.
class EventDecoder {
public:
    explicit EventDecoder(Classifier classifier) : m_classifier(std::move(classifier)) {}

    /// Empties the batch.
    void reset();
    /// `offset` is the event's position in the file, for warnings.
    void decode(const EventFields& fields, std::uint64_t offset);
    [[nodiscard]] EventBatch& batch() noexcept { return m_batch; }

private:
    enum class Use : std::uint8_t { Slice, Async, Sample };

    void decodeTimed(char phase, const EventFields& fields, Nanos time);
    void addComplete(const EventFields& fields, Nanos time);
    void addSlice(Event::Kind kind, const EventFields& fields, Nanos time, Nanos duration);
    void addInstant(const EventFields& fields, Nanos time);
    void addCounters(const EventFields& fields, Nanos time);
    void addAsync(char phase, const EventFields& fields, Nanos time);
    void addFlow(char phase, const EventFields& fields, Nanos time);
    Event& add(Event::Kind kind, Nanos time, std::uint32_t label, std::uint32_t track);
    void skip(std::string_view message, const EventFields& fields);

    std::uint32_t labelOf(Use use, const EventFields& fields);
    std::uint32_t trackOf(TrackKey::Kind kind, std::string_view pid, std::string_view name);
    std::uint32_t threadOf(const EventFields& fields);
    ArgumentRef store(const EventFields& fields);

    Classifier m_classifier;
    EventBatch m_batch;
    PairTable m_labels;
    PairTable m_tracks;
    std::uint64_t m_offset = 0;
    std::string m_scratch;
};

} // namespace stallview::chrome
