package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/site"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/ui/web"
)

func init() { register(newServeCommand) }

type serveOptions struct {
	request site.Request
	listen  string
}

func newServeCommand(a *program) *cobra.Command {
	var options serveOptions
	cmd := &cobra.Command{
		Use:     "serve",
		GroupID: groupSite,
		Short:   "Browse use, waits, quotas and jobs in a web browser",
		Long: `Browse use, waits, quotas, jobs and advice in a web browser. It only reads, and
keeps the store in sync: a year of your own jobs, and whatever you have synced.

It listens on loopback, admits only the address with the token that it prints,
and prints the ssh command that reaches it from your own computer.
With --proxy, it serves a whole site behind an authenticating proxy, and shows
each person only what Slurm's roles allow.

A page lists the newest 2,000 jobs and links to older ones, and advises from a
user's newest 20,000. Press / on any page to search.`,
		Example: `  sfit serve --demo
  sfit serve -A bio --listen 8765
  sfit serve --proxy --listen unix:/run/sfit/web.sock`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return options.run(cmd.Context(), a) },
	}
	flags := cmd.Flags()
	flags.StringVar(&options.listen, "listen", "", "a loopback `port`, or unix:PATH (default: any free port)")
	flags.BoolVar(&options.request.IsShared, "proxy", false, "serve everyone's jobs behind the site's proxy")
	flags.BoolVarP(&options.request.All, "all", "a", false, "everyone's jobs, as far as you may see them")
	flags.StringSliceVarP(&options.request.Accounts, "account", "A", nil, "these `accounts`, with all their users")
	flags.StringVarP(&options.request.Since, "since", "S", "", "sync from this `date` (default: a year ago)")
	a.addFrom(cmd)
	catalog.Exclusive(cmd.Flags(), "account", "all")
	catalog.Exclusive(cmd.Flags(), "account", "proxy")
	for _, selects := range []string{"account", "since"} {
		catalog.Exclusive(cmd.Flags(), "from", selects)
	}
	return cmd
}

func (o *serveOptions) run(ctx context.Context, a *program) error {
	place := cmp.Or(o.listen, a.Settings.Serve.Listen)
	address, err := web.ParseAddress(place)
	if err != nil {
		return app.BadOptionf("listen", "%w", err)
	}
	var gate web.Gate = web.TokenGate{Token: rand.Text()}
	if o.request.IsShared {
		if gate, err = proxyGate(a, address, place); err != nil {
			return app.AsInvalid(err)
		}
	}
	served, err := site.Open(ctx, a.Session, o.request)
	if err != nil {
		return err
	}
	listener, err := address.Listen()
	if err != nil {
		return err
	}
	// A page makes much garbage beside a small heap, and the collector would run all the time.
	const heapGrowth = 300
	defer debug.SetGCPercent(debug.SetGCPercent(heapGrowth))
	var printing sync.Mutex
	report := func(err error) {
		printing.Lock()
		defer printing.Unlock()
		a.printMessage("sfit: ", doc.Bad, fmt.Sprintf("%s: %v", time.Now().Format(time.DateTime), err))
	}
	server := &web.Server{Site: served, Gate: gate, Hosts: a.Settings.Serve.Hosts, Log: report}
	a.printNotes(true)
	if err := announce(a, listener.Addr(), gate); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	synced := make(chan struct{})
	go func() {
		defer close(synced)
		served.Run(ctx, server.Prepare, report)
	}()
	err = web.Serve(ctx, listener, server.Handler())
	stop()
	// A sync may be cut at any moment, so pages that are still being prepared need not hold up the exit.
	const timeToStopSyncing = 2 * time.Second
	select {
	case <-synced:
	case <-time.After(timeToStopSyncing):
	}
	return err
}

// proxyGate refuses a set-up in which anyone on this host could claim any login.
func proxyGate(a *program, address web.Address, place string) (web.Gate, error) {
	const shortestSecret = 16
	settings := a.Settings.Serve
	gate := web.ProxyGate{UserHeader: cmp.Or(settings.UserHeader, "X-Remote-User")}
	switch {
	case place == "":
		return nil, errors.New("--proxy needs a fixed place to listen: add --listen unix:/run/sfit/web.sock")
	case settings.SecretFile == "" && address.IsSocket():
		return gate, nil
	case settings.SecretFile == "":
		return nil, errors.New("every user of this host can reach a port, and claim to be anyone: listen on unix:PATH, " +
			"or set serve.secret_file")
	}
	secret, err := readSecret(settings.SecretFile)
	if err != nil {
		return nil, fmt.Errorf("serve.secret_file: %w", err)
	}
	if info, err := os.Stat(settings.SecretFile); err == nil && info.Mode().Perm()&0o007 != 0 {
		return nil, fmt.Errorf("serve.secret_file is open to every user: run `chmod o= %s`, and put a new secret in it",
			settings.SecretFile)
	}
	gate.Secret = string(bytes.TrimSpace(bytes.TrimPrefix(secret, []byte("\uFEFF"))))
	if len(gate.Secret) < shortestSecret ||
		bytes.ContainsFunc([]byte(gate.Secret), func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fmt.Errorf("serve.secret_file must hold one word of at least %d letters: "+
			"make one with `openssl rand -hex 32`", shortestSecret)
	}
	return gate, nil
}

// announce tells where the site is. The token goes only to standard output, never to a command line or a file.
func announce(a *program, address net.Addr, gate web.Gate) error {
	const portForSocket = "8765"
	tokenGate, hasToken := gate.(web.TokenGate)
	if !hasToken {
		a.out.Line(screen.Textf("Serving for the site's proxy on %s.", address))
		return a.out.Flush()
	}
	local, port := address.String(), portForSocket
	if tcp, isTCP := address.(*net.TCPAddr); isTCP {
		port = fmt.Sprint(tcp.Port)
	} else {
		local = "127.0.0.1:" + port
	}
	host, err := os.Hostname()
	if err != nil {
		host = "HOST"
	}
	if me, err := a.Me(); err == nil && a.Can(app.ReachHosts) {
		host = me + "@" + host
	}
	a.out.Paragraph("Open this address. Whoever has it sees what you see, so keep it to yourself:")
	a.out.Line("  ", a.out.Paint(doc.Command, "http://"+local+"/?token="+tokenGate.Token))
	a.out.Paragraph("If your browser is on another computer, first run this there:")
	a.out.Line("  ", a.out.Paint(doc.Command, fmt.Sprintf("ssh -N -L %s:%s %s", port, address, host)))
	a.out.Paragraph("Ctrl-C stops the server.")
	return a.out.Flush()
}
