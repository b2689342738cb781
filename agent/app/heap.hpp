#pragma once

namespace hotkeyd {

// Left alone, glibc gives every HTTP thread a heap of its own, and once it has freed one large
// block it keeps up to twice that size unused in each. Call this before any thread starts.
void keep_the_heap_small();

// Returns free pages from the middle of the heap, which glibc never does by itself.
void trim_the_heap();

}  // namespace hotkeyd
