package store

import (
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// knownValues has units.Known for each type of unknown in a record.
var knownValues = byResult(units.Known[int], units.Known[units.Bytes], units.Known[units.Seconds],
	units.Known[units.Ratio], units.Known[units.Joules], units.Known[time.Duration], units.Known[job.Exit])

func byResult(functions ...any) map[reflect.Type]reflect.Value {
	found := map[reflect.Type]reflect.Value{}
	for _, function := range functions {
		found[reflect.TypeOf(function).Out(0)] = reflect.ValueOf(function)
	}
	return found
}

// fill draws every field by reflection, so that one added to the model and not to the format fails the test.
// Values repeat often, as the likely ones do.
func fill(t *rapid.T, v reflect.Value) {
	number := rapid.OneOf(rapid.SampledFrom([]int64{0, 1, 1024, 1 << 20, 1e9, 60e9}), rapid.Int64Range(0, 1<<50))
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		if seconds := rapid.OneOf(rapid.Int64Range(0, 2), rapid.Int64Range(1, 4e9)).Draw(t, "time"); seconds > 0 {
			v.Set(reflect.ValueOf(time.Unix(seconds, 0)))
		}
	case v.MethodByName("IsKnown").IsValid():
		value := reflect.New(v.Field(0).Type()).Elem()
		if rapid.Bool().Draw(t, "known") {
			fill(t, value)
			v.Set(knownValues[v.Type()].Call([]reflect.Value{value})[0])
		}
	case v.Kind() == reflect.Struct:
		for f, value := range v.Fields() {
			// These are not kept.
			if !slices.Contains([]string{"Earlier", "Parts", "SampledAt", "SLUID", "Recorded", "AdminComment"}, f.Name) {
				fill(t, value)
			}
		}
	case v.Kind() == reflect.Pointer:
		if rapid.Bool().Draw(t, "set") {
			v.Set(reflect.New(v.Type().Elem()))
			fill(t, v.Elem())
		}
	case v.Kind() == reflect.Slice:
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			fill(t, v.Index(v.Len()-1))
		}
	case v.Kind() == reflect.String:
		v.SetString(rapid.OneOf(rapid.SampledFrom([]string{"", "lab", "batch", "COMPLETED", "\x00\xff"}),
			rapid.String()).Draw(t, "text"))
	case v.Kind() == reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "flag"))
	case v.CanFloat():
		v.SetFloat(float64(number.Draw(t, "amount")) / rapid.SampledFrom([]float64{1, 7, 1000}).Draw(t, "divisor"))
	case v.CanInt():
		v.SetInt(number.Draw(t, "count"))
	default:
		v.SetUint(uint64(number.Draw(t, "id")))
	}
}

func TestRecordsComeBackAsTheyWere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want job.Job
		fill(t, reflect.ValueOf(&want).Elem())
		data := encode(&want)
		got, err := decode(data, want.Cluster)
		if err != nil || !reflect.DeepEqual(got, &want) {
			t.Fatalf("%v\n got %+v\nwant %+v", err, got, &want)
		}
		data[rapid.IntRange(0, len(data)-1).Draw(t, "place")] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		if _, err := decode(data, want.Cluster); !errors.Is(err, ErrDamaged) {
			t.Fatalf("a flipped bit gave %v", err)
		}
	})
}

func FuzzDecode(f *testing.F) {
	data := encode(&job.Job{ID: job.ID{Number: 7}, Name: "align", Steps: []job.Step{{ID: "0"}}})
	f.Add(data[:len(data)-4])
	f.Fuzz(func(t *testing.T, data []byte) {
		if j, err := decode(seal(data), "lab"); (j == nil) != errors.Is(err, ErrDamaged) {
			t.Errorf("got %v, %v", j, err)
		}
	})
}
