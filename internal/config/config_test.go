package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/config"
)

func load(t *testing.T, text string) (config.Settings, error) {
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SFIT_CONFIG", path)
	return config.Load()
}

func TestTheEnvironmentOverridesAFileSavedOnWindows(t *testing.T) {
	t.Setenv("SFIT_TIMEOUT", "2m")
	got, err := load(t, "\ufefftimeout = \"30s\"\r\ncluster = \"alpha\"\r\n")
	if err != nil || time.Duration(got.Timeout) != 2*time.Minute || got.Cluster != "alpha" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAWrongSettingIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		`colour = "never"`: `no setting "colour": choose from cluster`,
		`color = "blue"`:   "auto, always or never",
		`timeout = 30`:     "like 30s",
		`cluster = alpha`:  "line 1",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "config.toml") {
			t.Errorf("%s: %v", text, err)
		}
	}
	t.Setenv("SFIT_ASCII", "maybe")
	if _, err := load(t, ""); err == nil || !strings.Contains(err.Error(), "SFIT_ASCII") {
		t.Errorf("got %v", err)
	}
}
