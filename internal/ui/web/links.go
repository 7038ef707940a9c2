package web

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// Addresses are relative, so that a proxy may put the site under any path.

// rootOf leads from a request's page to the site's top.
func rootOf(r *http.Request) string {
	return cmp.Or(strings.Repeat("../", strings.Count(r.URL.EscapedPath(), "/")-1), "./")
}

// here is this page's path from the site's top.
func (r *request) here() string { return strings.TrimLeft(r.URL.EscapedPath(), "/") }

// only returns those of the parameters that were given.
func (r *request) only(names []string) url.Values {
	kept := maps.Clone(r.query)
	maps.DeleteFunc(kept, func(name string, _ []string) bool { return !slices.Contains(names, name) })
	return kept
}

// url implements html.Site's.
func (r *request) url(to doc.Address, keepsFilters bool) string {
	path, query, _ := strings.Cut(string(to), "?")
	changes, _ := url.ParseQuery(query) //nolint:errcheck // a view wrote it
	if path == "" {
		return r.changed(r.here(), changes)
	}
	kept := r.only(timeParameters)
	if keepsFilters {
		kept = r.only(carried)
		for _, name := range carried {
			if value := r.PathValue(name); value != "" {
				kept.Set(name, value)
			}
		}
	}
	return r.address(strings.TrimPrefix(path, "./"), kept, changes)
}

// changed returns a path's address with this request's parameters, but for its leaf.
func (r *request) changed(path string, changes url.Values) string {
	kept := maps.Clone(r.query)
	kept.Del("page")
	return r.address(path, kept, changes)
}

// address drops the parameters that are changed to nothing.
func (r *request) address(path string, query, changes url.Values) string {
	maps.Copy(query, changes)
	maps.DeleteFunc(query, func(_ string, values []string) bool { return strings.Join(values, "") == "" })
	return rootOf(r.Request) + path + withQuery(query)
}

func withQuery(query url.Values) string { return strings.TrimSuffix("?"+query.Encode(), "?") }
