package journal

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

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
	trace
	class string // of an error, for diagnostics
}

func (m *message) notable() bool {
	return m.Level == protocol.LevelError || m.Level == protocol.LevelNavigation
}

type consoleCall struct {
	Type    string   `json:"type"`
	Args    []remote `json:"args"`
	Context int      `json:"executionContextId"`
	Stack   stack    `json:"stackTrace"`
}

func (j *Journal) consoleCalled(at place, p consoleCall) {
	m, prefix := &message{class: "console.error"}, ""
	m.Provenance, m.Level = j.sources.ofContext(at, p.Context), protocol.LevelInfo
	switch p.Type {
	case "endGroup", "clear", "profile", "profileEnd":
		return
	case "assert":
		m.Level, prefix = protocol.LevelError, "Assertion failed: "
	case protocol.LevelError, protocol.LevelWarning, protocol.LevelDebug:
		m.Level = p.Type
	}
	j.logValues(at, m, &p.Stack, prefix, p.Args)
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
	m.Provenance, m.Level = j.sources.ofContext(at, d.Context), protocol.LevelError
	prefix, args := d.Text, []remote{}
	if e := d.Exception; e != nil {
		m.class, prefix, args = errorClass(e.ClassName), "Uncaught ", []remote{*e}
		if strings.HasPrefix(d.Text, "Uncaught (in promise)") {
			prefix = "Uncaught (in promise) "
		}
	}
	// One that does not parse has a position, and no stack of its own.
	if top := d.Stack.Frames; len(top) == 0 || top[0].Line != d.Line || top[0].Column != d.Column {
		d.Stack.Frames = append([]position{{URL: d.URL, Line: d.Line, Column: d.Column}}, top...)
	}
	j.logValues(at, m, &d.Stack, prefix, args)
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
	m.Text = cut.Bytes(m.Text, maxMessage)
	if !j.sources.isEcho(at) {
		j.log(m, 0, false)
	}
}

// hookFrame is the line that hook.js adds to the stack of a handler which an XHR's open or send runs.
var hookFrame = regexp.MustCompile(`\n +at \S*tabreinHook .*`)

func messageText(prefix string, args []remote) string {
	return cut.Bytes(hookFrame.ReplaceAllString(prefix+format(args), ""), maxMessage)
}

func eventText(m *message) string { return cut.Bytes(firstLine(m.Text), maxEventText) }

// logValues records what a page has logged or thrown.
func (j *Journal) logValues(at place, m *message, s *stack, prefix string, args []remote) {
	defer j.releaseArguments(at, args...)
	if j.sources.isEcho(at) {
		return
	}
	j.keepSecrets(args...)
	m.Text = messageText(prefix, args)
	var size int
	if m.trace, size = j.traceOf(s); len(m.frames) > 0 {
		m.URL, m.Line, m.Column = m.frames[0].URL, m.frames[0].Line, m.frames[0].Column
	}
	hidesMore := slices.ContainsFunc(args, remote.hidesMore)
	j.log(m, size, hidesMore)
	if hidesMore {
		j.openLater(unopened{m, at.session, prefix, args})
	}
	if m.Level == protocol.LevelError {
		e := protocol.Event{Kind: protocol.EventConsoleError, Origin: m.From, Text: eventText(m)}
		j.reportWithCause(e, untold{trace: m.trace, message: m}, hidesMore)
	}
}

// log adds a message, or counts it as a repeat of the last. One that hides more may yet turn out to differ.
func (j *Journal) log(m *message, size int, hidesMore bool) {
	if recent := j.messages.recent.items; len(recent) > 0 && !hidesMore {
		if last := recent[len(recent)-1]; repeats(last.Message, m.Message) && slices.Equal(last.frames, m.frames) {
			last.Count++
			j.messages.touch(last, 0)
			return
		}
	}
	m.ID, m.Count = j.messages.nextID(), 1
	j.messages.add(m, size+len(m.Text)+len(m.URL))
}

func repeats(earlier, m protocol.Message) bool {
	m.ID, m.Count = earlier.ID, earlier.Count
	return m == earlier
}

func (j *Journal) markNavigation(at place, url string) {
	if origin := originOf(url); origin != opaque {
		m := &message{}
		m.Provenance, m.Level, m.URL = protocol.Provenance{TabID: at.tabID, From: origin}, protocol.LevelNavigation, cut.Bytes(url, maxURL)
		j.log(m, 0, false)
	}
}
