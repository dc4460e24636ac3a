#pragma once

#include "core/formats/darshan/panels/form.h"

// Each is the body of one Panel: it reads its settings from the form and returns its sections.
namespace stallview::darshan {

using Sections = std::vector<Section>;

[[nodiscard]] Sections jobSections(Form& form, const Job& job);
[[nodiscard]] Sections findingSections(Form& form, const Job& job);
[[nodiscard]] Sections heatMapSections(Form& form, const Job& job);
[[nodiscard]] Sections operationSections(Form& form, const Job& job);
[[nodiscard]] Sections fileSections(Form& form, const Job& job);
[[nodiscard]] Sections recordSections(Form& form, const Job& job);

} // namespace stallview::darshan
