package snakemake

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Profile is a user's own config.yaml.
type Profile struct {
	Path string
	// Settings are those of set-resources and set-threads, and Rest is the YAML of all the other keys.
	Settings []Setting
	Rest     string
}

// DefaultProfile returns the profile that Snakemake takes by itself for the workflow in a folder, or "".
func DefaultProfile(folder string) string {
	for _, name := range []string{"profiles/default", "workflow/profiles/default"} {
		if _, err := os.Stat(filepath.Join(folder, name, "config.yaml")); err == nil {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// ReadProfile reads a profile's folder, or its file.
func ReadProfile(path string) (Profile, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "config.yaml")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return Profile{}, err
	}
	p, err := parseProfile(text)
	if err != nil {
		return Profile{}, fmt.Errorf("%s: %w", path, err)
	}
	p.Path = path
	return p, nil
}

func parseProfile(text []byte) (p Profile, err error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return p, err
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return p, errors.New("it has no settings such as `jobs: 10`")
	}
	// Decoding resolves anchors and merges, whose targets may be among the keys that are taken out.
	var keys map[string]any
	if err := document.Decode(&keys); err != nil {
		return p, err
	}
	for key, suffix := range map[string]string{"set-resources": "", "set-threads": ":threads"} {
		for _, item := range flatten(keys[key]) {
			target, value, hasValue := strings.Cut(item, "=")
			rule, resource, hasResource := strings.Cut(target+suffix, ":")
			if !hasValue || !hasResource {
				return p, fmt.Errorf("%s has %q, which does not name a rule and its value", key, item)
			}
			p.Settings = append(p.Settings, Setting{rule, resource, value})
		}
		delete(keys, key)
	}
	slices.SortStableFunc(p.Settings, func(a, b Setting) int {
		return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Resource, b.Resource))
	})
	if len(keys) == 0 {
		return p, nil
	}
	rest, err := yaml.Marshal(keys)
	p.Rest = string(rest)
	return p, err
}

// flatten turns Snakemake 8's nested maps into the RULE:RESOURCE=VALUE items that every release takes.
func flatten(value any) (items []string) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			items = append(items, fmt.Sprint(item))
		}
	case map[string]any:
		for key, inner := range value {
			if _, isMap := inner.(map[string]any); isMap {
				for _, item := range flatten(inner) {
					items = append(items, key+":"+item)
				}
			} else if text, isText := inner.(string); isText && strings.Trim(text, "0123456789.") == "" {
				items = append(items, key+"='"+text+"'") // Snakemake keeps such text from being read as a number
			} else {
				items = append(items, fmt.Sprintf("%s=%v", key, inner))
			}
		}
	default:
		items = append(items, fmt.Sprint(value))
	}
	return items
}
