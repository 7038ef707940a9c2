package usage

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Format names the encoding and the arithmetic behind it. It must change whenever either does, workload names
// included: a store then makes its summaries again.
const Format = 4

// ErrDamaged is an encoding that cannot be read.
var ErrDamaged = errors.New("a stored summary is damaged")

// Encode writes a summary that has no periods: a list of names, the jobs set aside, then each row with its names
// by number. Jobs that are still waiting are left out.
func (s *Summary) Encode() []byte {
	if s.By.Has(Nodes) {
		return s.Placements.encode()
	}
	var names, rows []byte
	numbers := map[string]uint64{"": 0}
	for _, row := range s.Rows() {
		for _, name := range row.names() {
			number, listed := numbers[*name]
			if !listed {
				number = uint64(len(numbers))
				numbers[*name] = number
				names = append(binary.AppendUvarint(names, uint64(len(*name))), *name...)
			}
			rows = binary.AppendUvarint(rows, number)
		}
		rows = binary.AppendUvarint(rows, uint64(row.CPUs.Or(-1)+1))
		rows = appendSized(rows, row.encodeValues())
		var waits []byte
		for _, wait := range row.waits {
			waits = binary.AppendUvarint(waits, uint64(wait))
		}
		rows = appendSized(rows, waits)
	}
	var aside []byte
	for _, id := range slices.Compact(slices.SortedFunc(slices.Values(s.SetAside), job.ID.Compare)) {
		aside = appendSized(aside, []byte(id.String()))
	}
	return slices.Concat(appendSized(nil, names), appendSized(nil, aside), rows)
}

func appendSized(out, data []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(data))), data...)
}

func (s *Sums) encodeValues() []byte {
	var present uint64
	var values []byte
	for m, value := range &s.values {
		if value != 0 {
			present |= 1 << m
			values = binary.AppendUvarint(values, uint64(value))
		}
	}
	return append(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(s.known)), present), values...)
}

// Merge adds the rows that a filter selects from the encoded summary of a span. The span must lie within the
// window and within one period, and the encoded rows must have every dimension that is grouped or selected by.
func (s *Summary) Merge(encoded []byte, span units.Window, filter *job.Filter) error {
	if s.By.Has(Nodes) {
		return s.Placements.merge(encoded, filter)
	}
	in := reader{data: encoded}
	names := []string{""}
	for list := in.sized(); len(list.data) > 0; {
		names = append(names, string(list.sized().data))
		in.failed = in.failed || list.failed
	}
	for list := in.sized(); len(list.data) > 0; {
		id, err := job.ParseID(string(list.sized().data))
		s.SetAside, in.failed = append(s.SetAside, id), in.failed || err != nil
	}
	var key Key
	if s.Period != "" {
		key.Start = s.Period.Around(span.Since).Since.Unix()
	}
	// A job that was running as a later span began has been counted in an earlier one.
	opensRow := span.Since.Unix() == key.Start || span.Since.Equal(s.Window.Since)
	var owner job.Job
	var last *Tally
	for len(in.data) > 0 {
		for _, name := range key.names() {
			*name = in.pick(names)
		}
		cpus := int(in.number()) - 1
		key.CPUs = units.KnownIf(cpus, cpus >= 0)
		values, waits := in.sized(), in.sized()
		owner.Cluster, owner.User, owner.Account = key.Cluster, key.User, key.Account
		owner.Partition, owner.QOS = key.Partition, key.QOS
		if in.failed || !filter.MatchesOwner(&owner) {
			continue
		}
		if coarser := s.project(key); last == nil || last.Key != coarser {
			last = s.row(coarser)
		}
		last.mergeValues(&values, opensRow)
		if s.Waits {
			last.mergeWaits(&waits)
		}
		in.failed = values.failed || waits.failed
	}
	if in.failed {
		return ErrDamaged
	}
	return nil
}

func (s *Sums) mergeValues(in *reader, withCarried bool) {
	known := uint32(in.number())
	for present := in.number() & (1<<measures - 1); present != 0; present &= present - 1 {
		m, value := measure(bits.TrailingZeros64(present)), in.number()
		if m != carried || withCarried {
			s.combine(m, int64(value))
		}
	}
	s.known |= known
}

func (s *Sums) mergeWaits(in *reader) {
	waits := s.waits
	if cap(waits)-len(waits) < len(in.data) { // append alone would copy a long list five times over
		waits = slices.Grow(waits, max(len(in.data), len(waits)))
	}
	var wait uint32
	var shift uint8
	for _, b := range in.data {
		wait, shift = wait|uint32(b&0x7f)<<shift, shift+7
		if b < 0x80 {
			waits, wait, shift = append(waits, wait), 0, 0
		}
	}
	s.waits, in.failed = waits, shift != 0
}

// reader gives zeros once it has failed.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) fail() { r.data, r.failed = nil, true }

func (r *reader) number() uint64 {
	value, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.data = r.data[size:]
	return value
}

func (r *reader) sized() reader {
	size := r.number()
	if size > uint64(len(r.data)) {
		r.fail()
		return reader{}
	}
	part := reader{data: r.data[:size]}
	r.data = r.data[size:]
	return part
}

func (r *reader) pick(names []string) string {
	number := r.number()
	if number >= uint64(len(names)) {
		r.fail()
		return ""
	}
	return names[number]
}
