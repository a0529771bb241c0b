package security_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// echoingPage shows its password in every way that a careless page might.
const echoingPage = `<form action=/landed><input type=password name=word aria-label=Password><button>Submit</button></form>
<button onclick="echo(document.forms[0].word)">Echo</button>
<button onclick="fetch('/refuse?' + new URLSearchParams(new FormData(document.forms[0])))">Ask</button><div id=out></div><script>
function echo(field) {
  const word = field.value, basic = btoa('user:' + word), form = new URLSearchParams({word});
  field.type = 'text';
  document.title = word;
  Object.assign(localStorage, {word, [word]: 'named', json: JSON.stringify({word}), long: 'x '.repeat(76) + word});
  sessionStorage.basic = basic;
  document.cookie = 'word=' + encodeURIComponent(word);
  navigator.clipboard.writeText(word);
  history.replaceState(null, '', '?q=' + encodeURIComponent(word) + '#' + word);
  const box = document.createElement('p');
  box.textContent = word;
  for (const lead of [0, 34]) {
    const style = 'width:20px;overflow:hidden;white-space:nowrap', textContent = 'x'.repeat(lead) + word;
    out.appendChild(Object.assign(document.createElement('p'), {id: 'y'.repeat(20) + textContent, style, textContent}));
  }
  for (const text of [word, box.innerHTML, JSON.stringify({word}), form, basic, btoa(word), btoa('u:' + word)]) {
    out.appendChild(document.createElement('p')).textContent = text;
    console.error(String(text));
  }
  out.appendChild(Object.assign(document.createElement('a'), {href: '/x?q=' + word, textContent: 'x'.repeat(72) + word}));
  out.appendChild(Object.assign(document.createElement('a'), {href: 'data:,file', download: word + '.txt'})).click();
  out.appendChild(Object.assign(document.createElement('p'), {title: btoa(word), style: 'width: 2000px', textContent: 'Wide'}));
  addEventListener('resize', () => out.append('Resized ' + word));
  fetch('/refuse?' + form, {method: 'POST', body: form});
  fetch('/refuse', {method: 'POST', body: JSON.stringify({word})});
  fetch('/refuse', {headers: {Authorization: 'Basic ' + basic, 'X-Note': word}});
  fetch('/graphql', {method: 'POST', body: word}).then(r => r.text());
  fetch('/events?' + form).then(r => r.text());
  const socket = new WebSocket('/socket');
  socket.onopen = () => [word, new TextEncoder().encode(word), 'x'.repeat(16384 - 8) + word].forEach(data => socket.send(data));
  console.error({a: {[word]: [word, 'x'.repeat(300 - 8) + word, new Error(word)]}, long: 'x'.repeat(44) + word + 'x'.repeat(99)});
  ({[word]() { console.error('named'); }})[word]();
  ({['x'.repeat(100 - 8) + word]() { console.error('named at length'); }})['x'.repeat(100 - 8) + word]();
  document.head.append(Object.assign(document.createElement('script'), {src: '/mapped.js?' + form}));
  Object.assign(out, {className: word, __svelte_meta: {loc: {file: word, line: 1}}}).style.fontFamily = JSON.stringify(word);
  alert(word);
  throw new Error(word);
}</script>`

// lookEverywhere makes the page echo its password, and then calls every tool that could show it.
func lookEverywhere(c *Client, s *Site, filling Obj) {
	c.Open(s.URL + "/echoing")
	c.Must("tab_route", Obj{"url": "/refuse?*", "delay_ms": 1})
	c.Act(filling, Click("Echo")).OK()
	// Among all those events a reply may have no room for this one.
	c.Act(Click("Ask")).OK().Has("mocked")
	c.Must("tab_route", Obj{"url": "/" + SecretWord, "status": 500})
	c.Must("tab_emulate", Obj{"viewport": Obj{"width": 200, "height": 600}}).Has("overflow", "Resized")
	c.Must("tab_snapshot", Obj{"mode": "full", "urls": true})
	for _, limit := range []int{5, 9, 14, 30} {
		c.Must("tab_snapshot", Obj{"mode": "full", "text_limit": limit})
	}
	c.Must("tab_find", Obj{"text": "word"})
	c.Act(Obj{"type": "read"}, Briefly(Click("No such control"))).Fails("NOT_FOUND")
	c.Call("tab_verify", Obj{"timeout_ms": 0, "checks": []Obj{
		{"kind": "title", "value": "?"}, {"kind": "url", "value": s.URL}, {"kind": "text", "contains": "absent"},
	}}).Fails("CHECK_FAILED")
	c.Must("tab_tabs", Obj{"action": "list"})
	c.Must("tab_audit", Obj{"kind": "layout"}).Has("clipped-text")
	c.Must("tab_audit", Obj{"kind": "performance"})
	c.Must("tab_downloads", Obj{"download_id": "d1"})
	Eventually(c.T, "the page has said all", func() bool {
		said := c.Must("tab_console", nil).Text + c.Must("tab_network", nil).Text
		return strings.Contains(said, "in a source") && regexp.MustCompile(`messages: 3|"message_count":3`).MatchString(said)
	})
	for _, id := range regexp.MustCompile(`\br\d+\b`).FindAllString(c.Must("tab_network", nil).Text, -1) {
		c.Must("tab_network", Obj{"request_id": id})
	}
	c.Must("tab_storage", nil).Has("named")
	c.Must("tab_storage", Obj{"name": "long"})
	c.Must("tab_inspect", Obj{"selector": "#out"}).Has("font-family", "component")
	c.Must("tab_inspect", Obj{"selector": "#out", "properties": []string{"font-family"}})
	c.Must("tab_inspect", Obj{"target": "Password"})
	c.Must("tab_evidence", nil)
	c.Act(Click("Submit")).OK()
	c.Must("tab_list", nil)
	c.Must("tab_close", nil)
}

func TestEchoedSecretIsInNoReplyLogOrFile(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	s.At("/echoing", echoingPage)
	s.At("/landed", "Landed")
	s.Mux.HandleFunc("/refuse", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		http.Error(w, string(body)+r.Header.Get("Authorization"), http.StatusForbidden)
	})
	s.Mux.HandleFunc("/graphql", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_ = json.NewEncoder(w).Encode(Obj{"errors": []Obj{{"message": string(body)}}})
	})
	s.Mux.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "event: %s\ndata: %[1]s\n\n", r.FormValue("word"))
	})
	s.Mux.HandleFunc("/mapped.js", func(w http.ResponseWriter, r *http.Request) {
		word := r.FormValue("word")
		sourceMap, _ := json.Marshal(Obj{"version": 3, "sources": []string{word}, "mappings": "AAAA"})
		fmt.Fprint(w, "console.error('in a source')\n//# sourceMappingURL=data:;base64,", base64.StdEncoding.EncodeToString(sourceMap))
	})
	s.Socket("/socket", func(string) []string { return nil })
	for _, output := range []string{"text", "json"} {
		c := StartWithSecret(t, s.URL, "--output", output, "--capture-network")
		lookEverywhere(c, s, FillSecret("Password", "word"))
		c.WantNowhere(Traces()...)
		if !strings.Contains(c.Transcript.String(), "«word»") {
			t.Error("no reply has the secret's name in its place")
		}
	}

	// The same text, typed as a plain value, is no secret.
	c := Start(t)
	lookEverywhere(c, s, Fill("Password", SecretWord))
	for _, trace := range Traces() {
		if !strings.Contains(c.Transcript.String(), trace) {
			t.Errorf("the control never shows %q", trace)
		}
	}
}

// Two secrets of one length give the same picture and PDF only if neither shows.
func TestPicturesAndPDFsDoNotDependOnTheSecret(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	page := s.Page(`<style>* {font: 16px monospace; caret-color: transparent}</style><input type=password aria-label=Password id=field>
		<button onclick="field.type = 'text'; document.title = out.textContent = field.value;
		out.href = '/?' + encodeURIComponent(field.value)">Show</button> <a id=out></a>`)
	other := strings.NewReplacer("Xq7", "Ab1", "Zk93", "Cd24").Replace(SecretWord)
	c := StartJSON(t)
	outputs := func(filling Obj) map[string]string {
		c.Open(page)
		bindings := Obj{"a": SecretWord, "b": other}
		batch := c.Must("tab_act", Obj{"credentials": bindings, "actions": []Obj{filling, Click("Show"), {"type": "capture"}}})
		picture, evidence, pdf := c.Must("tab_capture", Obj{"full_page": true}), c.Must("tab_evidence", nil), c.Must("tab_pdf", nil)
		failure := c.Act(Briefly(Click("Absent"))).Fails("NOT_FOUND")
		files := c.StateFiles()
		c.Must("tab_close", nil)
		found := map[string]string{
			"the batch's picture": string(batch.Images[0]), "the picture": string(picture.Images[0]),
			"the picture's file": files[picture.At("path").(string)], "the evidence": files[evidence.At("screenshot").(string)],
			"the PDF": regexp.MustCompile(`\(D:\d+`).ReplaceAllString(files[pdf.At("path").(string)], ""),
		}
		// On a busy machine this one may be left out.
		if path, ok := failure.At("evidence").(Obj)["screenshot"].(string); ok {
			found["a failure's evidence"] = files[path]
		}
		return found
	}
	// The control comes first, while the two texts are no secrets yet.
	plainA, plainB := outputs(Fill("Password", SecretWord)), outputs(Fill("Password", other))
	secretA, secretB := outputs(FillSecret("Password", "a")), outputs(FillSecret("Password", "b"))
	for what, content := range secretA {
		if second, ok := secretB[what]; ok && content != second {
			t.Errorf("%s depends on the secret", what)
		}
		if first, ok := plainA[what]; ok && first == plainB[what] {
			t.Errorf("%s does not show a plain value either", what)
		}
	}
}

func TestACodeThatThePageDrawsInBoxesIsNotShown(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	c := Start(t, "env:APP_CODE=482913", "--config", ConfigFile(t,
		`{"credentials": {"code": {"env": "APP_CODE", "any_field": true, "origins": ["`+s.URL+`"]}}}`, nil))
	page := s.Page(`<style>i { width:30px; height:36px; border:1px solid }</style><div style="display:flex">` + strings.Repeat(`<i></i>`, 6) +
		`<input aria-label=Code style="position:absolute;opacity:0;width:1px;pointer-events:none"
		oninput="document.querySelectorAll('i').forEach((box, n) => box.textContent = value[n] ?? ''); saw(value)"></div>`)
	for code, filling := range map[string]Obj{"135790": Fill("Code", "135790"), "482913": FillSecret("Code", "code")} {
		c.Open(page)
		replies := []Reply{c.Act(filling).OK(), c.Must("tab_snapshot", nil)}
		s.Saw(code)
		for _, kind := range []string{"text", "markdown"} {
			replies = append(replies, c.Must("tab_extract", Obj{"kind": kind}))
		}
		for _, r := range replies {
			if shown := strings.Contains(regexp.MustCompile(`\D`).ReplaceAllString(r.Text, ""), code); shown != (code == "135790") {
				t.Errorf("%s is shown: %v, in\n%s", code, shown, r.Text)
			}
		}
	}
}
