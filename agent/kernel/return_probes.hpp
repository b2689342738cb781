#pragma once

namespace hotkeyd {

// From Linux 6.11 on x86-64, a return probe makes the probed process call a new system call. Until
// that was exempted from seccomp, a filter that did not know it would crash the process.
bool return_probes_crash_filtered_processes();

}  // namespace hotkeyd
