#include "core/base/secrets.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <re2/re2.h>

namespace stallview {
namespace {

/// How the name of a secret can end.
constexpr std::string_view kSecretEndings =
    "(?i:pass|passwd|passwords?|passphrase|pwd|secrets?|token|key|api[_-]?keys|credentials?|auth|"
    "authorization|cookie|sig|signature)";

/// What may follow that ending to tell one secret from another, as in DB_PASSWORD_PROD.
constexpr std::string_view kSecretQualifier =
    "(?i:_?[0-9]{1,2}|[_-](?:base|prod|production|dev|test|staging|read|write|ro|rw|old|new))";

/// Secrets that need no name. In each the first group is what to mask.
constexpr std::array kSecretShapes = {
    R"(://[^\s/:@"']*:([^\s/"]+)(?:@|\xE2\x80\xA6))", // An excerpt may end in an ellipsis.
    // A port would be all digits.
    R"(://[^\s/:@"'\[]*:([0-9]*[^\s/"0-9][^\s"@]*(?:@[^\s/"]*)?)@)",
    R"(://([\w-]{20,})@)",
    R"(--(?:auth|proxy-user)[ =]["']?[^\s:]+:([^\s/"'][^\s"']*))",
    R"(\bmysql\w* (?:\S+ ){0,12}?-p([^\s"']+))",
    R"(\bsshpass -p ?([^\s"']+))",
    R"(--pw[ =]["']?([^\s"'-][^\s"']*))",
    R"(<(?i:password|secret|api_?key)>([^<]+)</)",
    R"(\b[Bb]earer +([\w.~+/-]{15,}=*))",
    R"(\bcurl (?:\S+ ){0,12}?(?:-u ?|--user[ =])["']?[^\s:]+:([^\s"']+))",
    R"(hooks\.slack\.com/services/([\w/]+))",
    R"(-----BEGIN [A-Z ]*PRIVATE KEY-----([^-]+))",
    R"(\b(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|)"
    R"(sk-(?:proj|ant|svcacct)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}|[sr]k_live_\w{16,}|)"
    R"(xox[abeprs]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}|ya29\.[\w.-]{20,}|)"
    R"(pypi-AgE[\w-]{20,}|npm_[A-Za-z0-9]{36}|nvapi-[\w-]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*))",
};

/// Three characters of each ending and shape above, chosen to be rare in traces.
constexpr std::string_view kSecretCues =
    "pas pwd ecr ken key ede uth oki sig :// rer url oks ghp gho "
    "ghu ghs ghr hub glp hf_ sk- k_l xox kia sia aiz a29 pyp npm nva eyj ysq oxy -pw :\\/";

/// Every slice's arguments pass through here, and this is twice as fast as RE2. It keeps
/// five bits of each character, which ignores case and lets a few more texts through.
bool hasSecretCue(std::string_view text) {
    constexpr unsigned kTrigrams = 1U << 15;
    constexpr auto shiftIn = [](unsigned trigram, char next) {
        return trigram << 5 | (static_cast<unsigned>(next) & 31U);
    };
    static const std::array<bool, kTrigrams> isCue = [&] {
        std::array<bool, kTrigrams> table{};
        for (std::size_t at = 0; at < kSecretCues.size(); at += 4)
            table[shiftIn(shiftIn(shiftIn(0, kSecretCues[at]), kSecretCues[at + 1]),
                          kSecretCues[at + 2])] = true;
        return table;
    }();
    unsigned trigram = 0;
    for (const char next : text) {
        trigram = shiftIn(trigram, next);
        if (isCue[trigram % kTrigrams])
            return true;
    }
    return false;
}

/// Works on bytes, since the text need not be valid UTF-8.
class ByteRegex : public RE2 {
public:
    explicit ByteRegex(const std::string& expression) : RE2(expression, RE2::Latin1) {}

    [[nodiscard]] bool matches(std::string_view text) const {
        return FullMatch({text.data(), text.size()}, *this);
    }
    [[nodiscard]] bool foundIn(std::string_view text) const {
        return PartialMatch({text.data(), text.size()}, *this);
    }
};

std::string secretNameEnd() {
    return std::string(kSecretEndings).append(kSecretQualifier).append("?");
}

std::string anySecretShape() {
    std::string expression;
    for (const char* shape : kSecretShapes)
        expression.append(expression.empty() ? "" : "|").append(shape);
    return expression;
}

/// What a name says of its value.
enum class Secrecy { None, IfRandom, UnlessNumber, UnlessPath, Always };

/// "--apiKey" and "API_KEY" both become "api_key".
std::string snakeCase(std::string_view name) {
    static const ByteRegex hump("([a-z0-9])([A-Z])");
    static const ByteRegex gap("[^A-Za-z0-9]+");
    std::string words(name.substr(std::min(name.find_first_not_of('-'), name.size())));
    RE2::GlobalReplace(&words, hump, "\\1_\\2");
    RE2::GlobalReplace(&words, gap, "_");
    return asciiLower(words);
}

Secrecy secrecyOf(std::string_view name) {
    // These are switches, and the tokens and keys of language models, browsers and caches.
    static const ByteRegex innocent(
        "(no|ask|has|is|needs?|requires?|prompt)_.*|(.*_)?(eos|bos|eot|eod|pad|unk|sep|cls|mask|"
        "per|first|last|next|new|start|stop|end|special|image|frame|sync|cancel|cancellation|"
        "cache|hash|sort|public|primary|partition)_?(token|key)");
    static const ByteRegex always(
        ".*(passwd|passwords?|passphrase|secrets?|credentials?|authorization|api_?keys)|"
        "(.*_)?(db|user|admin|root|proxy|smtp|ftp|mysql|redis|ssh)_?(pass|pwd)|"
        ".*(api|access|secret|private|licen[cs]e|auth|encryption|signing|master|account|"
        "subscription)_?key");
    static const ByteRegex token(".*token");
    static const ByteRegex qualifier(std::string(kSecretQualifier) + "$");
    static const ByteRegex vague("(.*_)?(key|pass|auth|cookie|sig|signature)");
    // A vague name is taken for a secret only as a flag, a variable or a part of a URL.
    static const ByteRegex setting(R"([-?&].*|(.*\.)?[A-Z0-9_]+|(?i:(set-)?cookie))");
    std::string words = snakeCase(name.substr(name.find_first_of("?&") == 0 ? 1 : 0));
    RE2::Replace(&words, qualifier, "");
    if (innocent.matches(words))
        return Secrecy::None;
    if (always.matches(words))
        return Secrecy::Always;
    if (words == "pwd")
        return Secrecy::UnlessPath;
    if (token.matches(words) || name == "--pass")
        return Secrecy::UnlessNumber;
    return vague.matches(words) && setting.matches(name) ? Secrecy::IfRandom : Secrecy::None;
}

bool isSecretValue(Secrecy secrecy, std::string_view value) {
    static const ByteRegex placeholder(
        R"((?i:true|false|none|null|yes|no|on|off)|\$\{?[A-Z_]+\}?|)");
    static const ByteRegex numberOrMarker(R"([-+]?[0-9.]{1,15}[a-z]{0,2}|<.*>|\[.*\]?)");
    static const ByteRegex opaque(R"([\w+%=:-][\w+/%=:-]{11,})");
    if (secrecy == Secrecy::None || placeholder.matches(value))
        return false;
    if (secrecy == Secrecy::IfRandom)
        return opaque.matches(value) && value.find_first_of("0123456789") != std::string_view::npos;
    if (secrecy == Secrecy::UnlessPath)
        return value.find_first_of("/~.") != 0;
    return secrecy == Secrecy::Always || !numberOrMarker.matches(value);
}

/// How many bytes at the start of `rest` are a secret, given the name and what stands between.
std::size_t secretLength(std::string_view name, std::string_view between, std::string_view rest) {
    const auto upTo = [rest](std::string_view ends) {
        return rest.substr(0, rest.find_first_of(ends));
    };
    const Secrecy secrecy = secrecyOf(name);
    if (secrecy == Secrecy::None || rest.empty())
        return 0;
    const bool afterSpace = trimmed(between).find_first_of("=:,") == std::string_view::npos;
    if ((afterSpace || between.find(',') != std::string_view::npos) &&
        (!name.starts_with('-') || rest.starts_with('-')))
        return 0;
    if (between.ends_with('"') || between.ends_with('\'')) {
        std::size_t length = 0;
        const bool quoteIsEscaped = between.ends_with("\\\"");
        while (length < rest.size() && rest[length] != (quoteIsEscaped ? '\\' : between.back()))
            length += rest[length] == '\\' ? 2 : 1;
        const std::string_view value = rest.substr(0, length);
        return isSecretValue(secrecy, value) ? value.size() : 0;
    }
    // "Token::next", "secret == 1" and "unexpected token: end" are code and prose.
    const bool isProse = between.starts_with(':') && secrecy == Secrecy::UnlessNumber &&
                         name.find_first_of("_-") == std::string_view::npos;
    if (std::string_view(":={[").find(rest.front()) != std::string_view::npos ||
        !isSecretValue(isProse ? Secrecy::IfRandom : secrecy, upTo(" \t\r\n\"',;&)}")))
        return 0;
    return upTo(name.find_first_of("?&") == 0 ? " \t\r\n\"'&" : " \t\r\n\"'").size();
}

std::string withoutNamedSecrets(std::string_view text) {
    static const ByteRegex setting(
        "([?&]?[\\w.-]*" + secretNameEnd() +
        R"()((?:\\?["']?[ \t]*[=:][ \t]*|\\?["'], *|[ \t]+)(?:\\?["'])?)(?:(?:Bearer|Basic|Token) )?)");
    std::string masked;
    std::size_t copied = 0;
    std::array<re2::StringPiece, 3> found;
    for (std::size_t at = 0; setting.Match({text.data(), text.size()}, at, text.size(),
                                           RE2::UNANCHORED, found.data(), found.size());) {
        at = static_cast<std::size_t>(found[0].end() - text.data());
        const std::size_t length =
            secretLength({found[1].data(), found[1].size()}, {found[2].data(), found[2].size()},
                         text.substr(at));
        if (length > 0) {
            masked.append(text.substr(copied, at - copied)).append(kSecretMask);
            copied = at += length;
        }
    }
    return masked.append(text.substr(copied));
}

std::string withoutShapedSecrets(std::string_view text) {
    static const ByteRegex shapes(anySecretShape());
    std::string masked;
    std::size_t copied = 0;
    std::array<re2::StringPiece, kSecretShapes.size() + 1> found;
    while (shapes.Match({text.data(), text.size()}, copied, text.size(), RE2::UNANCHORED,
                        found.data(), found.size())) {
        const re2::StringPiece secret = *std::find_if(
            found.begin() + 1, found.end(), [](re2::StringPiece group) { return !group.empty(); });
        masked.append(text.data() + copied, secret.begin()).append(kSecretMask);
        copied = static_cast<std::size_t>(secret.end() - text.data());
    }
    return masked.append(text.substr(copied));
}

} // namespace

bool mayHoldSecret(std::string_view text) {
    if (!hasSecretCue(text))
        return false;
    // JSON may spell a URL's slashes with backslashes.
    static const ByteRegex hint(secretNameEnd() + R"(\b|:\\/\\/|)" + anySecretShape());
    return hint.foundIn(text);
}

std::string withoutSecrets(std::string_view text) {
    return mayHoldSecret(text) ? withoutNamedSecrets(withoutShapedSecrets(text))
                               : std::string(text);
}

std::string withoutSecrets(std::string_view name, std::string_view value) {
    if (mayHoldSecret(name) && isSecretValue(secrecyOf(name), value))
        return std::string(kSecretMask);
    return withoutSecrets(value);
}

} // namespace stallview
