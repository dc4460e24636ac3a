#pragma once

#include <string>
#include <string_view>

// Passwords, keys and tokens are masked as a file is read, because people share what they make of
// it. The loader masks a trace's metadata, names, arguments and diagnostics. A format masks the
// free text that it keeps in its FormatData, both when it reads and when it restores.
namespace stallview {

inline constexpr std::string_view kSecretMask = "***";

/// `text` with the mask in place of the values of secret flags and settings (`--api-key x`,
/// `PASSWORD=x`, `"token": "x"`), of passwords in URLs and of well-known kinds of token. Linear
/// time, on any thread. Masking twice changes nothing more.
[[nodiscard]] std::string withoutSecrets(std::string_view text);

/// The same for a value that is stored apart from its name, such as a row of settings.
[[nodiscard]] std::string withoutSecrets(std::string_view name, std::string_view value);

/// A quick test that is true of every name or text in which there is something to mask.
[[nodiscard]] bool mayHoldSecret(std::string_view text);

} // namespace stallview
