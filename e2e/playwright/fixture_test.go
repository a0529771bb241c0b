//go:build components

package playwright_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/fixtures"
)

// helpDesk serves the fixture site at one address, with new data for each page that is opened with ?fresh.
type helpDesk struct {
	url     string
	mu      sync.Mutex
	sites   []*fixtures.Site
	exports int
}

// startHelpDesk starts one. If it is broken, its pages show, and nothing that they ask for works.
func startHelpDesk(t *testing.T, isBroken bool) *helpDesk {
	d := &helpDesk{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isExport := strings.HasSuffix(r.URL.Path, ".csv")
		if isBroken && (r.Method == http.MethodPost || isExport) {
			http.Error(w, "broken", http.StatusInternalServerError)
			return
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		if r.URL.RawQuery == "fresh" {
			site, err := fixtures.Start(0)
			if err != nil {
				t.Error(err)
				return
			}
			t.Cleanup(func() { _ = site.Close() })
			d.sites = append(d.sites, site)
		}
		if isExport {
			d.exports++
		}
		to, _ := url.Parse(d.sites[len(d.sites)-1].URL)
		httputil.NewSingleHostReverseProxy(to).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	d.url = server.URL
	return d
}

func (d *helpDesk) count(did func(*fixtures.Site) bool) int {
	return len(slices.DeleteFunc(slices.Clone(d.sites), func(s *fixtures.Site) bool { return !did(s) }))
}

func TestComponentExportedTasksPassUnderPlaywrightAndFailOnABrokenApp(t *testing.T) {
	t.Parallel()
	const runs = 5
	c, p, recorded := Start(t), newProject(t), startHelpDesk(t, false)
	byRef := func(page Reply, kind, name string) Obj { return Obj{"type": kind, "ref": page.Ref(name)} }
	verify := func(checks ...Obj) { c.Must("tab_verify", Obj{"checks": checks}) }
	ticket := func(page Reply, priority string) {
		c.Act(With(byRef(page, "fill", "Subject"), "value", "Printer"), With(byRef(page, "select", "Priority"), "values", []string{priority}),
			With(byRef(page, "fill", "Details"), "value", "On\nfire"), byRef(page, "check", "Notify me"), byRef(page, "click", "Create ticket")).OK()
	}
	tasks := []struct {
		name, path string
		do         func(page Reply)
	}{
		{"sign-in", "/login", func(page Reply) {
			c.Act(With(byRef(page, "fill", "Username"), "value", fixtures.User), With(byRef(page, "fill", "Password"), "value", fixtures.Password),
				ClickRef(page.Match(`\[(\d+) button: Sign in`))).OK()
			verify(Obj{"kind": "url", "value": recorded.url + "/account"})
		}},
		{"ticket", "/tickets/new", func(page Reply) {
			ticket(page, "High")
			verify(Obj{"kind": "text", "contains": "T-1 Printer High"})
		}},
		{"refusal", "/tickets/new", func(page Reply) {
			ticket(page, "Urgent")
			verify(Obj{"kind": "request", "contains": "POST /api/tickets", "value": "422"}, Obj{"kind": "console", "not": true})
		}},
		{"refund", "/orders", func(page Reply) {
			c.Act(ClickRef(page.Match(`ORD-1003.*?\[(\d+) button: Refund`))).Fails("DIALOG_OPEN")
			c.Must("tab_dialog", Obj{"action": "accept"})
			verify(Obj{"kind": "text", "contains": "refunded"})
		}},
		{"csv", "/orders", func(page Reply) { c.Act(byRef(page, "click", "Export CSV")).OK() }},
	}
	for _, task := range tasks {
		task.do(c.Open(recorded.url + task.path + "?fresh"))
		p.add(task.name+".spec.ts", exportTest(c).Lacks(fixtures.Password, "control(", "xpath").Text)
		c.Must("tab_close", Obj{})
	}

	env, working := []string{"TABREIN_SECRET_PASSWORD=" + fixtures.Password}, startHelpDesk(t, false)
	passing := p.run(working.url, env, "--workers=1", "--repeat-each=5")
	failing := p.run(startHelpDesk(t, true).url, env, "--workers=2")
	for _, task := range tasks {
		if got := passing[task.name+".spec.ts"]; got.passed != runs {
			t.Errorf("%s passed %d times: %v", task.name, got.passed, got.failures)
		}
		if got := failing[task.name+".spec.ts"]; len(got.failures) != 1 {
			t.Errorf("%s on the broken app: %+v", task.name, got)
		}
	}
	want := []fixtures.Ticket{{ID: 1, Subject: "Printer", Priority: "High", Details: "On\nfire", Notify: true}}
	for what, times := range map[string]int{
		"sign-ins": working.count(func(s *fixtures.Site) bool { return s.SignIns() == 1 }),
		"tickets":  working.count(func(s *fixtures.Site) bool { return slices.Equal(s.Tickets(), want) }),
		"refunds":  working.count(func(s *fixtures.Site) bool { return s.Refunded("ORD-1003") }),
		"exports":  working.exports,
	} {
		if times != runs {
			t.Errorf("the server saw %d %s", times, what)
		}
	}
}
