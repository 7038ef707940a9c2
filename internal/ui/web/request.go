package web

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view"
)

// request is one viewer's question. It reaches the history only through that viewer's session.
type request struct {
	*http.Request
	server *Server
	header http.Header
	// These are set once the request is admitted, and form once its question is known.
	session *app.Session
	query   url.Values
	form    *catalog.Form
}

// bounds keep one request from taking the server. A page cuts a list that the API would refuse.
func bounds(forPage bool) app.Bounds {
	b := app.Bounds{Jobs: 10_000, Records: 200_000, Period: 3660 * units.Day, PeriodByDay: 400 * units.Day, Keys: 3,
		Advised: 50}
	if forPage {
		b.Jobs, b.Records, b.MayCut = 2000, 5000, true
	}
	return b
}

func (r *request) admit(w http.ResponseWriter) error {
	const longestAddress = 4000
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
	if len(r.RequestURI) > longestAddress {
		return &refusal{http.StatusRequestURITooLong, "The address is too long: select by fewer names."}
	}
	r.query, err = url.ParseQuery(r.URL.RawQuery)
	if err != nil || !utf8.ValidString(r.URL.Path) {
		return &refusal{http.StatusBadRequest, "The address is damaged: copy it again, whole."}
	}
	maps.DeleteFunc(r.query, func(name string, values []string) bool {
		return name == "token" || strings.Trim(strings.Join(values, ""), ", ") == ""
	})
	if r.query.Has("since") || r.query.Has("until") || r.query.Has("month") {
		r.query.Del("period")
	}
	r.session = r.server.Site.For(login)
	r.session.Bounds = bounds(!isAPI(r.Request))
	return nil
}

// ask fills in a question's form from the address, and has it answered.
func (r *request) ask(q *catalog.Question) (view.Forms, error) {
	r.form = catalog.NewForm()
	ask, assumed := q.Define(r.form), []url.Values{q.Routed}
	given := maps.Clone(r.query)
	for _, name := range []string{"user", "account"} {
		if value := r.PathValue(name); value != "" {
			given.Set(name, value)
		}
	}
	if id := r.PathValue("id"); id != "" {
		r.form.Args = []string{id}
	}
	r.form.Layout.ForPrograms, r.form.Layout.AsCSV = isAPI(r.Request), r.query.Get("format") == "csv"
	if !isAPI(r.Request) {
		assumed = append(assumed, q.Paged)
	}
	if err := r.fill(given, assumed); err != nil {
		return view.Forms{}, err
	}
	return ask(r.Context(), r.session)
}

func (r *request) fill(given url.Values, assumed []url.Values) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		isOfFrame := name == "format" || !isAPI(r.Request) && (name == "page" || slices.Contains(carried, name))
		if r.form.Lookup(name) != nil {
			if err := r.set(name, given[name]); err != nil {
				return err
			}
		} else if !isOfFrame { // a program may send more than is needed, so this is no error
			r.session.Notes.Add(fmt.Sprintf("There is no parameter %q here, so it was ignored: check the spelling.", name))
		}
	}
	for _, values := range assumed {
		for name := range values {
			if !r.form.Changed(name) && catalog.Rival(r.form.FlagSet, name) == "" {
				if err := r.set(name, values[name]); err != nil {
					return err
				}
			}
		}
	}
	return cmp.Or(catalog.CheckExclusive(r.form.FlagSet, ""), r.form.Check())
}

// set takes a list as a parameter that repeats, or that holds commas or spaces.
func (r *request) set(name string, values []string) (err error) {
	const mostSortKeys = 4
	flag := r.form.Lookup(name)
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		values = strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' || r == ' ' })
		if name == "sort" && len(values) > mostSortKeys {
			return app.BadOptionf(name, "give at most %d columns", mostSortKeys)
		}
		err = list.Replace(values)
	} else {
		err = flag.Value.Set(values[0])
	}
	flag.Changed = true
	if _, isNoNumber := errors.AsType[*strconv.NumError](err); isNoNumber && flag.NoOptDefVal == "" {
		return app.BadOptionf(name, "%q is not a whole number", values[0])
	} else if isNoNumber {
		return app.BadOptionf(name, "write true or false")
	} else if err != nil {
		return &app.Invalid{Option: name, Err: err}
	}
	return nil
}
