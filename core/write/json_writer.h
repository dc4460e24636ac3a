#pragma once

// MOVED: goes once every file includes the new place.
#include "core/io/json_writer.h"
