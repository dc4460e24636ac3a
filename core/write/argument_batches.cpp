#include "core/write/argument_batches.h"

#include "core/base/text.h"
#include "core/model/slice_arguments.h"

#include <algorithm>

namespace stallview {

SliceSequence eachOf(std::span<const SliceRef> slices) {
    return [slices, next = std::size_t{0}]() mutable {
        return next < slices.size() ? std::optional(slices[next++]) : std::nullopt;
    };
}

void forEachWithArguments(
    const Trace& trace, const Job& job, const SliceSequence& next,
    const std::function<void(SliceRef, const Slice&, std::string_view arguments)>& visit) {
    constexpr std::size_t kBatchSize = 1 << 14;
    constexpr std::size_t kSlicesPerCheckpoint = 256;
    struct Entry {
        SliceRef ref;
        Slice slice;
        IndexRange text;
    };
    SliceArguments reader(trace);
    std::vector<Entry> batch;
    std::vector<std::uint64_t> byId; // id, then place in the batch
    std::string text;

    do {
        batch.clear();
        byId.clear();
        text.clear();
        while (batch.size() < kBatchSize) {
            const std::optional<SliceRef> ref = next();
            if (!ref)
                break;
            const Slice slice = trace.slice(*ref);
            if (slice.arguments != 0 || slice.endArguments != 0)
                byId.push_back(std::uint64_t{slice.id} << 32 | batch.size());
            batch.push_back({*ref, slice, {}});
        }
        job.checkpoint();
        std::sort(byId.begin(), byId.end());
        for (std::size_t i = 0; i < byId.size(); ++i) {
            if (i % kSlicesPerCheckpoint == 0)
                job.checkpoint();
            Entry& entry = batch[static_cast<std::uint32_t>(byId[i])];
            entry.text.first = text.size();
            text += reader.json(entry.ref.lane, entry.slice);
            entry.text.last = text.size();
        }
        for (const Entry& entry : batch)
            visit(entry.ref, entry.slice, {text.data() + entry.text.first, entry.text.size()});
    } while (batch.size() == kBatchSize);
}

void appendSafeJson(std::string& out, std::string_view json) {
    const auto isPlain = [](char byte) { return static_cast<unsigned char>(byte - ' ') < 0x5f; };
    const auto isHigh = [](char byte) { return static_cast<unsigned char>(byte) >= 0x7f; };
    for (auto at = json.begin(); at != json.end();) {
        const auto odd = std::find_if_not(at, json.end(), isPlain);
        out.append(at, odd);
        at = std::find_if_not(odd, json.end(), isHigh);
        if (at != odd) {
            // These bytes can only be inside a string.
            const std::size_t quote = out.size();
            appendJsonString(out, {odd, at});
            out.pop_back();
            out.erase(quote, 1);
        } else if (at != json.end()) {
            ++at; // and this one only between tokens
        }
    }
}

} // namespace stallview
