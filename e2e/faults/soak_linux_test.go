//go:build soak

package faults_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

var soakSeed = flag.Uint64("seed", 1, "the seed of the soak's choices")

const (
	soakSessions  = 20
	soakRounds    = 5 // after one that warms up
	callsPerRound = 1000
	callsPerKill  = 25
)

// soakPage shows whose cookie and storage it has, and saves a note under that cookie.
const soakPage = `<h1></h1><input aria-label=Note><button>Save</button><p id=out></p><script>
const query = new URLSearchParams(location.search), owner = query.get('owner');
document.cookie ||= 'owner=' + owner;
localStorage.owner ||= owner;
document.querySelector('h1').textContent = ['Visit', query.get('visit'), 'of', document.cookie.slice(6), localStorage.owner].join(' ');
document.querySelector('button').onclick = () => fetch('/save', {method: 'POST',
	body: new URLSearchParams({note: document.querySelector('input').value})})
  .then(r => r.text()).then(text => out.textContent = text);
</script>`

type soak struct {
	t     *testing.T
	c     *Client
	site  *Site
	owner *regexp.Regexp

	mu     sync.Mutex
	random *rand.Rand
	calls  int
	tally  map[string]int
	saved  map[string]int // how often the server got each note
}

func TestSoak(t *testing.T) {
	s, temp := NewSite(t), ShortTempDir(t)
	k := &soak{
		t: t, site: s, c: Start(t, "env:TMPDIR="+temp, "--timeout-ms=30000"), owner: regexp.MustCompile(`owner-\d+-\d+-`),
		random: rand.New(rand.NewPCG(*soakSeed, 0)), tally: map[string]int{}, saved: map[string]int{},
	}
	s.At("/soak", soakPage)
	s.Mux.HandleFunc("/save", k.save)

	began := time.Now()
	var warm, now usage
	for round := range 1 + soakRounds {
		var running sync.WaitGroup
		for i := range soakSessions {
			u := &soakUser{soak: k, number: round*soakSessions + i}
			running.Go(u.run)
		}
		running.Wait()
		k.c.Must("tab_close", Obj{"all": true})
		// The spare may have been killed, or have a proxy. Each round ends with a new, plain one.
		spare := workers(k.c)
		k.c.Must("tab_open", nil)
		k.c.Must("tab_close", nil)
		WantEnded(t, spare)
		if now = atRest(k.c); round == 0 {
			warm = now
		}
		t.Logf("after %d calls: %d descriptors, %.1f MiB resident", k.calls, now.descriptors, float64(now.residentKiB)/1024)
	}
	t.Logf("in %s: %v", time.Since(began).Round(time.Second), k.tally)
	if now.descriptors > warm.descriptors || now.residentKiB > warm.residentKiB+warm.residentKiB/4 {
		t.Errorf("the supervisor grew from %+v to %+v", warm, now)
	}
	if k.tally["SESSION_CLOSED"] == 0 || k.tally["PAGE_CRASHED"] == 0 || k.tally["ok"] < k.calls/2 {
		t.Error("the kills were not felt, or most calls failed")
	}
	if k.tally["SESSION_CLOSED"] > k.tally["workers killed"] || k.tally["PAGE_CRASHED"] > k.tally["renderers killed"] {
		t.Error("more was lost than was killed")
	}
	wantCleanExit(k.c, temp)
}

func (k *soak) save(w http.ResponseWriter, r *http.Request) {
	note := r.FormValue("note")
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.saved[note]++; k.saved[note] > 1 || r.Header.Get("Cookie") != "owner="+k.owner.FindString(note) {
		k.t.Errorf("the note %q came %d times, with the cookie %q", note, k.saved[note], r.Header.Get("Cookie"))
	}
	fmt.Fprint(w, "Saved "+note)
}

// count tallies a call, and now and then kills a worker or a renderer.
func (k *soak) count(outcome string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.tally[outcome]++
	if k.calls++; k.calls%callsPerKill != 0 {
		return
	}
	kind, victims := "workers killed", workers
	if k.random.IntN(2) == 0 {
		kind, victims = "renderers killed", renderers
	}
	if all, pick := victims(k.c), k.random.Int(); len(all) > 0 {
		all[pick%len(all)].Signal(syscall.SIGKILL)
		k.tally[kind]++
	}
}

// soakUser works in one session, and knows what each reply must say.
type soakUser struct {
	*soak
	number, lives, steps int
	isOpen               bool
	heading              string // of the page, or "" after a failure
}

func (u *soakUser) name() string { return fmt.Sprintf("owner-%d-%d-", u.number, u.lives) }

func (u *soakUser) run() {
	random := rand.New(rand.NewPCG(*soakSeed, uint64(1+u.number)))
	for u.steps = range callsPerRound / soakSessions {
		switch choice := random.IntN(100); {
		case !u.isOpen:
			u.lives++
			u.visit("tab_open", Obj{"allowed_origins": []string{[]string{"*", u.site.URL}[u.number%2]}})
		case u.heading == "" || choice < 20:
			u.visit("tab_navigate", Obj{})
		case choice < 55:
			u.saveNote()
		case choice < 80:
			u.call("tab_snapshot", Obj{"mode": "full"}, u.heading)
		case choice < 98:
			u.call("tab_verify", Obj{"checks": []Obj{{"kind": "text", "contains": u.heading}}}, "")
		default:
			u.call("tab_close", Obj{}, "closed")
			u.isOpen = false
		}
	}
}

func (u *soakUser) visit(tool string, args Obj) {
	u.heading = fmt.Sprintf("Visit %d of %s %s", u.steps, u.name(), u.name())
	ok := u.call(tool, With(args, "url", fmt.Sprintf("%s/soak?owner=%s&visit=%d", u.site.URL, u.name(), u.steps)), u.heading)
	u.isOpen = u.isOpen || ok
}

func (u *soakUser) saveNote() {
	note := fmt.Sprint(u.name(), u.steps, ".")
	u.call("tab_act", Obj{"timeout_ms": 60000, "actions": []Obj{
		Fill("Note", note), With(Click("Save"), "expect", Obj{"kind": "text", "contains": "Saved " + note}),
	}}, "Saved "+note)
}

// call requires the right answer, or an error that a kill explains.
func (u *soakUser) call(tool string, args Obj, want string) bool {
	r, err := u.c.Try(u.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: With(args, "session_id", fmt.Sprint("u", u.number))})
	for _, owner := range u.owner.FindAllString(r.Text, -1) {
		if owner != u.name() {
			u.t.Errorf("%s got another session's data:\n%s", u.name(), r.Text)
		}
	}
	code := regexp.MustCompile(`SESSION_CLOSED|PAGE_CRASHED`).FindString(r.Text)
	if regexp.MustCompile(`^BROWSER_UNAVAILABLE: .*could not start.*(signal: killed|has crashed)`).MatchString(r.Text) {
		code = "BROWSER_UNAVAILABLE"
	}
	wrong := err != nil || code == "" && (r.Failed || !strings.Contains(r.Text, want))
	if wrong {
		u.t.Errorf("%s of %s: %v; want %q, got:\n%s", tool, u.name(), err, want, r.Text)
		code = "wrong"
	}
	if code != "" {
		u.heading = ""
	}
	if code == "SESSION_CLOSED" || code != "" && tool == "tab_open" {
		// This frees the name.
		_, _ = u.c.Try(u.t.Context(), &mcp.CallToolParams{Name: "tab_close", Arguments: Obj{"session_id": fmt.Sprint("u", u.number)}})
		u.isOpen = false
	}
	u.count(cmp.Or(code, "ok"))
	return code == ""
}
