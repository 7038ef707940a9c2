package export

import (
	"io"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/sfit-hpc/sfit/internal/output/field"
)

// rowsPerGroup bounds memory: a row group is held until it is full.
const rowsPerGroup = 100_000

type parquetWriter struct {
	out      *parquet.GenericWriter[any]
	headings []heading
	row      parquet.Row
}

// orderedGroup keeps the columns in the order of the other formats. A parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func newParquet(out io.Writer, headings []heading) rowWriter {
	group := parquet.Group{}
	for _, h := range headings {
		group[h.name] = parquet.Optional(nodeOf(h.kind))
	}
	place := func(f parquet.Field) int {
		return slices.IndexFunc(headings, func(h heading) bool { return h.name == f.Name() })
	}
	fields := slices.SortedFunc(slices.Values(group.Fields()), func(a, b parquet.Field) int { return place(a) - place(b) })
	writer := parquet.NewGenericWriter[any](out, parquet.NewSchema("sfit", orderedGroup{group, fields}),
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowsPerGroup),
		parquet.KeyValueMetadata("sfit.schema", strconv.Itoa(field.Schema)))
	return &parquetWriter{writer, headings, make(parquet.Row, len(headings))}
}

func nodeOf(k Kind) parquet.Node {
	switch k {
	case Integer:
		return parquet.Int(64)
	case Float:
		return parquet.Leaf(parquet.DoubleType)
	case Boolean:
		return parquet.Leaf(parquet.BooleanType)
	case Moment:
		return parquet.Timestamp(parquet.Millisecond)
	default:
		// A dictionary suits text that repeats, and every reader knows it.
		return parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	}
}

func (w *parquetWriter) write(row []field.Member) error {
	for i, cell := range row {
		if cell.Value.IsKnown() {
			w.row[i] = valueOf(w.headings[i].kind, cell.Value).Level(0, 1, i)
		} else {
			w.row[i] = parquet.NullValue().Level(0, 0, i)
		}
	}
	_, err := w.out.WriteRows([]parquet.Row{w.row})
	return err
}

func valueOf(k Kind, value field.Value) parquet.Value {
	switch k {
	case Integer:
		return parquet.Int64Value(int64(value.Float()))
	case Float:
		return parquet.DoubleValue(value.Float())
	case Boolean:
		return parquet.BooleanValue(value.Exported() == "true")
	case Moment:
		return parquet.Int64Value(int64(value.Float()) * 1000)
	default:
		return parquet.ByteArrayValue([]byte(value.Exported()))
	}
}

func (w *parquetWriter) close() error { return w.out.Close() }
