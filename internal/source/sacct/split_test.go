package sacct

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSplitAtByteIsSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		alphabet := []byte("|}{\x00\x7c\xfc\xffa")
		record := string(rapid.SliceOfN(rapid.SampledFrom(alphabet), rapid.IntRange(0, 200).Draw(t, "least"), 300).Draw(t, "record"))
		separator := rapid.SampledFrom(alphabet).Draw(t, "separator")
		want := append([]string{"kept"}, strings.Split(record, string([]byte{separator}))...)
		if got := splitAtByte(record, separator, []string{"kept"}); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
