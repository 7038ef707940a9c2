package store

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// A field is written as a two-bit tag, four to a byte, and a value only where it differs from a likely one.
type tag byte

const (
	tagUnknown tag = iota
	tagLikely
	// tagShort is a value in its usual unit, such as MiB; tagExact is any other.
	tagShort
	tagExact
)

// coder both writes and reads, so that one list of fields defines the format.
type coder struct {
	isReading bool
	out       []byte
	in        string
	failed    bool

	// tags is the byte of tags in use, which lies at tagsAt when writing. It has tagsLeft more.
	tags     byte
	tagsAt   int
	tagsLeft int
}

// tag writes a tag and returns it, or reads one.
func (c *coder) tag(t tag) tag {
	if c.tagsLeft == 0 {
		c.tagsLeft = 4
		if c.isReading {
			c.tags = c.byte()
		} else {
			c.tagsAt, c.out = len(c.out), append(c.out, 0)
		}
	}
	c.tagsLeft--
	if c.isReading {
		t = tag(c.tags>>(2*c.tagsLeft)) & 3
	} else {
		c.out[c.tagsAt] |= byte(t) << (2 * c.tagsLeft)
	}
	return t
}

func (c *coder) byte() byte {
	if c.in == "" {
		c.failed = true
		return 0
	}
	b := c.in[0]
	c.in = c.in[1:]
	return b
}

// number writes a number and returns it, or reads one.
func (c *coder) number(value int64) int64 {
	if !c.isReading {
		c.out = binary.AppendVarint(c.out, value)
		return value
	}
	var zigzag uint64
	for shift := 0; ; shift += 7 {
		b := c.byte()
		zigzag |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return int64(zigzag>>1) ^ -int64(zigzag&1)
		}
	}
}

func choose(known, likely, short bool) tag {
	switch {
	case !known:
		return tagUnknown
	case likely:
		return tagLikely
	case short:
		return tagShort
	}
	return tagExact
}

func (c *coder) flag(value *bool) {
	if t := c.tag(choose(*value, true, true)); c.isReading {
		*value = t != tagUnknown
	}
}

func text[T ~string](c *coder, value *T, likely T) {
	var read T
	switch c.tag(choose(*value != "", *value == likely, true)) {
	case tagUnknown:
	case tagLikely:
		read = likely
	default:
		size := c.number(int64(len(*value)))
		switch {
		case !c.isReading:
			c.out = append(c.out, *value...)
		case size < 0 || size > int64(len(c.in)):
			c.failed = true
		default:
			read, c.in = T(c.in[:size]), c.in[size:]
		}
	}
	if c.isReading {
		*value = read
	}
}

func whole[T ~int | ~int64](c *coder, value *units.Maybe[T], likely units.Maybe[T], unit T) {
	amount := value.Or(0)
	var read units.Maybe[T]
	switch c.tag(choose(value.IsKnown(), *value == likely, !c.isReading && amount%unit == 0)) {
	case tagUnknown:
	case tagLikely:
		read = likely
	case tagShort:
		read = units.Known(T(c.number(int64(amount/unit))) * unit)
	case tagExact:
		read = units.Known(T(c.number(int64(amount))))
	}
	if c.isReading {
		*value = read
	}
}

func fraction[T ~float64](c *coder, value *units.Maybe[T], likely units.Maybe[T]) {
	amount := float64(value.Or(0))
	thousandths := int64(math.Round(amount * 1000))
	var read units.Maybe[T]
	switch c.tag(choose(value.IsKnown(), *value == likely, float64(thousandths)/1000 == amount)) {
	case tagUnknown:
	case tagLikely:
		read = likely
	case tagShort:
		read = units.Known(T(c.number(thousandths)) / 1000)
	case tagExact:
		read = units.Known(T(math.Float64frombits(uint64(c.number(int64(math.Float64bits(amount)))))))
	}
	if c.isReading {
		*value = read
	}
}

// moment keeps whole seconds, which is all that Slurm has.
func (c *coder) moment(value *time.Time, near time.Time) {
	var read time.Time
	switch c.tag(choose(!value.IsZero(), value.Equal(near), !near.IsZero())) {
	case tagUnknown:
	case tagLikely:
		read = near
	case tagShort:
		read = time.Unix(near.Unix()+c.number(value.Unix()-near.Unix()), 0)
	case tagExact:
		read = time.Unix(c.number(value.Unix()), 0)
	}
	if c.isReading {
		*value = read
	}
}
