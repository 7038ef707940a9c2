package sacct

import (
	"hash/maphash"
	"strings"
)

// memo remembers what recent cells meant, since most repeat: users, names, allocations. A cell takes the slot of
// any other with its hash, which bounds the memory and is several times faster than a map.
type memo[T any] [1024]memoSlot[T]

type memoSlot[T any] struct {
	cell  string
	value T
}

var memoSeed = maphash.MakeSeed()

func (m *memo[T]) slot(cell string) *memoSlot[T] { return &m[hashOf(cell)%uint64(len(m))] }

func hashOf(cell string) (hash uint64) {
	const shortest, prime = 12, 131
	if len(cell) >= shortest {
		return maphash.String(memoSeed, cell)
	}
	for i := range len(cell) {
		hash = hash*prime + uint64(cell[i])
	}
	return hash
}

// get gives parse a copy of the cell, which the value may keep.
func (m *memo[T]) get(cell string, parse func(string) (T, error)) (T, error) {
	slot := m.slot(cell)
	if slot.cell == cell {
		return slot.value, nil
	}
	cell = strings.Clone(cell)
	value, err := parse(cell)
	if err == nil {
		slot.cell, slot.value = cell, value
	}
	return value, err
}
