package journal

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// maxMessages and maxMessageBytes bound the recent messages, and maxMessage the text of one.
	maxMessages     = 1000
	maxMessageBytes = 1 << 20
	maxMessage      = 4000
)

type message struct {
	stamp
	protocol.Message
	class string // of an error, for diagnostics
}

func (m *message) notable() bool { return m.Level == protocol.LevelError }

// position counts from 0, as the browser does.
type position struct {
	URL    string `json:"url"`
	Line   int    `json:"lineNumber"`
	Column int    `json:"columnNumber"`
}

type stack struct {
	Frames []position `json:"callFrames"`
}

// locate gives m the first of the positions that is in a file.
func (m *message) locate(positions ...position) {
	for _, p := range positions {
		if p.URL != "" {
			m.URL, m.Line, m.Column = cut.Bytes(p.URL, maxURL), p.Line+1, p.Column+1
			return
		}
	}
}

type consoleCall struct {
	Type    string   `json:"type"`
	Args    []remote `json:"args"`
	Context int      `json:"executionContextId"`
	Stack   stack    `json:"stackTrace"`
}

func (j *Journal) consoleCalled(at place, p consoleCall) {
	j.releaseArguments(at, p.Args...)
	j.keepSecrets(p.Args...)
	m := &message{class: "console.error"}
	m.Provenance, m.Level, m.Text = j.sources.ofContext(at, p.Context), protocol.LevelInfo, format(p.Args)
	switch p.Type {
	case "endGroup", "clear", "profile", "profileEnd":
		return
	case "assert":
		m.Level, m.Text = protocol.LevelError, "Assertion failed: "+m.Text
	case protocol.LevelError, protocol.LevelWarning, protocol.LevelDebug:
		m.Level = p.Type
	}
	m.locate(p.Stack.Frames...)
	j.log(at, m, m.Level == protocol.LevelError)
}

type exception struct {
	Details struct {
		Text      string  `json:"text"`
		URL       string  `json:"url"`
		Line      int     `json:"lineNumber"`
		Column    int     `json:"columnNumber"`
		Stack     stack   `json:"stackTrace"`
		Exception *remote `json:"exception"`
		Context   int     `json:"executionContextId"`
	} `json:"exceptionDetails"`
}

func (j *Journal) exceptionThrown(at place, p exception) {
	d := p.Details
	m := &message{class: "Error"}
	m.Provenance, m.Level, m.Text = j.sources.ofContext(at, d.Context), protocol.LevelError, d.Text
	if e := d.Exception; e != nil {
		j.releaseArguments(at, *e)
		j.keepSecrets(*e)
		m.class, m.Text = errorClass(e.ClassName), "Uncaught "+e.String()
		if strings.HasPrefix(d.Text, "Uncaught (in promise)") {
			m.Text = "Uncaught (in promise) " + e.String()
		}
	}
	m.locate(append([]position{{d.URL, d.Line, d.Column}}, d.Stack.Frames...)...)
	j.log(at, m, true)
}

// SetHoldsSecrets tells the journal whether the supervisor is redacting something.
func (j *Journal) SetHoldsSecrets(holds bool) { j.holdsSecrets.Store(holds) }

func (j *Journal) keepSecrets(values ...remote) {
	if j.holdsSecrets.Load() {
		for _, value := range values {
			value.Preview.dropAbbreviated()
		}
	}
}

// errorClass admits only the built-in names: a page can give a class any name.
func errorClass(name string) string {
	switch name {
	case "TypeError", "ReferenceError", "SyntaxError", "RangeError", "URIError", "EvalError", "AggregateError", "DOMException":
		return name
	}
	return "Error"
}

type logEntry struct {
	Entry struct {
		Source string   `json:"source"`
		Level  string   `json:"level"`
		Text   string   `json:"text"`
		URL    string   `json:"url"`
		Line   *int     `json:"lineNumber"`
		Args   []remote `json:"args"`
	} `json:"entry"`
}

// browserLogged keeps the browser's own remarks, such as why it refused a script.
func (j *Journal) browserLogged(at place, p logEntry) {
	e := p.Entry
	j.releaseArguments(at, e.Args...)
	// Requests have their own record, and a worker speaks for itself.
	if e.Source == "worker" || e.Level == "verbose" || strings.HasPrefix(e.Text, "Failed to load resource") || j.isAboutOurs(e.Text) {
		return
	}
	m := &message{class: "browser"}
	m.Provenance, m.Level, m.Text = j.sources.ofFrame(at, ""), cmp.Or(e.Level, protocol.LevelInfo), e.Text
	if m.URL = cut.Bytes(e.URL, maxURL); e.Line != nil {
		m.Line = *e.Line + 1
	}
	j.log(at, m, false)
}

// hookFrame is the line that hook.js adds to the stack of a handler which an XHR's open or send runs.
var hookFrame = regexp.MustCompile(`\n +at \S*tabreinHook .*`)

func (j *Journal) log(at place, m *message, isEvent bool) {
	if j.sources.isEcho(at) {
		return
	}
	m.Text = cut.Bytes(hookFrame.ReplaceAllString(m.Text, ""), maxMessage)
	if isEvent {
		text := cut.Bytes(firstLine(m.Text), maxEventText)
		j.outbox = append(j.outbox, protocol.Event{Kind: protocol.EventConsoleError, Origin: m.From, Text: text})
	}
	if recent := j.messages.recent.items; len(recent) > 0 {
		last := recent[len(recent)-1]
		if m.ID, m.Count = last.ID, last.Count; m.Message == last.Message {
			last.Count++
			j.messages.touch(last, 0)
			return
		}
	}
	m.ID, m.Count = j.messages.nextID(), 1
	j.messages.add(m, len(m.Text)+len(m.URL))
}

// releaseArguments frees the objects that the browser holds for us whenever a page logs one.
// Runtime.discardConsoleEntries would also reset the page's console.count and console.time.
func (j *Journal) releaseArguments(at place, args ...remote) {
	src := j.sources.bySession[at.session.ID]
	for _, arg := range args {
		if arg.ObjectID != "" && src != nil {
			j.releaseGroup(at.session, src)
			return
		}
	}
}

func (j *Journal) releaseGroup(s cdp.Session, src *source) {
	if src.again = src.releasing; src.again {
		return
	}
	src.releasing = true
	s.Conn.Send(s.ID, runtime.ReleaseObjectGroup.Method, []byte(`{"objectGroup":"console"}`), func(reply cdp.Reply) {
		j.update(func() {
			if src.releasing = false; src.again && reply.Err == nil {
				j.releaseGroup(s, src)
			}
		})
	})
}
