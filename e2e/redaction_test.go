package e2e

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

// startWithPassword gives the server the credential "pw", for loopback.
func startWithPassword(t *testing.T, password string, flags ...string) *client {
	t.Helper()
	return start(t, append(flags, "env:APP_PW="+password, "--credential", "pw=env:APP_PW")...)
}

func TestShortPasswordIsHiddenAsAWholeToken(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.mux.HandleFunc("/refuse", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		http.Error(w, fmt.Sprintf(`{"error":"%s is too short"}`, body), http.StatusUnprocessableEntity)
	})
	page := s.page(`<input type=password aria-label=Password id=field><button onclick="echo(field.value)">Echo</button>
		<p>Part Xq7-k9zz</p><p id=out></p><script>function echo(word) {
		  out.textContent = document.title = 'You gave ' + word;
		  history.pushState(null, '', '/p/' + word + '?next=' + encodeURIComponent('/?w=' + word));
		  console.error('bad word', word);
		  fetch('/refuse?w=' + word, {method: 'POST', body: word});
		}</script>`)
	whole := regexp.MustCompile(`Xq7-k9z\b`)
	for _, output := range []string{"text", "json"} {
		c := startWithPassword(t, "Xq7-k9z", "--output", output)
		c.open(page)
		c.act(fillSecret("Password", "pw"), click("Echo")).ok().has("«pw» is too short", "You gave «pw»")
		c.must("tab_snapshot", obj{"mode": "full"}).has("Part Xq7-k9zz")
		c.must("tab_network", obj{"request_id": c.must("tab_network", obj{"filter": "refuse"}).match(`\br\d+\b`)}).has("«pw»")
		c.must("tab_console", nil).has("bad word «pw»")
		c.must("tab_find", obj{"text": "You gave"}).has("«pw»")
		c.must("tab_extract", obj{"kind": "markdown"}).has("«pw»")
		c.act(obj{"type": "read"}).has("You gave «pw»")
		c.call("tab_verify", obj{"timeout_ms": 0, "checks": []obj{
			{"kind": "url", "value": s.URL}, {"kind": "title", "value": "?"}, {"kind": "text", "contains": "absent"},
		}}).fails("CHECK_FAILED")
		c.must("tab_tabs", nil)
		c.must("tab_list", nil)
		for place, content := range c.everything() {
			if at := whole.FindStringIndex(content); at != nil {
				t.Errorf("the password is in %s: %q", place, content[max(0, at[0]-200):at[1]])
			}
		}
	}
}

func TestShortPasswordIsMaskedInPictures(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	picture := func(c *client, word string) string {
		c.open(s.page(`<table style="font: 16px monospace"><td>Word</td><td>` + word + `</td><td>Next</td></table>`))
		return string(c.must("tab_capture", nil).images[0])
	}
	c := start(t, "env:A=abc1234", "env:B=xyz5678", "--credential", "a=env:A", "--credential", "b=env:B")
	if picture(c, "abc1234") != picture(c, "xyz5678") {
		t.Error("the picture depends on the password")
	}
	if picture(c, "abc1235") == picture(c, "xyz5679") {
		t.Error("other words are masked too")
	}
}

func TestWordsAroundAWeakPasswordAreUntouched(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), startWithPassword(t, "postgres")
	c.open(s.page(`<input aria-label=Title value="Upgrade PostgreSQL to 17" oninput="saw(this.value)"><p>Signed in with postgres.</p>
		<button onclick="saw(prompt('Name'))">Ask</button>`)).has(`Title="Upgrade PostgreSQL to 17"`, "Signed in with «pw».")

	c.act(fill("Title", "Done"), fill("Title", "Upgrade «pw» to 18")).fails("INVALID_ARGUMENT").has("«pw»", "No step was run")
	c.act(obj{"type": "type", "target": "Title", "value": "«hidden»"}).fails("INVALID_ARGUMENT")
	c.call("tab_navigate", obj{"url": s.URL + "/?q=%C2%ABpw%C2%BB"}).fails("INVALID_ARGUMENT")
	c.call("tab_dialog", obj{"action": "accept", "prompt_text": "«pw»"}).fails("INVALID_ARGUMENT")
	c.call("tab_evaluate", obj{"expression": "saw('«pw»')"}).fails("INVALID_ARGUMENT")
	s.saw()
	c.act(fill("Title", "Il a dit «bonjour»")).ok()
	s.saw("Il a dit «bonjour»")
}

func TestOurOwnWordsAreUntouchedWhateverThePassword(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	page := s.page(`<title>Form</title><nav><a href=/a>Home</a></nav><input type=password required aria-label=Password><button>Save</button>`)
	transcript := func(c *client) string {
		c.open(page)
		c.act(fill("Password", "x"), click("Save"))
		c.act(obj{"type": "read", "target": "Password"}).fails("SENSITIVE_VALUE")
		c.act(briefly(click("Saved"))).fails("NOT_FOUND")
		c.must("tab_verify", obj{"checks": []obj{{"kind": "visible", "target": "Save"}}})
		c.must("tab_tabs", nil)
		// Whether evidence was saved, and where, differs from run to run.
		return regexp.MustCompile(`(?m)^evidence.*\n|,"evidence":\{.*?\}`).ReplaceAllString(c.transcript.String(), "")
	}
	var flags []string
	for i, word := range strings.Fields("password textbox required button session snapshot main done failed step click nav 2 3 text ok t1") {
		flags = append(flags, fmt.Sprintf("env:W%d=%s", i, word), "--credential", fmt.Sprintf("w%d=env:W%d", i, i))
	}
	for _, output := range []string{"text", "json"} {
		if got, want := transcript(start(t, append(flags, "--output", output)...)), transcript(start(t, "--output", output)); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestPiecesOfAPasswordInAPagesOrACallersTextAreLeftAlone(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), startWithPassword(t, "Admin@Export99")
	c.open(s.page(`<input type=password aria-label=Password><button>Admin…</button><button>Export…</button><textarea aria-label=Note></textarea>`))
	c.act(fillSecret("Password", "pw")).ok()
	c.must("tab_snapshot", obj{"mode": "full"}).has("Admin…", "Export…")
	c.act(fill("Note", "Admin@Ex… and …port99")).has("Admin@Ex… and …port99")
	// A guess that our own cut goes through.
	c.act(fill("Note", strings.Repeat("x", 991)+"Admin@Export00")).has(`xAdmin@Ex…"`)
	c.act(fill("Note", strings.Repeat("x", 991)+"Admin@Export99")).ok()
	c.must("tab_snapshot", obj{"mode": "full"}).has(`x«pw»…"`)
}

func TestNoCutOfOursLeavesAPieceOfASecret(t *testing.T) {
	t.Parallel()
	const password = "Qzj Wvk-Jxq&Kzw Vqj"
	s := newSite(t)
	s.mux.HandleFunc("/refuse", func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.FormValue("say"), http.StatusConflict) })
	// Each text is the password over and over, so a cut at any length goes through it, or beside it.
	page := s.page(`<body><script>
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
		add('table').insertRow().insertCell().textContent = long;
		add('button', {textContent: 'Go', onclick() {
		  console.error(long); console.log({long}, [new Error(long)], new Map([[long, long]]));
		  fetch('/refuse?say=' + encodeURIComponent(long), {headers: {'X-Note': long}});
		  alert(long); text.remove();
		}});</script>`)
	piece := regexp.MustCompile(`(?i).{0,60}(qz|zj|wv|vk|jx|xq|kz|zw|vq|qj).{0,60}`)
	for _, output := range []string{"text", "json"} {
		for i, c := range []*client{startWithPassword(t, password, "--output", output), start(t, "--output", output)} {
			c.open(fmt.Sprintf("%s?%d", page, 3+len(output)))
			for _, limit := range []int{7, 50, 2500} {
				cursor := c.must("tab_snapshot", obj{"mode": "full", "urls": true, "text_limit": limit}).match(`cursor\W+(c\d+)`)
				c.must("tab_snapshot", obj{"cursor": cursor, "text_limit": limit})
			}
			c.must("tab_snapshot", obj{"selector": "#text", "text_limit": 1500})
			c.must("tab_find", obj{"text": "needle"})
			for _, kind := range []string{"text", "markdown", "links", "table"} {
				c.must("tab_extract", obj{"kind": kind})
			}
			c.act(obj{"type": "read"}, obj{"type": "read", "selector": "#note"}).ok()
			c.call("tab_verify", obj{"timeout_ms": 0, "checks": []obj{
				{"kind": "title", "value": "?"}, {"kind": "text", "contains": "needle", "not": true},
				{"kind": "value", "selector": "#note", "value": "?"}, {"kind": "checked", "selector": "#long"},
			}}).fails("CHECK_FAILED")
			c.act(briefly(obj{"type": "select", "target": "List", "values": []string{"none"}})).fails("NOT_FOUND")
			c.act(briefly(obj{"type": "click", "selector": "button"})).fails("SELECTOR_COUNT")
			for _, expression := range []string{"long + long", "[long + long]", "[...document.body.children].slice(1)", "throw long"} {
				c.call("tab_evaluate", obj{"expression": expression})
			}
			c.act(click("Go")).ok()
			c.must("tab_console", nil)
			c.must("tab_network", obj{"request_id": c.must("tab_network", obj{"filter": "refuse"}).match(`\br\d+\b`)})

			// Paths and cursors are random letters.
			said := regexp.MustCompile(regexp.QuoteMeta(c.state)+`[^\s"]*|cursor\W+\w+`).ReplaceAllString(c.transcript.String(), "")
			if found, isControl := piece.FindAllString(said, 20), i == 1; isControl != (len(found) > 0) {
				t.Errorf("%s, control %v: found\n%s", output, isControl, strings.Join(found, "\n"))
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
	_, c, _ := show(t, `<script>document.cookie = 'theme=dark'; document.cookie = 'ab=variantB'; document.cookie = 'sid=k3n5x7';
		const facts = {commit: '`+commit+`', nextPageToken: 'page2', session: 'Morning keynote', accessToken: 'abc123'};
		console.log(facts)</script>`)
	c.must("tab_console", nil).has(commit, `nextPageToken: "page2"`, `session: "Morning keynote"`, `accessToken: "«hidden»"`)
	c.must("tab_evaluate", obj{"expression": "facts"}).has(commit, `"page2"`, `"Morning keynote"`, `"accessToken":"«hidden»"`)
	c.must("tab_evaluate", obj{"expression": "document.cookie"}).has("theme=dark; ab=variantB; sid=«hidden»")
}
