package job

import (
	"strings"
	"time"
)

// SLUID is the id that Slurm gives each attempt of a job from 24.11 on, and never uses again. Zero is none.
type SLUID uint64

const (
	sluidDigits   = 13
	sluidAlphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ" // Crockford's base 32
)

// ParseSLUID reads an id exactly as Slurm prints it, since a looser spelling would also fit job names such as
// "segmentation01". It returns zero for anything else.
func ParseSLUID(text string) SLUID {
	if len(text) != 1+sluidDigits || text[0] != 's' {
		return 0
	}
	var id SLUID
	for i, digit := range text[1:] {
		value := strings.IndexRune(sluidAlphabet, digit)
		if value < 0 || i == 0 && value > 15 { // 64 bits leave the first digit only four
			return 0
		}
		id = id<<5 | SLUID(value)
	}
	return id
}

func (id SLUID) String() string {
	text := [1 + sluidDigits]byte{'s'}
	for i := sluidDigits; i > 0; i-- {
		text[i], id = sluidAlphabet[id&31], id>>5
	}
	return string(text[:])
}

// Made returns a time just after Slurm made the id, or zero for a record from before 24.11, whose id is a mere count.
func (id SLUID) Made() time.Time {
	// The bits are 12 of the cluster, 42 of milliseconds and 10 of a counter. The clock is TAI, which runs a little ahead.
	if id>>52 == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(id >> 10 & (1<<42 - 1))).Add(time.Minute)
}
