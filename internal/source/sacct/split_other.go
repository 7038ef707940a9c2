//go:build !amd64

package sacct

func positionsInBlock(wanted byte, block string) uint64 { return positionsOf(wanted, block) }
