package money

import (
	"math"
	"strconv"
	"testing"
)

func TestRounding(t *testing.T) {
	for text, want := range map[string]string{"1.005": "1.01", "0.004999": "0.00", "1234.5": "1,234.50", ".1": "0.10"} {
		if exact, isNumber := ParseDecimal(text); !isNumber || Round(exact).String() != want {
			t.Errorf("%s: got %v, want %s", text, exact, want)
		}
	}
	for _, text := range []string{"", ".", "-1", "1e9", "1/3", "1,5", "1.2.3", "0x10", "1_0", "1234567890"} {
		if exact, isNumber := ParseDecimal(text); isNumber {
			t.Errorf("%q reads as %v", text, exact)
		}
	}
}

func FuzzParseDecimal(f *testing.F) {
	f.Add("0.025")
	f.Fuzz(func(t *testing.T, text string) {
		exact, isNumber := ParseDecimal(text)
		if !isNumber {
			return
		}
		if want, err := strconv.ParseFloat(text, 64); err != nil || math.Abs(float64(Round(exact))-100*want) > 0.51 {
			t.Errorf("%q reads as %v", text, exact)
		}
	})
}
