package replay

import "golang.org/x/sys/unix"

// populate fills a map's page table in one call, rather than by a fault every few pages.
const populate = unix.MAP_POPULATE
