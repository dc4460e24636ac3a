#include "core/formats/chrome/event_forms.h"

namespace stallview::chrome {
namespace {

constexpr std::size_t kFormSlots = 8192;
constexpr std::size_t kMostForms = kFormSlots / 2;
constexpr std::size_t kMostFormBytes = 2 << 20;
constexpr std::size_t kMostProbes = 8;
/// A long trace moves on to other forms. Learning afresh this seldom costs little if it never pays.
constexpr std::size_t kRefusalsBeforeForgetting = 2 * kMostForms;

using HashVector = std::uint16_t __attribute__((vector_size(16)));

/// Of the 16 bytes at `at`. It also reads the byte before them.
ByteVector formAt(const char* at) noexcept {
    const ByteVector bytes = vectorAt(at);
    const ByteMatches leadingZeros = (bytes == '0') & ~isBetween(vectorAt(at - 1), '.', '9');
    const ByteVector nines =
        std::bit_cast<ByteVector>(isBetween(bytes, '0', '9') & ~leadingZeros) & '9';
    return bytes > nines ? bytes : nines;
}

/// Digits tell the key "id2" from others, and the halves of a surrogate pair from other escapes.
bool meansItsDigits(std::string_view event) noexcept {
    for (std::size_t at = 0; (at = event.find("\"id", at)) != std::string_view::npos; ++at) {
        if (isDigit(event[at + 3]))
            return true;
    }
    return event.find("\\u") != std::string_view::npos;
}

} // namespace

inline EventForms::Slot* EventForms::slotOf(std::string_view event) {
    if (event.size() <= sizeof(ByteVector) || event.size() > kLongestEvent)
        return nullptr;
    std::size_t length = 0;
    HashVector mixed{};
    const auto take = [&](const char* at) {
        const ByteVector form = formAt(at);
        m_form[length++] = form;
        mixed = (mixed ^ std::bit_cast<HashVector>(form)) * 0x9E37;
    };
    // The first byte is known, and the last vector overlaps the one before.
    const char* last = event.data() + event.size() - sizeof(ByteVector);
    for (const char* at = event.data() + 1; at < last; at += sizeof(ByteVector))
        take(at);
    take(last);
    const auto halves = std::bit_cast<WordVector>(mixed);
    const std::uint64_t hash = ((halves[0] + event.size()) * 0x9E3779B97F4A7C15U ^
                                std::rotl(halves[1] * 0xD6E8FEB86659FD93U, 29)) *
                               0xFF51AFD7ED558CCDU;
    m_formLength = length;
    m_formHash = static_cast<std::uint32_t>(hash >> 32) | 1;

    for (std::size_t probe = 0; probe < kMostProbes; ++probe) {
        Slot& slot = m_slots[((m_formHash >> 16) + probe) % kFormSlots];
        if (slot.hash == m_formHash && slot.size == event.size()) {
            WordVector differences{};
            for (std::size_t i = 0; i < length; ++i)
                differences |= std::bit_cast<WordVector>(m_form[i] ^ m_texts[slot.firstBytes + i]);
            if ((differences[0] | differences[1]) == 0)
                return &slot;
        } else if (slot.hash == 0) {
            return &slot;
        }
    }
    return nullptr;
}

const FieldPlaces* EventForms::find(std::string_view event) {
    const Slot* slot = m_slots.empty() ? nullptr : slotOf(event);
    return slot != nullptr && slot->hash != 0 ? &m_places[slot->places] : nullptr;
}

bool EventForms::learn(const EventFields& event) {
    if (m_slots.empty())
        forget();
    if (m_places.size() == kMostForms || m_texts.size() * sizeof(ByteVector) >= kMostFormBytes) {
        if (++m_refusals == kRefusalsBeforeForgetting)
            forget();
        return false;
    }
    // A counter's values are read token by token.
    const std::string_view text = event[Field::Whole];
    if (event[Field::Phase] == "\"C\"" || meansItsDigits(text))
        return false;
    Slot* slot = slotOf(text);
    if (slot == nullptr || slot->hash != 0)
        return false;
    const Slot learnt{m_formHash, static_cast<std::uint32_t>(text.size()),
                      static_cast<std::uint32_t>(m_texts.size()),
                      static_cast<std::uint32_t>(m_places.size())};
    m_texts.insert(m_texts.end(), m_form.data(), m_form.data() + m_formLength);
    m_places.push_back(*event.places);
    *slot = learnt;
    return true;
}

void EventForms::forget() {
    m_slots.assign(kFormSlots, {});
    m_texts.clear();
    m_places.clear();
    m_refusals = 0;
}

} // namespace stallview::chrome
