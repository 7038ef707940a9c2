package jobstats_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/jobstats"
)

func pack(text string) string {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil {
		panic(err)
	}
	return "JS1:" + base64.StdEncoding.EncodeToString(zipped.Bytes())
}

// Made up, with the keys that jobstats documents.
var twoNodes = pack(`{"gpus": 2, "total_time": 100, "nodes": {
	"a": {"total_memory": 9000, "used_memory": 800, "gpu_used_memory": {"3": 70}, "gpu_utilization": {"3": 50.0}},
	"b": {"cpus": 4, "used_memory": 100, "gpu_used_memory": {"0": 5}, "gpu_utilization": {"0": 0}}}}`)

func TestRead(t *testing.T) {
	size, given := units.Known[units.Bytes], func(nodes, gpus int) job.Resources {
		return job.Resources{Nodes: units.Known(nodes), GPUs: units.Known(gpus)}
	}
	for name, c := range map[string]struct {
		comment string
		given   job.Resources
		want    job.Summary
		err     error
	}{
		"whole": {twoNodes, given(2, 2), job.Summary{
			MemoryPeak: size(900), FullestNode: size(800), GPUMean: units.Known[units.Ratio](0.25), GPUMemory: size(75),
			GPUsAtWork: units.Known(1),
		}, nil},
		"a node is missing": {comment: twoNodes, given: given(3, 3)},
		"MIG": {
			pack(`{"nodes": {"a": {"used_memory": 8, "gpu_used_memory": {"1": 5}}}}`), given(1, 1),
			job.Summary{MemoryPeak: size(8), FullestNode: size(8), GPUMemory: size(5)}, nil,
		},
		"short": {comment: "JS1:Short"}, "none": {comment: "JS1:None"}, "a person's": {comment: "extended by root"},
		"cut":        {comment: twoNodes[:len(twoNodes)-8], err: jobstats.ErrDamaged},
		"lower case": {comment: strings.ToLower(twoNodes), err: jobstats.ErrDamaged},
		"not JSON":   {comment: pack("{"), err: jobstats.ErrDamaged},
		"negative":   {comment: pack(`{"nodes": {"a": {"used_memory": -1}}}`), err: jobstats.ErrDamaged},
	} {
		got, err := jobstats.Read(c.comment, c.given)
		if !errors.Is(err, c.err) || (got == nil) != (c.want == job.Summary{}) || got != nil && *got != c.want {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"nodes": {"a": {"used_memory": 8, "gpu_utilization": {"1": 5}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, comment := range []string{"JS1:" + text, pack(text)} {
			s, err := jobstats.Read(comment, job.Resources{})
			if s != nil && (err != nil || s.FullestNode.Or(0) > s.MemoryPeak.Or(0) || s.GPUMean.Or(0) > 1) {
				t.Errorf("%+v, %v", s, err)
			}
		}
	})
}
