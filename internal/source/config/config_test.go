package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/sfit-hpc/sfit/internal/source/config"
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

func TestTheExampleHasEverySettingAndLoads(t *testing.T) {
	example, err := os.ReadFile("../../../packaging/config.toml")
	if err != nil {
		t.Fatal(err)
	}
	if settings, err := load(t, string(example)); err != nil || !reflect.DeepEqual(settings, config.Settings{}) {
		t.Errorf("as shipped it gives %+v, %v", settings, err)
	}
	enabled := regexp.MustCompile(`(?m)^#(\S)`).ReplaceAllString(string(example), "$1")
	if _, err := load(t, enabled); err != nil {
		t.Error(err)
	}
	meta, err := toml.Decode(enabled, new(config.Settings))
	if err != nil {
		t.Fatal(err)
	}
	for section := range reflect.TypeFor[config.Settings]().Fields() {
		keys := [][]string{{section.Tag.Get("toml")}}
		if section.Type.Kind() == reflect.Struct {
			for setting := range section.Type.Fields() {
				keys = append(keys, []string{section.Tag.Get("toml"), setting.Tag.Get("toml")})
			}
		}
		for _, key := range keys {
			if !meta.IsDefined(key...) {
				t.Errorf("the example lacks %s", strings.Join(key, "."))
			}
		}
	}
}

func TestAWrongSettingIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		`colour = "never"`:        `no setting "colour": choose from cluster`,
		`color = "blue"`:          "auto, always or never",
		`timeout = 30`:            "like 30s",
		`since = 2d`:              `since = "2d"`,
		`since = 2026-03-10`:      "wrong kind; text, dates",
		`since = "banana"`:        "not a date",
		`risk = "5%"`:             "under a line [advice]",
		"[live]\ncolor = 'never'": "above the first",
		`cluster = alpha`:         "line 1",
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
