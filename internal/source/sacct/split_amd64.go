package sacct

// positionsInBlock is positionsOf for exactly blockSize bytes, in SSE2, which every amd64 processor has.
//
//go:noescape
func positionsInBlock(wanted byte, block string) uint64
