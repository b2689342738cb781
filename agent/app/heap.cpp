#include "app/heap.hpp"

#include <malloc.h>

namespace hotkeyd {

void keep_the_heap_small() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 512 << 10);
  mallopt(M_TRIM_THRESHOLD, 1 << 20);
}

void trim_the_heap() { malloc_trim(0); }

}  // namespace hotkeyd
