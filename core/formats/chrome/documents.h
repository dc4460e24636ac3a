#pragma once

#include "core/formats/chrome/container.h"
#include "core/formats/event_format.h"

#include <deque>

namespace stallview::chrome {

/// The JSON documents of one file. There is usually one, but each of several that were joined keeps
/// its own time base and pids, and becomes a source of its own.
class Documents final : public Container::Sink {
public:
    explicit Documents(Input input) : m_input(std::move(input)) { open(); }

    void addEvents(JsonBatch& batch) override;
    void addMember(const std::string& key, std::string_view json) override;
    void startDocument() override;
    Diagnostics& diagnostics() override { return m_documents.back().sink.diagnostics(); }

    /// Returns nothing while there is nothing to show.
    [[nodiscard]] std::optional<Trace> snapshot(const Job& job);
    [[nodiscard]] Trace finish(const Job& job);

private:
    struct Document {
        Metadata metadata;
        EventSink sink;
    };

    void open();

    Input m_input;
    std::deque<Document> m_documents;
};

} // namespace stallview::chrome
