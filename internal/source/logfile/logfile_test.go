package logfile_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/logfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyTheOwnersPlainFilesAreRead(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("plain", []byte("one\ntwo\n"), 0o644))
	must(t, os.Symlink("plain", "link"))
	must(t, syscall.Mkfifo("pipe", 0o644))
	me, another := logfile.OwnedBy(os.Geteuid()), logfile.OwnedBy(os.Geteuid()+1)
	for name, want := range map[string]error{
		"plain": nil, "link": nil, "pipe": logfile.ErrNotAFile, ".": logfile.ErrNotAFile, "missing": fs.ErrNotExist,
	} {
		if part, err := me.Read(name, 0, 100); !errors.Is(err, want) || (len(part.Data) == 8) != (want == nil) {
			t.Errorf("%s: got %q, %v", name, part.Data, err)
		}
		if part, err := another.Read(name, 0, 100); !errors.Is(err, fs.ErrNotExist) || part.Size != 0 {
			t.Errorf("%s, for another user: got %+v, %v", name, part, err)
		}
	}
	if names := me.Names("pipe"); names != nil {
		t.Errorf("a pipe has the names %q", names)
	}
}

func TestOnlyTheEndIsRead(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "large"))
	must(t, err)
	_, err = file.WriteAt([]byte("\n\x1b[31mred\x1b[0m\r\n10%\r100%\n\nlast"), int64(10*units.GiB))
	must(t, errors.Join(err, file.Close()))
	part, err := logfile.OwnedBy(os.Geteuid()).Read(file.Name(), logfile.FromEnd, 100)
	must(t, err)
	if got := part.LastLines(9); len(part.Data) != 100 || !slices.Equal(got, []string{"red", "100%", "", "last"}) {
		t.Errorf("got %q from %d bytes", got, len(part.Data))
	}
}

func FuzzLines(f *testing.F) {
	f.Add([]byte("a\x1b]0;title\a\xff\r\n\nb"))
	f.Fuzz(func(t *testing.T, data []byte) {
		part := logfile.Part{Data: data}
		whole, _ := part.WholeLines()
		for _, line := range slices.Concat(whole, part.LastLines(5)) {
			if !utf8.ValidString(line) || strings.ContainsAny(line, "\r\n") {
				t.Errorf("got %q", line)
			}
		}
	})
}
