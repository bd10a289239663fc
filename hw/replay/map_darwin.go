package replay

// populate would fill a map's page table in one call, but macOS has no such flag.
const populate = 0
