// What most of the agent's files include. Parsing it once is what makes two more builds bearable.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <thread>
