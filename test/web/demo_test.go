package web_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sfit-hpc/sfit/test/lab"
)

func TestWalkFromTheOverviewToAJobOnTheDemo(t *testing.T) {
	t.Parallel()
	site, b := serve(t, alone(t, "serve", "--demo")), newBrowser(t)
	if !regexp.MustCompile(`ssh -N -L (\d+):127.0.0.1:\d+ \S`).MatchString(site.Printed) || !strings.HasPrefix(site.Base, "http://127.0.0.1:") {
		t.Errorf("no tunnel to loopback in:\n%s", site.Printed)
	}
	if status, _ := get(t, &http.Client{}, site.Base); status != http.StatusUnauthorized {
		t.Errorf("status %d with no token", status)
	}
	b.open(site.Entry)
	if address := value[string](b, "location.href"); address != site.Base+"/" {
		t.Errorf("the token stays in the address: %s", address)
	}
	b.expect("made up", "Synced under a minute ago", "Allocated and used", "Waits", "Quotas", "Most unused")

	b.follow("7 days")
	b.follow("bio")
	b.follow("ana")
	b.expect("Advice", "--cpus-per-task=1")
	b.follow("align")
	b.expect("What to request for align", "#SBATCH")
	b.follow("48120")
	b.expect("Job 48120 align", "COMPLETED", "25%", "2.2 GiB of 32 GiB", "One core did all the work", "#SBATCH")
	if query := value[string](b, "location.search"); query != "?period=7d" {
		t.Errorf("the links lost the period: %q", query)
	}

	// The keyboard alone searches, and reads a chart.
	b.search("48050")
	b.expect("Array 48050 sweep", "1 to 50 of 60", "sfit retry 48050")
	b.do(chromedp.Focus(".chart"), chromedp.KeyEvent(kb.End))
	if tip := b.text(".tip"); !strings.HasSuffix(tip, "to 3.2 GiB\nTasks: 1") {
		t.Errorf("the last bin says %q", tip)
	}
	b.follow("Peak memory")
	if first := b.text("section:has(th[aria-sort]) tbody td"); first != "48050_42" {
		t.Errorf("the largest task is %s", first)
	}
	b.follow("Next")
	b.expect("51 to 60 of 60", "!48050_42\t")

	b.open(site.Base + "/?since=2026-02-01&until=2026-02-08")
	at := value[[]float64](b, `(({x, y}) => [x + 5, y + 5])(document.querySelector(".slot").getBoundingClientRect())`)
	b.do(chromedp.MouseEvent("mouseMoved", at[0], at[1]))
	if tip := b.text(".tip"); !regexp.MustCompile(`^Sun 2026-02-01\nUsed: [\d,]+ core-hours`).MatchString(tip) {
		t.Errorf("the pointer shows %q", tip)
	}
}

// search types into the box that "/" leads to. chromedp, unlike a keyboard, types that key even though the page took it.
func (b browser) search(text string) {
	b.Helper()
	b.do(chromedp.KeyEvent("/"), chromedp.KeyEvent(kb.Backspace), chromedp.KeyEvent(text))
	b.load(chromedp.KeyEvent(kb.Enter))
}

func TestEveryPageFitsWideAndNarrow(t *testing.T) {
	t.Parallel()
	site, b := serve(t, alone(t, "serve", "--demo")), newBrowser(t)
	b.open(site.Entry)
	for name, path := range map[string]string{
		"overview": "/", "year": "/?period=12m", "accounts": "/accounts", "account": "/accounts/life", "users": "/users", "user": "/users/ana",
		"workload": "/workload?user=ana&workload=align", "jobs": "/jobs", "job": "/jobs/48120", "running": "/jobs/48131", "array": "/jobs/48050",
		"waste": "/waste", "waits": "/waits", "quotas": "/quotas", "search": "/search?q=an", "empty": "/users/nobody",
		"sizes": "/sizes", "utilization": "/utilization", "waiting": "/jobs/48150", "cost": "/cost", "nodes": "/nodes",
		"free": "/free", "recorded": "/jobs/48035",
	} {
		b.open(site.Base + path)
		b.inspect(name)
	}
}

func TestSavedPagesStandAlone(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	for name, saved := range map[string]struct{ args, shows string }{
		"job":         {"48120", "One core did all the work"},
		"jobs":        {"job 48020 48050", "48050_42"},
		"scaling":     {"scaling solver", "Amdahl"},
		"quota":       {"quota", "Left at this pace"},
		"wait":        {"wait", "Median"},
		"wait-jobs":   {"wait --jobs -S 2d", "48120"},
		"users":       {"report users --by week", "chloe"},
		"accounts":    {"report accounts", "matter"},
		"sizes":       {"report sizes", "physics"},
		"utilization": {"report utilization", "Idle"},
		"waste":       {"report waste", "blast"},
		"month":       {"report", "February 2026"},
		"month-bio":   {"report -A bio", "!chloe"},
	} {
		path := filepath.Join(t.TempDir(), name+".html")
		if result := lab.Capture(t, alone(t, append(strings.Fields(saved.args), "--demo", "--html", path)...)); result.Code != 0 || result.Stdout != "" {
			t.Fatalf("sfit %s: %+v", saved.args, result)
		}
		b.open("file://" + path)
		b.expect(saved.shows, "made up", "Made by sfit")
		if links := value[int](b, `document.querySelectorAll("a, form").length`); links > 0 {
			t.Errorf("%s has %d links, which lead nowhere", name, links)
		}
		b.inspect("saved-" + name)
	}
}

// These job names would run, or change the page, if they were not kept as text. Slurm's accounting alters a double quote.
const markup = `"` + labMarkup
const labMarkup = `'></title><script>alert()</script><img/src/onerror>&amp;`

func (b browser) expectMarkupAsText() {
	b.Helper()
	b.expect(labMarkup)
	if count := value[int](b, `document.querySelectorAll("img, script").length`); count != 1 {
		b.Errorf("%d scripts and images, where the page has one of its own", count)
	}
}

func TestANameWithHTMLStaysText(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	saved, page := filepath.Join(dir, "saved.txt"), filepath.Join(dir, "job.html")
	check(t, os.WriteFile(saved, []byte("JobID|User|Account|State|Submit|Start|End|Elapsed|AllocCPUS|TotalCPU|JobName\n"+
		"7|<b>eve|a/b?c|COMPLETED|2026-03-01T10:00:00|2026-03-01T10:00:00|2026-03-01T11:00:00|01:00:00|8|01:00:00|"+markup+"\n"), 0o600))
	site, b := serve(t, alone(t, "serve", "--from", saved)), newBrowser(t)
	b.open(site.Entry)
	for _, link := range []string{"Waste", "Overview", "a/b?c", "<b>eve", markup, "7", "Jobs"} {
		b.follow(link)
		b.expectMarkupAsText()
	}
	b.search(markup)
	b.expectMarkupAsText()
	b.inspect("markup")

	lab.Capture(t, alone(t, "7", "--from", saved, "--html", page))
	b.open("file://" + page)
	b.expectMarkupAsText()
}

func TestALongNamePushesNoColumnOutOfView(t *testing.T) {
	t.Parallel()
	const times = "|2026-03-01T10:00:00|2026-03-01T10:00:00|2026-03-01T11:00:00|01:00:00|8000000|01:00:00|"
	saved := filepath.Join(t.TempDir(), "saved.txt")
	check(t, os.WriteFile(saved, []byte("JobID|User|Account|State|ExitCode|Submit|Start|End|Elapsed|AllocCPUS|TotalCPU|JobName\n"+
		"7_1|eve|bio|FAILED|42:0"+times+"a\n7_2|eve|bio|COMPLETED|0:0"+times+"a\n"+
		"8|eve|bio|COMPLETED|0:0"+times+strings.Repeat("long", 60)+"\n"), 0o600))
	site, b := serve(t, alone(t, "serve", "--from", saved)), newBrowser(t)
	b.open(site.Entry)
	b.follow("Jobs")
	b.inspect("long-name")

	b.open(site.Base + "/jobs/7")
	b.do(chromedp.EmulateViewport(375, 800))
	b.follow("Failed")
	b.expect("7_1\tFAILED\t42", "!7_2\t")

	b.open(site.Base + "/users")
	b.do(chromedp.EmulateViewport(680, 800))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	check(t, err)
	const lines = `(() => { const range = document.createRange(), text = document.querySelector(".figure").firstChild;
		range.setStart(text, 0); range.setEnd(text, text.data.match(/^[\d,.]+/)[0].length);
		return range.getClientRects().length })()`
	if count := value[int](b, lines); count != 1 {
		t.Errorf("a printed total takes %d lines", count)
	}
}

func TestCopiedResets(t *testing.T) {
	t.Parallel()
	site, b := serve(t, alone(t, "serve", "--demo")), newBrowser(t)
	b.open(site.Entry)
	b.open(site.Base + "/jobs/48120")
	// A headless browser may refuse the real clipboard. Each label that the button gets is noted.
	b.do(chromedp.Evaluate[chromedp.Void](`navigator.clipboard.writeText = async () => {}; var labels = "";
		var copy = document.querySelector(".paste button");
		new MutationObserver(() => { labels += copy.textContent + " " }).observe(copy, {childList: true}); copy.click()`))
	lab.Eventually(t, "the button says Copy again", func() bool { return value[string](b, "labels") == "Copied Copy " })
}
