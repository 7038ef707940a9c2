package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestBudgetsOfTwoFilesStayApart(t *testing.T) {
	var settings Settings
	for _, budget := range []string{"name = 'site'\nresource = 'gpu'", "name = 'mine'"} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte("[[quota.budget]]\n"+budget), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := settings.readFile(path, true); err != nil {
			t.Fatal(err)
		}
	}
	if got := settings.Quota.Budgets; len(got) != 2 || got[0].Name != "site" || got[1].Resource != "" {
		t.Errorf("%+v", got)
	}
}
