#pragma once

#include "core/formats/perfetto/schema.h"
#include "core/formats/perfetto/text_references.h"
#include "core/io/argument_store.h"

#include <deque>
#include <optional>
#include <string>

// An event's debug annotations, which become its arguments.
namespace stallview::perfetto {

struct Annotation {
    explicit Annotation(std::string_view bytes);

    [[nodiscard]] std::optional<double> real() const;

    std::optional<std::uint64_t> nameId;
    std::string_view name;
    Field kind = 0; ///< of its value
    std::uint64_t number = 0;
    std::string_view text;
};

/// Writes one event's arguments as JSON in which a mark stands for each interned text.
class ArgumentWriter {
public:
    explicit ArgumentWriter(TextReferences& texts) : m_texts(texts) {}

    void clear() noexcept { m_json.clear(); }
    void addAnnotation(std::string_view bytes);
    void addLocation(std::string_view bytes);
    void addInternedLocation(std::uint64_t id);
    /// Returns 0 if nothing was added.
    [[nodiscard]] ArgumentRef storeIn(ArgumentStore& store);

private:
    void startMember() { m_json += m_json.empty() ? '{' : ','; }
    void addAnyAnnotation(std::string_view bytes);
    void appendMember(const Annotation& annotation, std::string_view bytes, int depth);
    void appendValue(const Annotation& annotation, std::string_view bytes, int depth);
    void appendNested(std::string_view bytes, int depth);
    void appendReal(double value);
    void appendJson(std::string_view text);
    void appendMark(char mark, TextTable table, std::uint64_t id);

    TextReferences& m_texts;
    std::string m_json;
};

/// What each of a piece's TextReferences stands for. It is null for an id that nothing defined.
using PieceTexts = std::vector<const std::string*>;

/// A file's arguments. It fills in the marks when they are read. Copying shares its contents.
class InternedArguments final : public ArgumentSource {
public:
    /// Returns a copy of `text` that lasts as long as any copy of this object.
    [[nodiscard]] const std::string* keep(std::string_view text);
    /// Takes over a piece's arguments. Add the result to each of their references.
    [[nodiscard]] ArgumentRef append(ArgumentStore& piece) { return m_store.append(piece); }
    /// Gives the texts of the piece whose append() returned `base`.
    void setTexts(ArgumentRef base, const PieceTexts& texts);

    [[nodiscard]] std::unique_ptr<ArgumentReader> reader() const override;

private:
    class MarkReader;
    struct Piece {
        ArgumentRef base = 0;
        std::shared_ptr<const PieceTexts> texts;
    };
    struct Pool {
        PairTable numbers;
        std::deque<std::string> texts;
    };

    ArgumentStore m_store;
    SharedList<Piece, 256> m_pieces;
    /// It grows while snapshots are read, but their readers touch only texts, which never move.
    std::shared_ptr<Pool> m_pool = std::make_shared<Pool>();
};

} // namespace stallview::perfetto
