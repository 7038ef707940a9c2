package cli

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/html"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view"
)

// htmlFile is the value of --html, and empty without it.
type htmlFile string

func (h *htmlFile) Set(path string) error {
	if *h = htmlFile(path); path == "" || path != "-" && strings.HasPrefix(path, "-") {
		return errors.New("name the file to write, as in --html report.html")
	}
	return nil
}

func (h *htmlFile) String() string { return string(*h) }

func (*htmlFile) Type() string { return "file" }

// add offers --html. It comes after the flags that choose another kind of output.
func (h *htmlFile) add(a *program, cmd *cobra.Command, excluded ...string) {
	cmd.Flags().Var(h, "html", "write one self-contained page to this `file`")
	for _, other := range append(excluded, "json", "csv") {
		if cmd.Flags().Lookup(other) != nil {
			catalog.Exclusive(cmd.Flags(), "html", other)
		}
	}
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if h.wanted() {
			if err := a.checkOutput(string(*h)); err != nil {
				return err
			}
		}
		return run(cmd, args)
	}
}

func (h *htmlFile) wanted() bool { return *h != "" }

func (h *htmlFile) writeMail(a *program, content notify.Content) error {
	return h.save(a, content.Subject, func(out io.Writer) error {
		_, err := io.WriteString(out, content.HTML)
		return err
	})
}

func (h *htmlFile) save(a *program, title string, write func(io.Writer) error) error {
	err := a.writeFile(string(*h), write)
	if err == nil && *h != "-" {
		a.Notes.Add("Wrote " + string(*h) + ": " + title + ".")
	}
	return err
}

// savePage puts the notes into the page as well as on standard error, since its reader never sees those.
func (a *program) savePage(file htmlFile, forms view.Forms) error {
	page := html.Page{Document: forms.Doc(a.beside().Notes...), Banner: a.Origin.Label}
	page.Footer = "Made by sfit at " + a.Now().Local().Format("2006-01-02 15:04 MST") + "."
	return file.save(a, doc.Words(" ", page.Kind, page.Title, page.Scope), page.Write)
}
