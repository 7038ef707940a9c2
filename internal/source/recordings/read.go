package recordings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/recording"
)

// Folder is a listing of one user's recordings.
type Folder struct {
	files fs.FS
	names map[job.Number][]Name
}

// List reads the names. A folder that does not exist has none.
func List(files fs.FS) (*Folder, error) {
	entries, err := fs.ReadDir(files, ".")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f := &Folder{files, map[job.Number][]Name{}}
	for _, entry := range entries {
		if name, ok := parseName(entry.Name()); ok {
			f.names[name.Raw] = append(f.names[name.Raw], name)
		}
	}
	return f, nil
}

// Has reports whether a file was begun during the job's last attempt.
func (f *Folder) Has(j *job.Job) bool { return len(f.namesOf(j)) > 0 }

func (f *Folder) namesOf(j *job.Job) []Name {
	return slices.DeleteFunc(slices.Clone(f.names[j.Raw]), func(n Name) bool { return !n.isOf(j) })
}

// Read returns the job's recording, or nil if it has no sample. With an error, it still returns what it could read.
func (f *Folder) Read(j *job.Job) (_ *recording.Recording, failure error) {
	names := f.namesOf(j)
	slices.SortFunc(names, func(a, b Name) int {
		return cmp.Or(hostlist.Compare(a.Node, b.Node), a.Began.Compare(b.Began))
	})
	var nodes []recording.Node
	for _, name := range names {
		text, readErr := fs.ReadFile(f.files, name.String())
		node, err := decode(string(text))
		if err = cmp.Or(readErr, err); err != nil {
			failure = fmt.Errorf("%s: %w", name, err)
		}
		node.Name = name.Node
		last := len(nodes) - 1
		switch {
		case len(node.Samples) == 0:
		case last < 0 || nodes[last].Name != node.Name:
			nodes = append(nodes, node)
		case node.Samples[0].At.After(nodes[last].Samples[len(nodes[last].Samples)-1].At):
			// Each step of `srun sfit record -- COMMAND` has a recorder of its own.
			nodes[last].Samples = append(nodes[last].Samples, node.Samples...)
		}
	}
	if len(nodes) == 0 {
		return nil, failure
	}
	return recording.Of(nodes), failure
}
