#include "core/formats/cmssw/log/module_lines.h"

#include "core/formats/cmssw/log/lines.h"
#include "core/formats/cmssw/log/monitor_shapes.h"

#include <bit>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace stallview::cmssw {

ModuleLines::Spacing ModuleLines::spacingOf(const char* line, std::uint32_t nonDigits) {
    // More digits could pass the limits on streams and times, which the general parser checks.
    constexpr std::size_t kIdDigits = 4;
    constexpr std::size_t kTimeDigits = 15;
    Spacing spacing{.nonDigits = nonDigits};
    std::string_view rest(line, std::bit_width(nonDigits >> 1));
    rest.remove_suffix(rest.ends_with('\r') ? 1 : 0);
    takeUntil(rest, ' ');
    const std::string_view stream = takeUntil(rest, ' ');
    const std::string_view module = takeUntil(rest, ' ');
    const std::string_view phase = rest.size() > 2 && rest[1] == ' ' ? takeUntil(rest, ' ') : "";
    const auto isNumber = [](std::string_view text, std::size_t longest) {
        return !text.empty() && text.size() <= longest && std::ranges::all_of(text, isDigit);
    };
    if (stream.data() != line + 2 || !isNumber(stream, kIdDigits) || !isNumber(module, kIdDigits) ||
        !isNumber(rest, kTimeDigits) || (!phase.empty() && !isNumber(phase, 1)))
        return spacing;

    std::copy_n(line, kWidth, spacing.text.begin());
    spacing.fixed = nonDigits & ~1U;
    if (!phase.empty()) {
        spacing.text[phase.data() - line] = '0';
        spacing.fixed |= 1U << (phase.data() - line);
    }
    spacing.fields = phase.empty() ? 3 : 4;
    spacing.timeAt = static_cast<std::uint8_t>(rest.data() - line);
    spacing.moves.fill(-1);
    const auto move = [&](std::string_view digits, const char* loadedAt, std::size_t end) {
        for (std::size_t i = 0; i < digits.size(); ++i)
            spacing.moves[end - digits.size() + i] =
                static_cast<std::int8_t>(&digits[i] - loadedAt);
    };
    move(stream, line, kIdDigits);
    move(module, line, 2 * kIdDigits);
    move(rest, rest.data(), kWidth);
    return spacing;
}

#ifdef __x86_64__

bool ModuleLines::isSupported() noexcept {
    return __builtin_cpu_supports("avx2");
}

const char* ModuleLines::read(const char* at, std::vector<Step>& steps) {
    return isSupported() ? readWithVectors(at, steps) : at;
}

[[gnu::target("avx2")]] const char* ModuleLines::readWithVectors(const char* at,
                                                                 std::vector<Step>& steps) {
    constexpr int kHashBits = 8;
    m_spacings.resize(1 << kHashBits);
    Spacing* const spacings = m_spacings.data();
    for (;;) {
        const __m256i line = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
        const std::uint32_t newlines =
            _mm256_movemask_epi8(_mm256_cmpeq_epi8(line, _mm256_set1_epi8('\n')));
        if (newlines == 0)
            return at;
        // Only digits stay under 10, and so under 0x80 after the addition.
        const __m256i values = _mm256_xor_si256(line, _mm256_set1_epi8('0'));
        const std::uint32_t nonDigits =
            _mm256_movemask_epi8(_mm256_adds_epu8(values, _mm256_set1_epi8(0x80 - 10))) &
            (newlines ^ (newlines - 1));
        Spacing& spacing = spacings[nonDigits * 0x9E3779B1U >> (32 - kHashBits)];
        if (spacing.nonDigits != nonDigits) [[unlikely]]
            spacing = spacingOf(at, nonDigits);

        const MonitorShape shape = kMonitorShapes[static_cast<unsigned char>(*at)];
        const std::uint32_t same = _mm256_movemask_epi8(_mm256_cmpeq_epi8(
            line, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(spacing.text.data()))));
        if (shape.fields != spacing.fields || shape.fields == 0 || (spacing.fixed & ~same) != 0)
            return at;

        const __m256i halves = _mm256_inserti128_si256(
            line, _mm_loadu_si128(reinterpret_cast<const __m128i*>(at + spacing.timeAt)), 1);
        const __m256i digits = _mm256_shuffle_epi8(
            _mm256_xor_si256(halves, _mm256_set1_epi8('0')),
            _mm256_loadu_si256(reinterpret_cast<const __m256i*>(spacing.moves.data())));
        const __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
        const __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
        const __m128i timeFours = _mm256_extracti128_si256(fours, 1);
        const auto eights = static_cast<std::uint64_t>(_mm_cvtsi128_si64(_mm_madd_epi16(
            _mm_packs_epi32(timeFours, timeFours), _mm_set1_epi32(1 << 16 | 10'000))));

        Step& step = steps.emplace_back();
        step.time = static_cast<Nanos>((eights & UINT32_MAX) * 100'000'000 + (eights >> 32));
        step.row = _mm256_extract_epi32(fours, 0);
        step.subject = _mm256_extract_epi32(fours, 1);
        step.action = shape.action;
        step.flags = shape.flags;
        at += std::countr_zero(newlines) + 1;
    }
}

#else

bool ModuleLines::isSupported() noexcept {
    return false;
}

const char* ModuleLines::read(const char* at, std::vector<Step>&) {
    return at;
}

#endif

} // namespace stallview::cmssw
