#pragma once

#include "core/formats/format.h"
#include "core/sqlite/untrusted_file.h"

namespace stallview {

/// A sound SQLite database whose schema is that of no format. It is no trace, and no fault.
class ForeignDatabase : public Error {
public:
    using Error::Error;
};

/// A format whose files are SQLite databases. All of them begin alike and a schema can lie anywhere
/// in a file, so the Reader of any such format opens the database safely and then hands it to the
/// format that recognises its schema.
class DatabaseFormat : public Format {
public:
    [[nodiscard]] virtual bool recognisesDatabase(const DatabaseOutline& outline) const = 0;
    /// A program that is writing the file waits for as long as `database` lives. A SqliteError is
    /// explained to the user by the caller.
    [[nodiscard]] virtual Trace readDatabase(Database database, const Input& input,
                                             const Job& job) const = 0;
    /// Returns what to open instead of a database that this format's tools write beside their
    /// traces. Empty for any other file name.
    [[nodiscard]] virtual std::string adviceOnCompanion(const std::string& fileName) const;

    [[nodiscard]] bool recognises(std::string_view head) const override;
    [[nodiscard]] std::unique_ptr<Reader> open(const Input& input) const final;
};

/// Returns the format of the SQLite database that `source` holds, or null. Unless the input is a
/// plain file, this reads all of it. Throws Error.
[[nodiscard]] const Format* formatOfDatabase(const Input& input, ByteSource& source,
                                             const Job& job);

} // namespace stallview
