package units

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Bytes is an amount of memory.
type Bytes int64

// Slurm's K, M, G, T and P are powers of 1024.
const (
	Byte Bytes = 1 << (10 * iota)
	KiB
	MiB
	GiB
	TiB
	PiB
)

const (
	unitLetters = "KMGTP"
	maxBytes    = 1024 * PiB
)

var errSize = errors.New("not a size such as 512M or 1.50G")

func unitOf(letter byte) Bytes {
	for at := range len(unitLetters) {
		if unitLetters[at] == letter&^0x20 {
			return KiB << (10 * at)
		}
	}
	return 0
}

// ParseBytes reads "8G", "1.50G" or "8GB". A number with no letter counts in the bare unit:
// bytes for usage, MiB for requests.
func ParseBytes(text string, bare Bytes) (Bytes, error) {
	if n := len(text); n > 2 && text[n-1]&^0x20 == 'B' && unitOf(text[n-2]) != 0 {
		text = text[:n-1]
	}
	unit := bare
	if n := len(text); n > 0 && text[n-1] > '9' {
		unit, text = unitOf(text[n-1]), text[:n-1]
	}
	if whole, isWhole := parseDigits(text); isWhole && unit != 0 && whole < 1<<40 && unit <= MiB {
		return Bytes(whole) * unit, nil
	}
	value, ok := parseDecimal(text)
	value *= float64(unit)
	if !ok || unit == 0 || value > float64(maxBytes) {
		return 0, errSize
	}
	return Bytes(math.Round(value)), nil
}

// String writes a size for people: "2.2 GiB", "32 GiB".
func (b Bytes) String() string {
	value, name := float64(b), "B"
	for _, larger := range [...]string{"KiB", "MiB", "GiB", "TiB", "PiB"} {
		if value < 1023.5 {
			break
		}
		value, name = value/1024, larger
	}
	decimals := 0
	if value < 100 {
		decimals = 1
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', decimals, 64), ".0") + " " + name
}

// Slurm writes a size as sbatch takes it, rounded up to whole MiB: "1500M", "8G".
func (b Bytes) Slurm() string {
	value, letter := (b+MiB-1)/MiB, "M"
	for _, larger := range [...]string{"G", "T"} {
		if value == 0 || value%1024 != 0 {
			break
		}
		value, letter = value/1024, larger
	}
	return strconv.FormatInt(int64(value), 10) + letter
}
