package e2e

import (
	"encoding/base64"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

// everything is all that the server has said or written so far, by place.
func (c *client) everything() map[string]string {
	places := c.stateFiles()
	var names []string
	for path := range places {
		names = append(names, path)
	}
	places["the names of files"], places["the replies"], places["standard error"] = strings.Join(names, "\n"), c.transcript.String(), c.stderr.String()
	return places
}

// wantNowhere requires that no reply, log or file has one of the texts.
func (c *client) wantNowhere(texts ...string) {
	c.t.Helper()
	for place, content := range c.everything() {
		for _, text := range texts {
			if i := strings.Index(content, text); i >= 0 && !strings.HasSuffix(place, ".png") {
				c.t.Errorf("%q is in %s: %q", text, place, content[max(0, i-200):min(len(content), i+200)])
			}
		}
	}
}

// echoingPage shows its password in every way that a careless page might.
const echoingPage = `<form action=/landed><input type=password name=word aria-label=Password><button>Submit</button></form>
<button onclick="echo(document.forms[0].word)">Echo</button><div id=out></div><script>
function echo(field) {
  const word = field.value, basic = btoa('user:' + word), form = new URLSearchParams({word});
  field.type = 'text';
  document.title = word;
  history.replaceState(null, '', '?q=' + encodeURIComponent(word) + '#' + word);
  const box = document.createElement('p');
  box.textContent = word;
  for (const text of [word, box.innerHTML, JSON.stringify({word}), form, basic, btoa(word), btoa('u:' + word)]) {
    out.appendChild(document.createElement('p')).textContent = text;
    console.error(String(text));
  }
  out.appendChild(Object.assign(document.createElement('a'), {href: '/x?q=' + word, textContent: 'x'.repeat(72) + word}));
  out.appendChild(Object.assign(document.createElement('a'), {href: 'data:,file', download: word + '.txt'})).click();
  fetch('/refuse?' + form, {method: 'POST', body: form});
  fetch('/refuse', {method: 'POST', body: JSON.stringify({word})});
  fetch('/refuse', {headers: {Authorization: 'Basic ' + basic, 'X-Note': word}});
  alert(word);
  throw new Error(word);
}</script>`

// traces are the letters at the secret's ends, which no escaping changes, and its forms in base64.
func traces() []string {
	found := []string{"Xq7", "Zk93"}
	for _, prefix := range []string{"", "u:", "user:"} {
		found = append(found, base64.StdEncoding.EncodeToString([]byte(prefix + secretWord))[8:20])
	}
	return found
}

// lookEverywhere makes the page echo its password, and then calls every tool that could show it.
func lookEverywhere(c *client, s *site, filling obj) {
	c.open(s.URL + "/echoing")
	c.act(filling, click("Echo")).ok()
	c.must("tab_snapshot", obj{"mode": "full", "urls": true})
	for _, limit := range []int{5, 9, 14, 30} {
		c.must("tab_snapshot", obj{"mode": "full", "text_limit": limit})
	}
	c.must("tab_find", obj{"text": "word"})
	c.act(obj{"type": "read"}, briefly(click("No such control"))).fails("NOT_FOUND")
	c.call("tab_verify", obj{"timeout_ms": 0, "checks": []obj{
		{"kind": "title", "value": "?"}, {"kind": "url", "value": s.URL}, {"kind": "text", "contains": "absent"},
	}}).fails("CHECK_FAILED")
	c.must("tab_tabs", obj{"action": "list"})
	c.must("tab_downloads", obj{"download_id": "d1"})
	c.must("tab_console", nil)
	for _, id := range regexp.MustCompile(`\br\d+\b`).FindAllString(c.must("tab_network", nil).text, -1) {
		c.must("tab_network", obj{"request_id": id})
	}
	c.must("tab_evidence", nil)
	c.act(click("Submit")).ok()
	c.must("tab_list", nil)
	c.must("tab_close", nil)
}

func TestEchoedSecretIsInNoReplyLogOrFile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.at("/echoing", echoingPage)
	s.at("/landed", "Landed")
	s.mux.HandleFunc("/refuse", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		http.Error(w, string(body)+r.Header.Get("Authorization"), http.StatusForbidden)
	})
	for _, output := range []string{"text", "json"} {
		c := startWithSecret(t, s.URL, "--output", output, "--capture-network")
		lookEverywhere(c, s, fillSecret("Password", "word"))
		c.wantNowhere(traces()...)
		if !strings.Contains(c.transcript.String(), "«word»") {
			t.Error("no reply has the secret's name in its place")
		}
	}

	// The same text, typed as a plain value, is no secret.
	c := start(t)
	lookEverywhere(c, s, fill("Password", secretWord))
	for _, trace := range traces() {
		if !strings.Contains(c.transcript.String(), trace) {
			t.Errorf("the control never shows %q", trace)
		}
	}
}

// Two secrets of one length give the same picture and PDF only if neither shows.
func TestPicturesAndPDFsDoNotDependOnTheSecret(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	page := s.page(`<style>* {font: 16px monospace; caret-color: transparent}</style><input type=password aria-label=Password id=field>
		<button onclick="field.type = 'text'; document.title = out.textContent = field.value; out.href = '/?' + encodeURIComponent(field.value)">Show</button> <a id=out></a>`)
	other := strings.NewReplacer("Xq7", "Ab1", "Zk93", "Cd24").Replace(secretWord)
	c := startJSON(t)
	outputs := func(filling obj) map[string]string {
		c.open(page)
		bindings := obj{"a": secretWord, "b": other}
		batch := c.must("tab_act", obj{"credentials": bindings, "actions": []obj{filling, click("Show"), {"type": "capture"}}})
		picture, evidence, pdf := c.must("tab_capture", obj{"full_page": true}), c.must("tab_evidence", nil), c.must("tab_pdf", nil)
		failure := c.act(briefly(click("Absent"))).fails("NOT_FOUND")
		files := c.stateFiles()
		c.must("tab_close", nil)
		found := map[string]string{
			"the batch's picture": string(batch.images[0]), "the picture": string(picture.images[0]),
			"the picture's file": files[picture.at("path").(string)], "the evidence": files[evidence.at("screenshot").(string)],
			"the PDF": regexp.MustCompile(`\(D:\d+`).ReplaceAllString(files[pdf.at("path").(string)], ""),
		}
		// On a busy machine this one may be left out.
		if path, ok := failure.at("evidence").(obj)["screenshot"].(string); ok {
			found["a failure's evidence"] = files[path]
		}
		return found
	}
	// The control comes first, while the two texts are no secrets yet.
	plainA, plainB := outputs(fill("Password", secretWord)), outputs(fill("Password", other))
	secretA, secretB := outputs(fillSecret("Password", "a")), outputs(fillSecret("Password", "b"))
	for what, content := range secretA {
		if second, ok := secretB[what]; ok && content != second {
			t.Errorf("%s depends on the secret", what)
		}
		if first, ok := plainA[what]; ok && first == plainB[what] {
			t.Errorf("%s does not show a plain value either", what)
		}
	}
}
