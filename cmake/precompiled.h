// Precompiled for every source file. Files still include what they use; the lint checks that.
#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <stop_token>
#include <string>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#ifdef QT_TESTLIB_LIB
#include <QTemporaryDir>
#include <QTest>
#endif
#ifdef QT_WIDGETS_LIB
#include <QtWidgets>
#endif
