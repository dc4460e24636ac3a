#include "core/formats/chrome/chrome_reader.h"

#include "core/formats/chrome/documents.h"
#include "core/formats/chrome/json_repair.h"
#include "core/io/pipeline.h"

#include <mutex>

namespace stallview::chrome {
namespace {

/// Cuts the file where an event seems to start and parses the pieces on every thread. A piece's
/// parse counts only if the text before it ended between two events; otherwise the Container reads
/// the piece again, from the true boundary.
class ChromeReader final : public Reader {
public:
    explicit ChromeReader(const Input& input)
        : m_chunkBytes(std::max<std::size_t>(input.options.chunkBytes, 1)), m_documents(input),
          m_container(m_documents) {}

    void read(ByteSource& source, const Job& job,
              const std::function<void()>& afterChunk) override {
        std::vector<Chunk> chunks(pipelineSlots(job));
        m_isDry = false;
        runPipeline(job, {[&](std::size_t slot) { return fill(source, chunks[slot]); },
                          [&](std::size_t slot) { parse(chunks[slot]); },
                          [&](std::size_t slot) {
                              consume(chunks[slot], job);
                              if (afterChunk)
                                  afterChunk();
                          }});
        m_container.drain();
    }

    std::optional<Trace> snapshot(const Job& job) override { return m_documents.snapshot(job); }

    Trace finish(const Job& job) override {
        m_idleParsers.clear();
        m_container.finish();
        return m_documents.finish(job);
    }

private:
    struct Chunk {
        std::string buffer; // never shrinks, so that it is not zeroed again
        std::string_view text;
        std::uint64_t offset = 0;
        bool startsAtGuess = false;
        JsonBatch batch;
        std::size_t parsedBytes = 0;
    };

    bool fill(ByteSource& source, Chunk& chunk) {
        if (m_isDry)
            return false;
        const std::size_t wanted = m_tail.size() + m_chunkBytes;
        if (chunk.buffer.size() < wanted + kPadding)
            chunk.buffer.resize(wanted + m_chunkBytes / 16 + kPadding);
        std::size_t size = m_tail.copy(chunk.buffer.data(), m_tail.size());
        chunk.startsAtGuess = !m_tail.empty();
        m_tail.clear();
        while (size < wanted && !m_isDry) {
            const std::size_t count = source.read({chunk.buffer.data() + size, wanted - size});
            m_isDry = count == 0;
            size += count;
        }
        const std::string_view text(chunk.buffer.data(), size);
        if (const std::size_t guess = m_isDry ? text.npos : findLastEventStart(text);
            guess != text.npos) {
            m_tail = text.substr(guess);
            size = guess;
        }
        chunk.buffer[size] = '\0';
        chunk.text = text.substr(0, size);
        chunk.offset = m_offset;
        m_offset += size;
        return size > 0;
    }

    void parse(Chunk& chunk) {
        if (!chunk.startsAtGuess)
            return;
        std::unique_lock lock(m_parsersMutex);
        if (m_idleParsers.empty())
            m_idleParsers.push_back(std::make_unique<EventParser>());
        std::unique_ptr<EventParser> parser = std::move(m_idleParsers.back());
        m_idleParsers.pop_back();
        lock.unlock();
        chunk.parsedBytes = parser->parse(chunk.text, chunk.offset);
        std::swap(chunk.batch, parser->batch());
        lock.lock();
        m_idleParsers.push_back(std::move(parser));
    }

    void consume(Chunk& chunk, const Job& job) {
        std::string_view rest = chunk.text;
        if (chunk.startsAtGuess && m_container.isBetweenEvents()) {
            m_documents.addEvents(chunk.batch);
            m_container.skipEvents(chunk.parsedBytes);
            rest.remove_prefix(chunk.parsedBytes);
        }
        if (!rest.empty())
            m_container.add(rest, job);
    }

    std::size_t m_chunkBytes;
    Documents m_documents;
    Container m_container;
    // A parser learns as it goes, so there are no more of them than are at work at once.
    std::mutex m_parsersMutex;
    std::vector<std::unique_ptr<EventParser>> m_idleParsers;
    // Only fill() uses these.
    std::string m_tail;
    std::uint64_t m_offset = 0;
    bool m_isDry = false;
};

} // namespace

std::unique_ptr<Reader> openReader(const Input& input) {
    return std::make_unique<ChromeReader>(input);
}

} // namespace stallview::chrome
