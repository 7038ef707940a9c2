// Package units holds the quantities that every layer shares: sizes, durations, ratios, dates and the
// absence of any of them. It reads them in Slurm's spellings and writes them for people.
package units

import "cmp"

// Maybe is a value that may be unknown. Its zero value is unknown, so that a forgotten field never reads as 0.
type Maybe[T comparable] struct {
	value T
	known bool
}

// Known wraps a value.
func Known[T comparable](value T) Maybe[T] { return Maybe[T]{value, true} }

// KnownIf wraps a value when the condition holds, and is unknown otherwise.
func KnownIf[T comparable](value T, known bool) Maybe[T] {
	if !known {
		return Maybe[T]{}
	}
	return Known(value)
}

// NonZero treats zero as unknown, for the many places where Slurm does.
func NonZero[T comparable](value T) Maybe[T] {
	var zero T
	return KnownIf(value, value != zero)
}

// Get returns the value and whether it is known.
func (m Maybe[T]) Get() (T, bool) { return m.value, m.known }

// IsKnown reports whether there is a value.
func (m Maybe[T]) IsKnown() bool { return m.known }

// Or returns the value, or the fallback where it is unknown.
func (m Maybe[T]) Or(fallback T) T {
	if m.known {
		return m.value
	}
	return fallback
}

// Else returns m where it is known, and the other value otherwise.
func (m Maybe[T]) Else(other Maybe[T]) Maybe[T] {
	if m.known {
		return m
	}
	return other
}

// Number is any quantity that can be added and divided.
type Number interface {
	~int | ~int64 | ~float64
}

// Sum adds what is known. It is unknown only when both are.
func Sum[T Number](a, b Maybe[T]) Maybe[T] {
	return Maybe[T]{a.value + b.value, a.known || b.known}
}

// Max returns the larger of what is known.
func Max[T cmp.Ordered](a, b Maybe[T]) Maybe[T] {
	if !a.known || b.known && b.value > a.value {
		return b
	}
	return a
}
