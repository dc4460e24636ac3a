#pragma once

#include "core/diagnosis/diagnosis.h"
#include "core/diagnosis/explanation.h"
#include "core/report/report.h"

#include <stdexcept>

// What must be true of every result, however damaged its input was.
namespace stallview::test {

/// Not an Error, so that nothing takes it for a refusal of bad input.
class BrokenProperty : public std::logic_error {
public:
    using std::logic_error::logic_error;
};

void require(bool holds, const char* property);

/// The promises of the model: order, bounds, totals, and references that lead somewhere.
void requireSound(const Trace& trace);
void requireSound(const Diagnosis& diagnosis, const Trace& trace);
void requireSound(const Explanation& explanation, const Stall& stall, const Trace& trace);
void requireSound(const PanelContent& content, const Trace& trace);

void requireJson(std::string_view text);
/// Valid UTF-8 in which a terminal acts on nothing but the ends of lines.
void requireSafeForTerminal(std::string_view text);

} // namespace stallview::test
