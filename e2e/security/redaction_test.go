package security_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// startWithPassword gives the server the credential "pw", for loopback.
func startWithPassword(t *testing.T, password string, flags ...string) *Client {
	t.Helper()
	return Start(t, append(flags, "env:APP_PW="+password, "--credential", "pw=env:APP_PW")...)
}

func TestShortPasswordIsHiddenAsAWholeToken(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	s.Mux.HandleFunc("/refuse", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		http.Error(w, fmt.Sprintf(`{"error":"%s is too short"}`, body), http.StatusUnprocessableEntity)
	})
	page := s.Page(`<input type=password aria-label=Password id=field><button onclick="echo(field.value)">Echo</button>
		<p>Part Xq7-k9zz</p><p id=out></p><script>function echo(word) {
		  out.textContent = document.title = 'You gave ' + word;
		  history.pushState(null, '', '/p/' + word + '?next=' + encodeURIComponent('/?w=' + word));
		  console.error('bad word', word);
		  fetch('/refuse?w=' + word, {method: 'POST', body: word});
		}</script>`)
	whole := regexp.MustCompile(`Xq7-k9z\b`)
	for _, output := range []string{"text", "json"} {
		c := startWithPassword(t, "Xq7-k9z", "--output", output)
		c.Open(page)
		c.Act(FillSecret("Password", "pw"), Click("Echo")).OK().Has("«pw» is too short", "You gave «pw»")
		c.Must("tab_snapshot", Obj{"mode": "full"}).Has("Part Xq7-k9zz")
		c.Must("tab_network", Obj{"request_id": c.Must("tab_network", Obj{"filter": "refuse"}).Match(`\br\d+\b`)}).Has("«pw»")
		c.Must("tab_console", nil).Has("bad word «pw»")
		c.Must("tab_find", Obj{"text": "You gave"}).Has("«pw»")
		c.Must("tab_extract", Obj{"kind": "markdown"}).Has("«pw»")
		c.Act(Obj{"type": "read"}).Has("You gave «pw»")
		c.Call("tab_verify", Obj{"timeout_ms": 0, "checks": []Obj{
			{"kind": "url", "value": s.URL}, {"kind": "title", "value": "?"}, {"kind": "text", "contains": "absent"},
		}}).Fails("CHECK_FAILED")
		c.Must("tab_tabs", nil)
		c.Must("tab_list", nil)
		for place, content := range c.Everything() {
			if at := whole.FindStringIndex(content); at != nil {
				t.Errorf("the password is in %s: %q", place, content[max(0, at[0]-200):at[1]])
			}
		}
	}
}

func TestShortPasswordIsMaskedInPictures(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	picture := func(c *Client, word string) string {
		c.Open(s.Page(`<table style="font: 16px monospace"><td>Word</td><td>` + word + `</td><td>Next</td></table>`))
		return string(c.Must("tab_capture", nil).Images[0])
	}
	c := Start(t, "env:A=abc1234", "env:B=xyz5678", "--credential", "a=env:A", "--credential", "b=env:B")
	if picture(c, "abc1234") != picture(c, "xyz5678") {
		t.Error("the picture depends on the password")
	}
	if picture(c, "abc1235") == picture(c, "xyz5679") {
		t.Error("other words are masked too")
	}
}

func TestWordsAroundAWeakPasswordAreUntouched(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), startWithPassword(t, "postgres")
	c.Open(s.Page(`<input aria-label=Title value="Upgrade PostgreSQL to 17" oninput="saw(this.value)"><p>Signed in with postgres.</p>
		<button onclick="saw(prompt('Name'))">Ask</button>`)).Has(`Title="Upgrade PostgreSQL to 17"`, "Signed in with «pw».")

	c.Act(Fill("Title", "Done"), Fill("Title", "Upgrade «pw» to 18")).Fails("INVALID_ARGUMENT").Has("«pw»", "No step was run")
	c.Act(Obj{"type": "type", "target": "Title", "value": "«hidden»"}).Fails("INVALID_ARGUMENT")
	c.Call("tab_navigate", Obj{"url": s.URL + "/?q=%C2%ABpw%C2%BB"}).Fails("INVALID_ARGUMENT")
	c.Call("tab_dialog", Obj{"action": "accept", "prompt_text": "«pw»"}).Fails("INVALID_ARGUMENT")
	c.Call("tab_evaluate", Obj{"expression": "saw('«pw»')"}).Fails("INVALID_ARGUMENT")
	s.Saw()
	c.Act(Fill("Title", "Il a dit «bonjour»")).OK()
	s.Saw("Il a dit «bonjour»")
}

func TestOurOwnWordsAreUntouchedWhateverThePassword(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	page := s.Page(`<title>Form</title><nav><a href=/a>Home</a></nav><input type=password required aria-label=Password><button>Save</button>`)
	transcript := func(c *Client) string {
		c.Open(page)
		c.Act(Fill("Password", "x"), Click("Save"))
		c.Act(Obj{"type": "read", "target": "Password"}).Fails("SENSITIVE_VALUE")
		c.Act(Briefly(Click("Saved"))).Fails("NOT_FOUND")
		c.Must("tab_verify", Obj{"checks": []Obj{{"kind": "visible", "target": "Save"}}})
		c.Must("tab_tabs", nil)
		// Whether evidence was saved, and where, differs from run to run.
		return regexp.MustCompile(`(?m)^evidence.*\n|,"evidence":\{.*?\}`).ReplaceAllString(c.Transcript.String(), "")
	}
	var flags []string
	for i, word := range strings.Fields("password textbox required button session snapshot main done failed step click nav 2 3 text ok t1") {
		flags = append(flags, fmt.Sprintf("env:W%d=%s", i, word), "--credential", fmt.Sprintf("w%d=env:W%d", i, i))
	}
	for _, output := range []string{"text", "json"} {
		if got, want := transcript(Start(t, append(flags, "--output", output)...)), transcript(Start(t, "--output", output)); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestPiecesOfAPasswordInAPagesOrACallersTextAreLeftAlone(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), startWithPassword(t, "Admin@Export99")
	c.Open(s.Page(`<input type=password aria-label=Password><button>Admin…</button>
		<button>Export…</button><textarea aria-label=Note></textarea>`))
	c.Act(FillSecret("Password", "pw")).OK()
	c.Must("tab_snapshot", Obj{"mode": "full"}).Has("Admin…", "Export…")
	c.Act(Fill("Note", "Admin@Ex… and …port99")).Has("Admin@Ex… and …port99")
	// A guess that our own cut goes through.
	c.Act(Fill("Note", strings.Repeat("x", 991)+"Admin@Export00")).Has(`xAdmin@Ex…"`)
	c.Act(Fill("Note", strings.Repeat("x", 991)+"Admin@Export99")).OK()
	c.Must("tab_snapshot", Obj{"mode": "full"}).Has(`x«pw»…"`)
}

func TestNoCutOfOursLeavesAPieceOfASecret(t *testing.T) {
	t.Parallel()
	const password = "Qzj Wvk-Jxq&Kzw Vqj"
	s := NewSite(t)
	s.Mux.HandleFunc("/refuse", func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.FormValue("say"), http.StatusConflict) })
	// Each text is the password over and over, so a cut at any length goes through it, or beside it.
	page := s.Page(`<body><script>
		const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
		const word = '` + password + `', shift = 'x'.repeat(location.search.slice(1)), long = shift + word.repeat(300);
		document.title = long;
		add('button', {textContent: long, id: 'long'});
		add('div', {textContent: long.slice(0, shift.length + 10 * word.length), onclick() {}});
		add('textarea', {value: long, id: 'note'});
		add('input', {placeholder: long, ariaLabel: 'Hint'});
		add('select', {ariaLabel: 'List'}).append(new Option(long));
		add('a', {textContent: 'link', href: '/?' + encodeURIComponent(long)});
		add('img', {alt: long});
		add('p', {textContent: long + ' needle ' + long, id: 'text'});
		add('h6', {className: long, id: long, textContent: 'Styled'}).style.fontFamily = JSON.stringify(long);
		add('table').insertRow().insertCell().textContent = long;
		add('button', {textContent: 'Go', onclick() {
		  console.error(long); console.log({long}, [new Error(long)], new Map([[long, long]]));
		  fetch('/refuse?say=' + encodeURIComponent(long), {headers: {'X-Note': long}});
		  alert(long); text.remove();
		  const toast = add('p', {role: 'alert', textContent: long});
		  setTimeout(() => toast.remove(), 300);
		}});</script>`)
	piece := regexp.MustCompile(`(?i)qz|zj|wv|vk|jx|xq|kz|zw|vq|qj`)
	for _, output := range []string{"text", "json"} {
		for i, c := range []*Client{startWithPassword(t, password, "--output", output), Start(t, "--output", output)} {
			c.Open(fmt.Sprintf("%s?%d", page, 3+len(output)))
			for _, limit := range []int{7, 50, 2500} {
				cursor := c.Must("tab_snapshot", Obj{"mode": "full", "urls": true, "text_limit": limit}).Match(`cursor\W+(c\d+)`)
				c.Must("tab_snapshot", Obj{"cursor": cursor, "text_limit": limit})
			}
			c.Must("tab_snapshot", Obj{"selector": "#text", "text_limit": 1500})
			c.Must("tab_find", Obj{"text": "needle"})
			for _, selector := range []string{"h6", "#long", "#note"} {
				c.Must("tab_inspect", Obj{"selector": selector, "properties": []string{"font-family"}})
			}
			for _, kind := range []string{"text", "markdown", "links", "table"} {
				c.Must("tab_extract", Obj{"kind": kind})
			}
			c.Act(Obj{"type": "read"}, Obj{"type": "read", "selector": "#note"}).OK()
			c.Call("tab_verify", Obj{"timeout_ms": 0, "checks": []Obj{
				{"kind": "title", "value": "?"}, {"kind": "text", "contains": "needle", "not": true},
				{"kind": "value", "selector": "#note", "value": "?"}, {"kind": "checked", "selector": "#long"},
			}}).Fails("CHECK_FAILED")
			c.Act(Briefly(Obj{"type": "select", "target": "List", "values": []string{"none"}})).Fails("NOT_FOUND")
			c.Act(Briefly(Obj{"type": "click", "selector": "button"})).Fails("SELECTOR_COUNT")
			for _, expression := range []string{"long + long", "[long + long]", "[...document.body.children].slice(1)", "throw long"} {
				c.Call("tab_evaluate", Obj{"expression": expression})
			}
			c.Act(Obj{"type": "double_click", "selector": "td"}).OK().Has("(selected ")
			c.Act(Click("Go")).OK()
			c.Must("tab_console", nil)
			c.Must("tab_network", Obj{"request_id": c.Must("tab_network", Obj{"filter": "refuse"}).Match(`\br\d+\b`)})

			// Paths and cursors are random letters.
			said := regexp.MustCompile(regexp.QuoteMeta(c.State)+`[^\s"]*|cursor\W+\w+`).ReplaceAllString(c.Transcript.String(), "")
			switch at, isControl := piece.FindStringIndex(said), i == 1; {
			case isControl && at == nil:
				t.Errorf("%s: the control shows no piece of the password", output)
			case !isControl && at != nil:
				t.Errorf("%s: a piece was left: %s", output, said[max(0, at[0]-60):min(len(said), at[1]+60)])
			}
			if at := strings.Index(said, "⟦"); at >= 0 {
				t.Errorf("a cut was not finished: %s", said[max(0, at-100):at+20])
			}
		}
	}
}

func TestOnlyWhatIsNamedOrShapedLikeACredentialIsHidden(t *testing.T) {
	t.Parallel()
	const commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
	_, c, _ := Show(t, `<script>document.cookie = 'theme=dark'; document.cookie = 'ab=variantB'; document.cookie = 'sid=k3n5x7';
		const facts = {commit: '`+commit+`', nextPageToken: 'page2', session: 'Morning keynote', accessToken: 'abc123'};
		console.log(facts)</script>`)
	c.Must("tab_console", nil).Has(commit, `nextPageToken: "page2"`, `session: "Morning keynote"`, `accessToken: "«hidden»"`)
	c.Must("tab_evaluate", Obj{"expression": "facts"}).Has(commit, `"page2"`, `"Morning keynote"`, `"accessToken":"«hidden»"`)
	c.Must("tab_evaluate", Obj{"expression": "document.cookie"}).Has("theme=dark; ab=variantB; sid=«hidden»")
}

func TestLossNamesItsSessionWhateverThePassword(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), startWithPassword(t, "admin")
	c.Must("tab_open", Obj{"session_id": "admin", "url": s.Page(`<form><input aria-label="Note for admin"></form>`)})
	c.Must("tab_act", Obj{"session_id": "admin", "actions": []Obj{{"type": "fill", "selector": "input", "value": "draft"}}})
	c.Must("tab_close", Obj{"session_id": "admin"}).Has("admin: ", "Note for «pw»")
}
