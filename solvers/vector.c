#include "vector.h"

#include <sys/mman.h>
#include <unistd.h>

const double vb_widest_exponent = 300;

/* In small pages, a large array costs more to fault in than several passes over it. */
void *vb_zeroed(size_t bytes) {
    enum { FEWEST_BYTES_FOR_HUGE_PAGES = 4 << 20 };
    char *memory = calloc(1, bytes);
    if (memory && bytes >= FEWEST_BYTES_FOR_HUGE_PAGES) {
        size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = -(uintptr_t)memory % page;
        madvise(memory + lead, (bytes - lead) / page * page, MADV_HUGEPAGE);
    }
    return memory;
}
