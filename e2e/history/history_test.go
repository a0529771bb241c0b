package history_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
)

// history runs `tabrein history` on a state folder.
func history(t *testing.T, state string, args ...string) Reply {
	t.Helper()
	out, _ := RunCommand(t, append([]string{"history", "--state-dir", state}, args...)...)
	_ = json.Unmarshal([]byte(out.Text), &out.Data)
	return out
}

// stepsOf returns a line for each step of the latest session of that name.
func stepsOf(t *testing.T, state, name string) Reply {
	t.Helper()
	var lines strings.Builder
	for _, step := range history(t, state, name, "--json").OK().At("sessions", 0, "steps").([]any) {
		for _, key := range []string{"outcome", "action", "target", "detail"} {
			if text, ok := step.(Obj)[key]; ok {
				fmt.Fprint(&lines, text, " ")
			}
		}
		lines.WriteString("| ")
	}
	return Reply{T: t, Text: lines.String()}
}

// storedHistory is the text of the only session's file, which must be private.
func storedHistory(t *testing.T, state string) Reply {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(state, "sessions", "*", "history.jsonl"))
	if len(paths) != 1 {
		t.Fatalf("histories: %q", paths)
	}
	return PrivateFile(t, paths[0])
}

const echoingForm = `<form action=/find><input name=q aria-label=Title><input aria-label=Word type=password>
	<input aria-label=Pin type=password>
	<input aria-label=Phone onchange="value = [...value].reverse().join('')">
	<button type=button onclick="add()">Add</button><button type=button disabled>Send</button>
	<button>Find</button></form><ul id=list></ul>
	<script>function add() {
		const [title, word, pin] = [...document.querySelectorAll('input')].map(f => f.value);
		for (const text of [title, 'Other']) list.insertAdjacentHTML('beforeend', '<li>' + text + ' <button>Delete</button>');
		console.error('cannot keep', title.toUpperCase(), word, pin);
		fetch('/missing/' + title.toLowerCase().replaceAll(' ', '-') + '?pin=' + btoa(pin));
	}</script>`

func TestAHistoryHasWhatWasDoneAndNothingThatWasTyped(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	s.At("/find", "<p>Found")
	c := StartWithSecret(t, s.URL)
	c.Must("tab_open", Obj{"url": s.At("/form", echoingForm) + "?invite=wombat", "goal": "Add a note; the pin is marmot73"})
	added := c.Act(Fill("Title", "Quokka Xylophone"), FillSecret("Word", "word"), Fill("Pin", "marmot73"), Click("Add")).OK()
	added.Has("Quokka Xylophone", "QUOKKA XYLOPHONE", "quokka-xylophone") // The caller does get the echoes.
	c.Act(ClickRef(added.Ref("Delete"))).OK()
	c.Act(Briefly(Click("Send")), Click("Find")).Fails("DISABLED")
	c.Act(Fill("Phone", "ocelot"), Press("Tab"))
	c.Call("tab_verify", Obj{"checks": []Obj{{"kind": "value", "target": "Phone", "value": "ocelot"}}, "timeout_ms": 0}).
		FailsSaying("toleco")
	c.Call("tab_script", Obj{"code": `await tab.press("Title", "z"); throw new Error("akkouq")`}).FailsSaying("akkouq")
	c.Act(Click("Find")).OK().Has("q=")
	if state := history(t, c.State, "--json").At("sessions", 0, "state"); state != "open" {
		t.Errorf("a running session is %v", state)
	}
	c.Must("tab_close", nil)

	stepsOf(t, c.State, "main").Has("done open "+s.URL+"/form?… | done fill Title | done fill Word with the credential word | "+
		"done fill Pin | done click Add | done click Delete in «typed» | failed click Send | skipped click Find | ",
		"failed verify Phone value | failed script | done press Title a character | done click Find | done close |")
	history(t, c.State, "main").OK().Has("by mcp", "closed", "goal: Add a note; the pin is «hidden»", `DISABLED: button "Send"`,
		"console error: cannot keep «typed» «word» «typed»", "request failed: "+s.URL+"/missing/«typed»?… GET 404", "at "+s.URL+"/find?…")
	stored := storedHistory(t, c.State).Lacks(Traces()...)
	stored.Text = strings.ToLower(stored.Text)
	stored.Lacks("quokka", "xylophone", "marmot", "bwfybw90", "wombat", "ocelot", "toleco", "akkouq")

	history(t, c.State).OK().Has("mcp", "main", "closed", "(3 failed)", "Add a note")
	history(t, c.State, "nobody").FailsSaying("`tabrein history` lists them")
	pruned, _ := RunCommand(t, "prune", "history", "--state-dir", c.State)
	pruned.OK().Has("Removed 1 file")
	history(t, c.State).OK().Has("No session or chat is kept")
}

func TestAKilledServerLeavesItsHistoryAndThePageKeepsTextAsText(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	s.Mux.HandleFunc("/pay", func(_ http.ResponseWriter, r *http.Request) {
		s.Note("paying")
		<-r.Context().Done()
	})
	markup := `</details><img src="` + s.URL + `/loaded"><script>document.title='run'</script>`
	s.Mux.HandleFunc("/loaded", func(http.ResponseWriter, *http.Request) { s.Note("loaded") })
	quoted, _ := json.Marshal(markup + "\x1b[2J")
	c := Start(t)
	c.Must("tab_open", Obj{"goal": markup, "url": s.Page(`<script>const say = () => console.error(` + string(quoted) + `)</script>
		<button onclick="say()">Talk</button><form method=post action=/pay><button>Pay</button></form>`)})
	c.Act(Click("Talk")).OK()
	called := make(chan struct{})
	go func() {
		defer close(called)
		_, _ = c.Try(t.Context(), &mcp.CallToolParams{Name: "tab_act", Arguments: Obj{"actions": []Obj{Click("Pay"), Click("Talk")}}})
	}()
	Eventually(t, "the payment is under way", func() bool { return len(s.Take()) > 0 })
	c.Server().Signal(syscall.SIGKILL)
	<-called
	Eventually(t, "the server has gone", func() bool { return history(t, c.State, "--json").At("sessions", 0, "state") == "killed" })
	stepsOf(t, c.State, "main").Has("done click Talk | unknown click Pay | unknown click Talk |")
	history(t, c.State, "main").Has(markup).Lacks("\x1b")

	page := filepath.Join(t.TempDir(), "history.html")
	history(t, c.State, "--html", page).OK().Has("1 session")
	s.Answers("/history", http.StatusOK, PrivateFile(t, page).Text, "Content-Type", "text/html")
	reader := Start(t)
	reader.Open(s.URL + "/history").Has("History · Tabrein")
	reader.Must("tab_verify", Obj{"checks": []Obj{
		{"kind": "text", "contains": "console error: " + markup}, {"kind": "count", "selector": "img, script, a, link", "value": "0"},
		{"kind": "console", "not": true},
	}})
	s.Saw()
}

func TestEveryWayInLeavesAHistoryWithItsGoal(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	url := s.Page(`<input aria-label=City><p>Ready`)
	model := standin.Start(t, "anthropic", func(r standin.Request) standin.Reply {
		return []standin.Reply{
			standin.Use("tab_act", Obj{"actions": []Obj{Fill("City", "Timbuktu")}}),
			standin.Use("tab_verify", Obj{"checks": []Obj{{"kind": "text", "contains": "Ready"}}}),
			standin.Use("finish", Obj{"success": true, "answer": "It is filled."}),
		}[min(r.Turns(), 2)]
	})
	c := StartJSON(t, append(model.Flags(), "env:"+model.Env()[0])...)
	run := func(args ...string) {
		t.Helper()
		cmd := BoundedCommand(t, Binary, append(args, "--state-dir", c.State)...)
		cmd.Dir, cmd.Env = c.Dir, append(os.Environ(), model.Env()...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
	}
	wantLatest := func(via, goal, steps string) {
		t.Helper()
		latest := history(t, c.State, "--json", "--limit", "1")
		if latest.At("sessions", 0, "via") != via || latest.At("sessions", 0, "goal") != goal {
			t.Errorf("want %s for %q:\n%s", via, goal, latest.Text)
		}
		stepsOf(t, c.State, latest.At("sessions", 0, "id").(string)).Has("done open " + url + " | " + steps)
	}

	run("test", "--html", "report.html", c.PutFile("city.json",
		`{"version": 1, "name": "fill a city", "url": "`+url+`", "steps": [{"type": "fill", "target": "City", "value": "Timbuktu"}]}`))
	wantLatest("test", "fill a city", "done fill City | done close |")

	run(append([]string{"run", "--task", "Fill in the city", "--start-url", url}, model.Flags()...)...)
	wantLatest("run", "Fill in the city", `done fill City | done verify text "Ready" |`)

	t.Cleanup(func() { _ = BoundedCommand(t, "sh", "-c", `cd "$1" && "$0" stop`, Binary, c.Dir).Run() })
	run("open", url, "--goal", "Look around")
	run("fill", "City", "Timbuktu")
	wantLatest("shell", "Look around", "done fill City |")

	c.Must("task_start", Obj{"task": "Fill it once more", "url": url})
	Eventually(t, "the task is done", func() bool { return c.Must("task_status", nil).At("state") == "done" })
	wantLatest("mcp", "Fill it once more", "done fill City |")
	chat := history(t, c.State).OK().Has("Fill it once more").Match(`(chat-\S+)`)
	history(t, c.State, chat).OK().Has("1. Fill it once more", "tool: tab_act", "That task is done. It is filled.")

	page := filepath.Join(c.Dir, "history.html")
	history(t, c.State, "--html", page).OK().Has("4 sessions and 1 chat")
	PrivateFile(t, page).Has("fill a city", "It is filled.").Lacks("Timbuktu")
}
