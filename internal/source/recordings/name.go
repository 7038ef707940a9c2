package recordings

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Name tells whose a file is, so that a listing is enough to find a job's. The time tells attempts apart, and jobs
// that were given the same id.
type Name struct {
	Raw           job.Number
	Began         time.Time
	Cluster, Node string
}

const suffix = ".rec"

func (n Name) String() string {
	return fmt.Sprintf("%s,%d,%s,%s%s", n.Raw, n.Began.UnixMilli(), url.QueryEscape(n.Cluster), url.QueryEscape(n.Node),
		suffix)
}

func parseName(file string) (name Name, ok bool) {
	stem, hasSuffix := strings.CutSuffix(file, suffix)
	parts := strings.Split(stem, ",")
	if !hasSuffix || len(parts) != 4 {
		return name, false
	}
	raw, rawErr := strconv.ParseUint(parts[0], 10, 32)
	began, beganErr := strconv.ParseInt(parts[1], 10, 64)
	cluster, clusterErr := url.QueryUnescape(parts[2])
	node, nodeErr := url.QueryUnescape(parts[3])
	name = Name{job.Number(raw), time.UnixMilli(began), cluster, node}
	return name, rawErr == nil && beganErr == nil && clusterErr == nil && nodeErr == nil
}

// isOf reports whether the file was begun while the job's last attempt ran.
func (n Name) isOf(j *job.Job) bool {
	const clocksDiffer = 30 * time.Second
	hasEnded := j.State.HasEnded() && !j.End.IsZero()
	return (j.Cluster == "" || strings.EqualFold(j.Cluster, n.Cluster)) && !j.Start.IsZero() &&
		n.Began.After(j.Start.Add(-clocksDiffer)) && (!hasEnded || n.Began.Before(j.End.Add(clocksDiffer)))
}
