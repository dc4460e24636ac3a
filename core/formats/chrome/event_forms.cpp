#include "core/formats/chrome/event_forms.h"

#include <utility>

namespace stallview::chrome {
namespace {

constexpr std::size_t kFormSlots = 16384;
constexpr std::size_t kMostForms = kFormSlots / 2;
constexpr std::size_t kMostFormBytes = 4 << 20;
constexpr std::size_t kMostProbes = 8;

constexpr std::size_t kVectorBytes = sizeof(ByteVector);
constexpr std::size_t kShortestForm = 2 * kVectorBytes;
constexpr std::size_t kLongestForm = 4096;

using HashVector = std::uint16_t __attribute__((vector_size(16)));

ByteVector largerOf(ByteVector a, ByteVector b) noexcept {
    return a > b ? a : b;
}

ByteVector whereDigit(ByteVector bytes) noexcept {
    return std::bit_cast<ByteVector>(isBetween(bytes, '0', '9'));
}

/// Hashes the event that starts `text`, but for its digits. It is taken to end at the next brace
/// that opens and does not follow a key; a wrong guess only costs time. 0 if none is near.
std::uint32_t hashOfForm(std::string_view text) noexcept {
    static constexpr auto kFirstBytes = [] {
        std::array<char, 2 * kShortestForm> mask{};
        std::fill_n(mask.begin(), kShortestForm, '\xFF');
        return mask;
    }();
    const auto opens = [](const char* at) {
        // A colon or a quote, two bytes before.
        return bitsOf((vectorAt(at) == '{') & ((vectorAt(at - 2) | 0x18) != ':'));
    };
    const auto blanked = [](const char* at) { return vectorAt(at) | whereDigit(vectorAt(at)); };
    HashVector mixed{};
    const auto mix = [&mixed](ByteVector first, ByteVector second) {
        mixed =
            (mixed ^ std::bit_cast<HashVector>(first)) * 0x9E37 + std::bit_cast<HashVector>(second);
    };
    const std::size_t size = std::min(text.size(), kLongestForm);
    for (std::size_t offset = 2; offset + kVectorBytes <= size; offset += kShortestForm) {
        const char* at = text.data() + offset;
        const std::uint32_t braces = opens(at) | opens(at + kVectorBytes) << kVectorBytes;
        if (braces == 0) {
            mix(blanked(at), blanked(at + kVectorBytes));
            continue;
        }
        const char* mask = kFirstBytes.data() + kShortestForm - std::countr_zero(braces);
        mix(blanked(at) & vectorAt(mask),
            blanked(at + kVectorBytes) & vectorAt(mask + kVectorBytes));
        const auto halves = std::bit_cast<WordVector>(mixed);
        const std::uint64_t hash =
            (halves[0] * 0x9E3779B97F4A7C15U ^ std::rotl(halves[1] * 0xD6E8FEB86659FD93U, 29)) *
            0xFF51AFD7ED558CCDU;
        return static_cast<std::uint32_t>(hash >> 32) | 1;
    }
    return 0;
}

/// `size` is at least kShortestForm.
bool fitsForm(const char* event, const char* form, std::size_t size) noexcept {
    const auto misfits = [&](std::size_t at) {
        const ByteVector least = vectorAt(form + at);
        const ByteVector most =
            largerOf(least, std::bit_cast<ByteVector>((least | 1) == '1') & '9');
        const ByteVector bytes = vectorAt(event + at);
        const ByteVector raised = largerOf(bytes, least);
        return (raised < most ? raised : most) ^ bytes;
    };
    // The last bytes overlap those before.
    const std::size_t last = size - kShortestForm;
    ByteVector all = misfits(last) | misfits(last + kVectorBytes);
    for (std::size_t at = 0; at < last; at += kShortestForm)
        all |= misfits(at) | misfits(at + kVectorBytes);
    return bitsOf(all != 0) == 0;
}

/// `event` is in padded text.
void appendForm(std::string& out, std::string_view event) {
    const std::size_t start = out.size();
    out.resize(start + event.size() + kVectorBytes, '{');
    for (std::size_t offset = 1; offset < event.size(); offset += kVectorBytes) {
        const char* at = event.data() + offset;
        const ByteVector bytes = vectorAt(at);
        const ByteMatches leadsNumber = isBetween(bytes, '1', '9') &
                                        ~isBetween(vectorAt(at - 1), '.', '9') &
                                        isBetween(vectorAt(at + 1), '0', '9');
        const ByteVector least =
            (bytes & ~(whereDigit(bytes) & 0x0F)) | (std::bit_cast<ByteVector>(leadsNumber) & 1);
        std::memcpy(out.data() + start + offset, &least, sizeof least);
    }
    out.resize(start + event.size());
}

/// Digits tell the key "id2" from others, and the halves of a surrogate pair from other escapes.
bool meansItsDigits(std::string_view event) noexcept {
    for (std::size_t at = 0; (at = event.find("id", at + 1)) != std::string_view::npos;) {
        if (event[at - 1] == '"' && isDigit(event[at + 2]))
            return true;
    }
    return event.find("\\u") != std::string_view::npos;
}

} // namespace

[[gnu::flatten]] const EventForms::Form* EventForms::find(std::string_view text) {
    if (m_slots.empty())
        forget();
    m_freeSlot = nullptr;
    m_hash = hashOfForm(text);
    for (std::size_t probe = 0; probe < kMostProbes && m_hash != 0; ++probe) {
        Slot& slot = m_slots[((m_hash >> 16) + probe) % kFormSlots];
        if (slot.hash == m_hash) {
            const Form& form = m_forms[slot.form];
            if (form.size <= text.size() &&
                fitsForm(text.data(), m_texts.data() + form.textAt, form.size))
                return &form;
        } else if (slot.hash == 0) {
            m_freeSlot = &slot;
            break;
        }
    }
    return nullptr;
}

bool EventForms::learn(std::string_view text, const FieldPlaces& places) {
    Slot* slot = std::exchange(m_freeSlot, nullptr);
    if (m_forms.size() == kMostForms || m_texts.size() >= kMostFormBytes) {
        // A long trace moves on to other forms.
        forget();
        return false;
    }
    const std::string_view event = places.in(text.data(), Field::Whole);
    const std::size_t size = skipSeparators(text, event.size());
    if (slot == nullptr || size < kShortestForm || size > kLongestForm || meansItsDigits(event))
        return false;
    const std::size_t textAt = m_texts.size();
    appendForm(m_texts, text.substr(0, size));
    const std::string_view arguments = places.in(m_texts.data() + textAt, Field::Arguments);
    m_forms.push_back({static_cast<std::uint32_t>(textAt), static_cast<std::uint32_t>(size),
                       &m_patterns.try_emplace(arguments, arguments).first->second, places});
    *slot = {m_hash, static_cast<std::uint32_t>(m_forms.size() - 1)};
    return true;
}

[[gnu::noinline]] void EventForms::forget() {
    m_slots.assign(kFormSlots, {});
    m_forms.clear();
    m_patterns.clear();
    m_texts.clear();
    m_texts.reserve(kMostFormBytes + kLongestForm + kVectorBytes);
}

} // namespace stallview::chrome
