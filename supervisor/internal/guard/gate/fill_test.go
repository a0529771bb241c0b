package gate

import (
	"html"
	"net/http"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const password = `c0rrect horse @&"/`

func reference(rules credential.Credential, origins ...string) credential.Reference {
	rules.Env, rules.Secret, rules.Origins = "PASSWORD", true, new(only(origins...).Allowed)
	grants := credential.Grants{Credentials: map[string]credential.Credential{"pw": rules}, Allowed: everywhere().Allowed}
	vault := credential.NewVault(grants, nil)
	return must(vault.Bind("pw", nil))
}

// field names the element that the page calls f.
func (c *client) field(in tab) protocol.CredentialField {
	c.t.Helper()
	node := c.call(in.session, "DOM.describeNode", object{"objectId": c.evaluate(in.session, "f", false)["objectId"]})["node"].(object)
	return protocol.CredentialField{Session: in.session, FrameID: in.id, BackendNodeID: int64(node["backendNodeId"].(float64))}
}

func (c *client) fill(field protocol.CredentialField, ref credential.Reference) (read bool, err error) {
	_, err = c.port.Fill(deadline(c.t), field, ref, func() (string, error) {
		read = true
		return password, nil
	})
	return read, err
}

func wantCode(t *testing.T, err error, code fault.Code) {
	t.Helper()
	if code == "" && err != nil || code != "" && !fault.HasCode(err, code) {
		t.Errorf("got %v, want %q", err, code)
	}
}

func TestFillChecksTheField(t *testing.T) {
	g, _ := launch(t)
	site := serve(t)
	c := connect(t, g, everywhere())
	page := c.open("")
	for _, test := range []struct {
		name, html string
		rules      credential.Credential
		code       fault.Code
		holds      string
	}{
		{name: "password input", html: `<input id=f type=password value=old>`, holds: password},
		{name: "closed shadow root", holds: password,
			html: `<div id=h></div><script>f = h.attachShadow({mode: 'closed'})` +
				`.appendChild(Object.assign(document.createElement('input'), {type: 'password'}))</script>`},
		{name: "page that replaces the DOM's methods", holds: password,
			html: `<input id=f type=password><img name=execCommand>` +
				`<script>Document.prototype.execCommand = HTMLElement.prototype.focus = null</script>`},
		{name: "comment box", html: `<textarea id=f></textarea>`, code: fault.PolicyDenied},
		{name: "comment box, any_field", html: `<textarea id=f>old</textarea>`, rules: credential.Credential{AnyField: true}, holds: password},
		{name: "editor, any_field", html: `<div id=f contenteditable>old</div>`, rules: credential.Credential{AnyField: true}, holds: password},
		{name: "text input", html: `<input id=f>`, code: fault.PolicyDenied},
		{name: "text input, code", html: `<input id=f>`, rules: credential.Credential{TOTP: true}, holds: password},
		{name: "comment box, code", html: `<textarea id=f></textarea>`, rules: credential.Credential{TOTP: true}, code: fault.PolicyDenied},
		{name: "turns to text on focus", html: `<input id=f type=password onfocus="this.type='text'">`, code: fault.PolicyDenied},
		{name: "hands the focus on", html: `<input id=f type=password onfocus="o.focus()">`, code: fault.ActionFailed},
		{name: "read-only", html: `<input id=f type=password readonly>`, code: fault.Disabled},
		{name: "too short", html: `<input id=f type=password maxlength=3>`, code: fault.ActionFailed, holds: password[:3]},
	} {
		c.navigate(page, site.page("<input id=o>"+test.html))
		_, err := c.fill(c.field(page), reference(test.rules, site.URL))
		if got := c.eval(page.session, "(f.value ?? f.innerText) + '|' + o.value"); got != test.holds+"|" || (err == nil) != (test.code == "") {
			t.Errorf("%s: the fields hold %q; %v", test.name, got, err)
		}
		wantCode(t, err, test.code)
	}
}

func TestFillChecksTheFrameAndThePage(t *testing.T) {
	g, _ := launch(t)
	site, other := serve(t), crossSite(t)
	const input = `<input id=f type=password>`
	c := connect(t, g, everywhere())
	page := c.open(other.page(input))
	forSite, forOther, forBoth := reference(credential.Credential{}, site.URL), reference(credential.Credential{}, other.URL),
		reference(credential.Credential{}, site.URL, other.URL)
	refused := func(field protocol.CredentialField, ref credential.Reference) {
		t.Helper()
		read, err := c.fill(field, ref)
		if wantCode(t, err, fault.CredentialOrigin); read {
			t.Error("the credential was read")
		}
	}
	refused(c.field(page), forSite)

	c.navigate(page, site.page(`<iframe src="`+other.page(input)+`"></iframe>`))
	frame := c.attached(`"type":"iframe"`)
	refused(c.field(frame), forSite)
	refused(c.field(frame), forOther)
	// A worker that names the allowed top frame gets no further.
	lie := c.field(frame)
	lie.FrameID = page.id
	if _, err := c.fill(lie, forSite); err == nil || c.eval(frame.session, "f.value") != "" {
		t.Errorf("a field was filled under another frame's name: %v", err)
	}
	if _, err := c.fill(c.field(frame), forBoth); err != nil || c.eval(frame.session, "f.value") != password {
		t.Errorf("with both origins: %v", err)
	}

	stranger := connect(t, g, everywhere())
	theirs := stranger.open(site.page(input))
	if read, err := c.fill(stranger.field(theirs), forSite); err == nil || read {
		t.Errorf("another session's field: %v", err)
	}
}

func TestFillGoesByTheDocumentsOwnOrigin(t *testing.T) {
	g, _ := launch(t)
	site, neighbour := serve(t), serve(t)
	const input = `<input id=f type=password>`
	site.mux.HandleFunc("/sandboxed", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "sandbox allow-scripts")
		_, _ = w.Write([]byte("<!doctype html>" + input))
	})
	ref := reference(credential.Credential{}, site.URL)
	c := connect(t, g, everywhere())
	page := c.open(site.URL + "/sandboxed")
	_, err := c.fill(c.field(page), ref)
	if wantCode(t, err, fault.CredentialOrigin); c.eval(page.session, "f.value") != "" {
		t.Error("a sandboxed page was filled")
	}

	inChild := func() (protocol.CredentialField, func() any) {
		tree := c.call(page.session, "Page.getFrameTree", nil)["frameTree"].(object)
		id := tree["childFrames"].([]any)[0].(object)["frame"].(object)["id"].(string)
		world := c.call(page.session, "Page.createIsolatedWorld", object{"frameId": id})["executionContextId"]
		get := func(expression string) object {
			return c.call(page.session, "Runtime.evaluate", object{"expression": expression, "contextId": world})["result"].(object)
		}
		node := c.call(page.session, "DOM.describeNode", object{"objectId": get("f")["objectId"]})["node"].(object)
		return protocol.CredentialField{Session: page.session, FrameID: id, BackendNodeID: int64(node["backendNodeId"].(float64))},
			func() any { return get("f.value")["value"] }
	}
	c.navigate(page, site.page(`<iframe srcdoc="`+html.EscapeString(input)+`"></iframe>`))
	field, value := inChild()
	if _, err := c.fill(field, ref); err != nil || value() != password {
		t.Errorf("a srcdoc frame: %v", err)
	}

	// Another port of one host shares the process, so its node can be named under the top frame.
	c.navigate(page, site.page(`<iframe src="`+neighbour.page(input)+`"></iframe>`))
	field, value = inChild()
	field.FrameID = page.id
	if _, err := c.fill(field, ref); err == nil || value() != "" {
		t.Errorf("a neighbour's field was filled: %v", err)
	}
}

func TestWorkerRunsNoScriptDuringAFill(t *testing.T) {
	g, _ := launch(t)
	site := serve(t)
	c := connect(t, g, everywhere())
	page := c.open(site.page(`<input id=f type=password oninput="alert(1)">`))
	field := c.field(page)
	done := make(chan error, 1)
	go func() {
		_, err := c.fill(field, reference(credential.Credential{}, site.URL))
		done <- err
	}()
	c.await("Page.javascriptDialogOpening")
	for _, method := range []string{"Runtime.evaluate", "Runtime.callFunctionOn", "DOM.resolveNode"} {
		c.wantRefused(page.session, method, nil)
	}
	c.wantRefused(page.session, "Page.addScriptToEvaluateOnNewDocument",
		object{"source": "", "worldName": fillWorldPrefix + "X", "runImmediately": true})
	c.call(page.session, "Page.handleJavaScriptDialog", object{"accept": true})
	if err := receive(t, done); err != nil || c.eval(page.session, "f.value") != password {
		t.Errorf("after the dialog: %v", err)
	}
}
