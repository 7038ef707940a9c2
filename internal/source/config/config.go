// Package config reads the settings: /etc/sfit/config.toml, then the user's own file over it, then SFIT_* variables
// over both. None is required, and the zero value of every setting means its default.
package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Settings is every setting. The key `color` is also SFIT_COLOR, and `b` in section `a` is SFIT_A_B.
type Settings struct {
	// Cluster is the default for --cluster, and Since for the --since of `sfit jobs`.
	Cluster string   `toml:"cluster"`
	Since   string   `toml:"since"`
	Timeout Duration `toml:"timeout"`
	Color   Color    `toml:"color"`
	// ASCII draws bars without Unicode, for a font that lacks the blocks.
	ASCII bool `toml:"ascii"`

	Advice Advice `toml:"advice"`
	Live   Live   `toml:"live"`
	Quota  Quota  `toml:"quota"`
	Cost   Cost   `toml:"cost"`
	Store  Store  `toml:"store"`
	Mail   Mail   `toml:"mail"`
	Digest Digest `toml:"digest"`
	Serve  Serve  `toml:"serve"`
}

// Advice is the [advice] section.
type Advice struct {
	// Risk and Since are the defaults for --risk and --since.
	Risk  Ratio  `toml:"risk"`
	Since string `toml:"since"`
}

// Serve is the [serve] section.
type Serve struct {
	// Listen is a loopback address with its port, or unix:PATH.
	Listen string `toml:"listen"`
	// Refresh is the time between syncs.
	Refresh Duration `toml:"refresh"`

	// The rest is for --proxy. UserHeader is where the proxy puts the login,
	// and SecretFile holds what it sends in X-Sfit-Secret.
	UserHeader string `toml:"user_header"`
	SecretFile string `toml:"secret_file"`
	// Admins see everything, as Slurm's operators and administrators do.
	Admins []string `toml:"admins"`
	// Hosts are the names by which browsers reach the server, besides localhost.
	Hosts []string `toml:"hosts"`
}

// SitePath is the file that a site's administrators keep.
const SitePath = "/etc/sfit/config.toml"

// Load reads the files that exist, and the environment. SFIT_CONFIG names a file in place of the user's own.
func Load() (Settings, error) {
	var settings Settings
	own, mustExist := os.Getenv("SFIT_CONFIG"), true
	if dir := userDir("XDG_CONFIG_HOME", ".config"); own == "" && dir != "" {
		own, mustExist = filepath.Join(dir, "config.toml"), false
	}
	if err := settings.readFile(SitePath, false); err != nil {
		return Settings{}, err
	}
	if own != "" {
		if err := settings.readFile(own, mustExist); err != nil {
			return Settings{}, err
		}
	}
	if err := readEnvironment(reflect.ValueOf(&settings).Elem(), "SFIT_"); err != nil {
		return Settings{}, err
	}
	return settings, settings.checkDates("SFIT_SINCE or SFIT_ADVICE_SINCE")
}

// checkDates names where a wrong date came from, which the command that uses it no longer could.
func (s *Settings) checkDates(source string) error {
	for _, since := range []string{s.Since, s.Advice.Since} {
		if _, err := units.ParseDate(since, time.Now()); since != "" && err != nil {
			return fmt.Errorf("%s: since: %w", source, err)
		}
	}
	return nil
}

func (s *Settings) readFile(path string, mustExist bool) error {
	if !mustExist && !isVisible(path) {
		return nil
	}
	text, err := readText(path)
	if err != nil {
		return fmt.Errorf("cannot read the settings: %w", err)
	}
	// Decoding over a list would mix the fields of one file's budgets into another's.
	earlier, rates := s.Quota.Budgets, s.Cost.Rates
	s.Quota.Budgets, s.Cost.Rates = nil, nil
	meta, err := toml.Decode(text, s)
	s.Quota.Budgets = append(earlier, s.Quota.Budgets...)
	if s.Cost.Rates == nil { // a file's rates replace the earlier ones
		s.Cost.Rates = rates
	}
	if err != nil {
		return fmt.Errorf("%s: %s", path, explain(err))
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return fmt.Errorf("%s: %s", path, explainUnknown(unknown[0]))
	}
	return s.checkDates(path)
}

// readText also takes the byte order marks that some editors write.
func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	text, _, decodeErr := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return text, cmp.Or(err, decodeErr)
}

// isVisible is false too where, after su, HOME still names a directory that is closed to this user.
func isVisible(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// CacheDir is where sfit keeps what it can fetch again, or "" if the user has no home.
func CacheDir() string { return userDir("XDG_CACHE_HOME", ".cache") }

// DataDir is where sfit keeps what must last, or "" if the user has no home.
func DataDir() string { return userDir("XDG_DATA_HOME", ".local/share") }

// RecordingsDir is where `sfit record` writes, or "" if the user has no home.
func RecordingsDir() string {
	if dir := userDir("XDG_STATE_HOME", ".local/state"); dir != "" {
		return filepath.Join(dir, "recordings")
	}
	return ""
}

func userDir(variable, underHome string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "sfit")
	}
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		return filepath.Join(home, underHome, "sfit")
	}
	return ""
}
