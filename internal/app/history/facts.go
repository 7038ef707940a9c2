package history

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

const (
	factsLifetime = time.Hour
	// factsPatience is short, since a report can do without the facts, and needs nothing else of the controller.
	factsPatience = 1500 * time.Millisecond
)

// cachedFacts is the cache file. It can always be fetched again, so one that is unreadable is just replaced.
type cachedFacts struct {
	Fetched       time.Time       `json:"fetched"`
	ClientVersion string          `json:"client_version"`
	Text          slurm.FactsText `json:"text"`
}

// factsLoader fetches the facts beside the first call of sacct, not before it.
type factsLoader struct {
	start   sync.Once
	version cluster.Version
	ready   chan struct{}
	facts   cluster.Facts
}

// Facts implements Source. When the controller does not answer promptly, older facts serve, or none.
func (c *Cluster) Facts(ctx context.Context) cluster.Facts {
	c.loadFacts(ctx)
	<-c.facts.ready
	return c.facts.facts
}

// ClientVersion returns the release of this host's sacct, which decides the columns that it has.
func (c *Cluster) ClientVersion(ctx context.Context) cluster.Version {
	c.loadFacts(ctx)
	return c.facts.version
}

func (c *Cluster) loadFacts(ctx context.Context) {
	loader := &c.facts
	loader.start.Do(func() {
		loader.ready = make(chan struct{})
		path := c.cachePath()
		cached := readCachedFacts(path)
		age := time.Since(cached.Fetched)
		isFresh := age >= 0 && age < factsLifetime
		if !isFresh {
			if version, err := c.Client.ClientVersion(ctx); err == nil {
				cached.ClientVersion = version
			}
		}
		loader.version = cluster.ParseVersion(cached.ClientVersion)
		go func() {
			defer close(loader.ready)
			if !isFresh {
				cached = c.refreshFacts(ctx, cached, path)
			}
			loader.facts = cached.Text.Facts()
		}()
	})
}

func (c *Cluster) refreshFacts(ctx context.Context, cached cachedFacts, path string) cachedFacts {
	ctx, cancel := context.WithTimeout(ctx, factsPatience)
	defer cancel()
	text, err := c.Client.Describe(ctx)
	if errors.Is(err, slurm.ErrUnknownName) { // sacct takes a misspelt cluster for one with no jobs
		c.Notes.AddMissing(fmt.Sprintf("%s: %v.", c.Client.Cluster, err))
	}
	if err != nil {
		return cached
	}
	cached.Fetched, cached.Text = time.Now(), text
	if path != "" {
		_ = writeCachedFacts(path, cached) //nolint:errcheck // a full or read-only home only costs the next run some time
	}
	return cached
}

// cachePath names one file for each cluster that shares a home, or none.
func (c *Cluster) cachePath() string {
	if c.CacheDir == "" {
		return ""
	}
	host, err := os.Hostname()
	if err != nil {
		return ""
	}
	identity := fmt.Sprint(host, "\n", configPath(), "\n", os.Getenv("SLURM_CONF_SERVER"), "\n", c.Client.Cluster)
	sum := sha256.Sum256([]byte(identity))
	return filepath.Join(c.CacheDir, fmt.Sprintf("facts-%x.json", sum[:6]))
}

func configPath() string {
	if path := os.Getenv("SLURM_CONF"); path != "" {
		return path
	}
	return "/etc/slurm/slurm.conf"
}

func readCachedFacts(path string) cachedFacts {
	var cached cachedFacts
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &cached) != nil {
		return cachedFacts{}
	}
	if config, err := os.Stat(configPath()); err == nil && config.ModTime().After(cached.Fetched) {
		cached.Fetched = time.Time{}
	}
	return cached
}

func writeCachedFacts(path string, cached cachedFacts) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "facts-*.tmp")
	if err != nil {
		return err
	}
	err = errors.Join(json.NewEncoder(file).Encode(cached), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
