#pragma once

#include <stdexcept>

namespace stallview {

/// Input that cannot be used or output that failed. The message is for the user: it gives the
/// position and the cause, and the next step where there is one.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The user asked for something that makes no sense, such as a time without a unit.
class UsageError : public Error {
public:
    using Error::Error;
};

/// Packed data does not match its checksum, so any value in it may be wrong. The same request with
/// ReadOptions::ignoreChecksums opens it.
class ChecksumError : public Error {
public:
    using Error::Error;
};

/// Unwinds work whose stop token fired. Not an Error, so that no handler reports it as one.
class Cancelled : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

} // namespace stallview
