package hostlist

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestExpand(t *testing.T) {
	for list, want := range map[string]string{
		"cn[001-003,007],gpu01": "cn001 cn002 cn003 cn007 gpu01",
		"n[9-11],n10,":          "n9 n10 n11",
		"r[1-2]n[01-02]":        "r1n01 r1n02 r2n01 r2n02",
		"":                      "",
	} {
		if got, err := Expand(list); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, %v", list, got, err)
		}
	}
	for _, list := range []string{"n[1-", "n1]", "n[]", "n[4-2]", "n[a]", "n[1-999999999999]", "a[1-999]b[1-999]"} {
		if got, err := Expand(list); err == nil {
			t.Errorf("%q: got %d names, want an error", list, len(got))
		}
	}
}

func TestCompress(t *testing.T) {
	if got := Compress(strings.Fields("n10 login n9 cn002 cn001 cn004 g1 n9")); got != "cn[001-002,004],g1,login,n[9-10]" {
		t.Error(got)
	}
}

func TestAListHoldsExactlyItsNames(t *testing.T) {
	name := rapid.StringMatching(`(n|r1n)[019]{0,3}`)
	rapid.Check(t, func(t *rapid.T) {
		names, other := rapid.SliceOfDistinct(name, rapid.ID).Draw(t, "names"), name.Draw(t, "other")
		list := Compress(names)
		back, err := Expand(list)
		if err != nil || !slices.Equal(slices.Sorted(slices.Values(back)), slices.Sorted(slices.Values(names))) {
			t.Fatalf("%q gives %q, %v", list, back, err)
		}
		if Contains(list, other) != slices.Contains(names, other) {
			t.Fatalf("Contains(%q, %q) is wrong", list, other)
		}
	})
}
