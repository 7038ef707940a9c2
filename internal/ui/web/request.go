package web

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sfit-hpc/sfit/internal/app/browse"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
)

// request is one viewer's question. It reaches the history only through site, which is that viewer's view of it.
type request struct {
	*http.Request
	server *Server
	header http.Header

	// These are set once the request is admitted.
	site  *browse.View
	query url.Values
	links *webview.Links
	// period is set by the routes that have one.
	period *period
}

func (r *request) admit(w http.ResponseWriter) error {
	if err := checkHost(r.Host, r.server.Hosts); err != nil {
		return err
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		r.header.Set("Allow", "GET, HEAD")
		return &refusal{http.StatusMethodNotAllowed, "This site is read-only."}
	}
	login, err := r.server.Gate.admit(w, r.Request)
	if err != nil {
		return err
	}
	const longestAddress = 4000
	if len(r.RequestURI) > longestAddress {
		return &refusal{http.StatusRequestURITooLong, "The address is too long: select by fewer names."}
	}
	if r.query, err = url.ParseQuery(r.URL.RawQuery); err != nil || !utf8.ValidString(r.URL.Path) {
		return badRequest("The address is damaged: copy it again, whole.")
	}
	maps.DeleteFunc(r.query, func(name string, values []string) bool { return name == "token" || strings.Join(values, "") == "" })
	r.site, r.links = r.server.Site.For(login), &webview.Links{Root: rootOf(r.Request), Period: r.only(periodParameters...)}
	return nil
}

// only returns those of the parameters that were given.
func (r *request) only(names ...string) url.Values {
	kept := maps.Clone(r.query)
	maps.DeleteFunc(kept, func(name string, _ []string) bool { return !slices.Contains(names, name) })
	return kept
}

// changed returns a path's address with this request's parameters, changed by pairs. An empty value removes one.
func (r *request) changed(path string, pairs ...string) string {
	query := maps.Clone(r.query)
	query.Del("page")
	for i := 0; i < len(pairs); i += 2 {
		if query.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			query.Del(pairs[i])
		}
	}
	return r.links.Root + path + withQuery(query)
}

// here is this page's path from the site's top.
func (r *request) here() string { return strings.TrimLeft(r.URL.EscapedPath(), "/") }

// list returns the names in a parameter, which may repeat or hold commas.
func (r *request) list(name string) []string {
	return strings.FieldsFunc(strings.Join(r.query[name], ","), func(r rune) bool { return r == ',' || r == ' ' })
}

// count returns a parameter that is a whole number from 1.
func (r *request) count(name string, otherwise int) (int, error) {
	if !r.query.Has(name) {
		return otherwise, nil
	}
	count, err := strconv.Atoi(r.query.Get(name))
	if err != nil || count < 1 {
		return 0, badRequest("%s: %q is not a whole number from 1.", name, r.query.Get(name))
	}
	return count, nil
}

// filter returns what the parameters select, narrowed to what the viewer may see. Sums are not kept by name or state.
func (r *request) filter() (job.Filter, error) {
	filter := job.Filter{Users: r.list("user"), Accounts: r.list("account"), Partitions: r.list("partition"), QOSs: r.list("qos")}
	if user := r.PathValue("user"); user != "" {
		filter.Users = []string{user}
	}
	if account := r.PathValue("account"); account != "" {
		filter.Accounts = []string{account}
	}
	filter.Accounts = r.site.Family(filter.Accounts)
	var err error
	if r.period, err = periodOf(r.query, r.site.Now()); err != nil {
		return filter, err
	}
	filter.Window = r.period.Window
	return r.site.Narrow(filter)
}

// jobFilter also selects by name and state.
func (r *request) jobFilter() (job.Filter, error) {
	filter, err := r.filter()
	if err != nil {
		return filter, err
	}
	filter.Name = job.NewGlob(r.query.Get("name"))
	for _, word := range r.list("state") {
		state, err := job.ParseState(word)
		if err != nil {
			return filter, badRequest("state: %v.", err)
		}
		filter.States = append(filter.States, state)
	}
	return filter, nil
}
