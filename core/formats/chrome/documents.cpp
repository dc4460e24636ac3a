#include "core/formats/chrome/documents.h"

#include "core/model/building/merge.h"

#include <fmt/format.h>

namespace stallview::chrome {
namespace {

/// The documents share their file's name, so a number tells their processes apart.
Trace mergeDocuments(std::vector<Trace> documents) {
    for (std::size_t i = 1; i < documents.size(); ++i) {
        for (Group& group : documents[i].groups) {
            if (documents[i].sources.front().node.empty())
                group.name += fmt::format(" (document {})", i + 1);
        }
    }
    return mergeTraces(std::move(documents));
}

} // namespace

void Documents::open() {
    m_documents.push_back({Metadata(originOf(m_input.path)), eventSinkFor("chrome", m_input)});
}

void Documents::addEvents(JsonBatch& batch) {
    Document& document = m_documents.back();
    for (const MetadataEvent& event : batch.metadata)
        document.metadata.addEvent(event, diagnostics());
    document.metadata.rejoinThreads(batch.tracks);
    document.sink.add(batch);
}

void Documents::addMember(const std::string& key, std::string_view json) {
    m_documents.back().metadata.addMember(key, json, diagnostics());
}

void Documents::startDocument() {
    if (!m_documents.back().sink.isEmpty())
        open();
}

std::optional<Trace> Documents::snapshot(const Job& job) {
    std::vector<Trace> traces;
    for (Document& document : m_documents) {
        if (!document.sink.isEmpty())
            traces.push_back(document.sink.snapshot(document.metadata.facts(), job));
    }
    return traces.empty() ? std::nullopt : std::optional(mergeDocuments(std::move(traces)));
}

Trace Documents::finish(const Job& job) {
    std::vector<Trace> traces;
    traces.reserve(m_documents.size());
    for (; !m_documents.empty(); m_documents.pop_front())
        traces.push_back(
            m_documents.front().sink.finish(m_documents.front().metadata.facts(), job));
    return mergeDocuments(std::move(traces));
}

} // namespace stallview::chrome
