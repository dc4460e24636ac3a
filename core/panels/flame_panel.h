#pragma once

#include "core/panels/causes_panel.h"

namespace stallview {

/// The call stacks of the scope's range and lanes as a flame graph. Its key is "flame".
[[nodiscard]] Panel flamePanel(TracePtr trace, PanelScope scope, ExplainerSource explainer);

} // namespace stallview
