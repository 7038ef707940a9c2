package main

import (
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/test/lab"
)

func init() { scenarios["stall"] = benchStall }

// benchStall has clients ask for nearly the longest list that the API gives, and never read it.
func benchStall(b *bench) {
	const clients, jobs, watched = 200, 100_000, 40 * time.Second
	l, location := lab.Start(b, lab.Options{}), emptyStore(b, backends()[0])
	generate(b, location, jobs)
	site := b.startSyncedServer(sfitOn(b, l, location)("serve", "--all"))
	b.check(site.get("/api/jobs"))
	b.note("baseline, after one client that reads: %s", site.peak())
	for range clients {
		client, err := net.DialTCP("tcp", nil, b.tcpAddress(site))
		b.check(err)
		b.Cleanup(func() { b.check(client.Close()) })
		b.check(client.SetReadBuffer(4096))
		const request = "GET /api/jobs HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n"
		_, err = fmt.Fprintf(client, request, site.token)
		b.check(err)
	}
	var slowest time.Duration
	answers := 0
	for began := time.Now(); time.Since(began) < watched; answers++ {
		asked := time.Now()
		b.check(site.get([]string{"/", "/jobs?period=7d", "/api/report/users"}[answers%3]))
		slowest = max(slowest, time.Since(asked))
	}
	b.note("meanwhile another reader got %d answers, the slowest in %v", answers, slowest.Round(time.Millisecond))
	b.check(site.get("/api/jobs"))
	status, err := site.process.NewStatus()
	b.check(err)
	b.atMost(fmt.Sprintf("peak memory with %d clients that never read", clients), float64(status.VmHWM)/1e6, 500, " MB")
}

func (b *bench) tcpAddress(site *server) *net.TCPAddr {
	address, err := net.ResolveTCPAddr("tcp", strings.TrimPrefix(site.base, "http://"))
	b.check(err)
	return address
}
