package screen

import (
	"bytes"
	"testing"
)

func TestEveryByteIsJudgedInEveryPlace(t *testing.T) {
	for _, filler := range []byte{' ', '~'} {
		for place := range 19 {
			for value := range 256 {
				text := bytes.Repeat([]byte{filler}, 19)
				text[place] = byte(value)
				if want := value >= ' ' && value <= '~'; isPrintableASCII(text) != want || isPrintableASCII(string(text)) != want {
					t.Fatalf("%q: want %v", text, want)
				}
			}
		}
	}
}
