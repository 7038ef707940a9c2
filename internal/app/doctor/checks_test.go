package doctor

import (
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
)

func TestSettingsThatMislead(t *testing.T) {
	facts := &cluster.Facts{Config: map[string]string{
		"privatedata": "cloud", "accountingstorageenforce": "associations,nojobs,nosteps", "jobacctgathertype": "jobacct_gather/linux",
	}}
	if check := privacyCheck(facts, &cluster.Facts{}); check.Status != OK {
		t.Errorf("PrivateData=cloud hides nothing: %+v", check)
	}
	if check := samplingCheck(facts); !strings.Contains(check.Found, "nojobs") {
		t.Errorf("more than steps are missing: %+v", check)
	}
}
