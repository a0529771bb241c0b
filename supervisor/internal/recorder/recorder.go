// Package recorder keeps what a session has done, and writes it as a scenario. It must never write
// a secret, a ref, or a name for an element that was not checked.
package recorder

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/playwright"
)

const (
	// maxSteps and maxBytes bound a recording. What comes after either is not recorded.
	maxSteps = 1000
	maxBytes = 512 << 10
	// maxNotes bounds what an export says of itself.
	maxNotes = 20
)

// Start is how a session began.
type Start struct {
	URL            string            `json:"url"`
	Viewport       protocol.Viewport `json:"viewport"`
	Device         string            `json:"device,omitempty"`
	ColorScheme    string            `json:"color_scheme,omitempty"`
	Dialogs        string            `json:"dialogs,omitempty"`
	AllowedOrigins []string          `json:"allowed_origins,omitzero"`
	// Inherited says what the session began with that a replay will not have.
	Inherited string `json:"inherited,omitempty"`
}

// step is a step of a scenario.
type step struct {
	protocol.Action
	Checks     []protocol.Check `json:"checks,omitempty"`
	Does       string           `json:"action,omitempty"`
	PromptText *string          `json:"prompt_text,omitempty"`
	As         string           `json:"as,omitempty"`
	Tab        string           `json:"tab,omitempty"`
	// Args are those of a step that calls a tool.
	Args map[string]any `json:"args,omitempty"`
}

func (s step) mayOpenDialog() bool {
	return s.Does == "new" ||
		!slices.Contains([]string{"verify", "tabs", "route", "storage", "find", "audit"}, s.Type) && !s.Is(protocol.Passive)
}

// entry is a recorded step. With a Problem, it cannot be replayed, and has only its type.
type entry struct {
	Step    step   `json:"step"`
	Problem string `json:"problem,omitempty"`
	Fragile bool   `json:"fragile,omitempty"`
	in      place
	// seen, and the scripts that ran after it, are for a Playwright export.
	seen    *playwright.Seen
	scripts []string
}

// state is all of a recording that outlasts its session.
type state struct {
	Start       *Start            `json:"start"`
	Entries     []entry           `json:"entries"`
	Credentials map[string]Source `json:"credentials,omitempty"`
	Tabs        []tab             `json:"tabs,omitempty"`
	Named       int               `json:"named_tabs,omitempty"`
	Notes       []string          `json:"notes,omitempty"`
	Full        bool              `json:"full,omitempty"`
	forPlaywright
}

// Recorder records one session. The zero value is ready, and it is safe for concurrent use.
type Recorder struct {
	mu sync.Mutex
	state
	dialogs
	bytes int
	// dialog is the message of the one that is open.
	dialog string
	// passwords are the plain values that went into password fields, with their credentials' names.
	passwords map[string]string
	// followed is a popup that has become the active tab, until the step that opened it is recorded.
	followed string
	// pending is the type of a step whose input may have been sent, until it is recorded.
	pending string
}

// OpenDialog returns the message of the dialog that is known to be open, or "".
func (r *Recorder) OpenDialog() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.dialog
}

// Notice follows dialogs and tabs. A call's events come before its steps.
func (r *Recorder) Notice(events []protocol.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range events {
		switch {
		case e.Kind == protocol.EventDialog && e.State == "open":
			r.dialog = e.Text
		case e.Kind == protocol.EventDialog:
			r.dialog = ""
			r.noticeAnswer(e)
		case e.Kind == protocol.EventPopup:
			r.addTab(tab{ID: e.TabID})
			r.notePopup(e.TabID)
			if e.State == "followed" {
				r.followed = e.TabID
			}
		case e.Kind == protocol.EventPerson:
			r.leaveOut("what a person did, who had taken over")
		case e.Kind == protocol.EventTabClosed:
			r.dropTab(e.TabID)
		}
	}
}

// LeaveOut notes something that the session did and a scenario cannot.
func (r *Recorder) LeaveOut(what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.leaveOut(what)
}

func (r *state) leaveOut(what string) {
	r.noteGap(what)
	r.noteLeftOut(what)
}

func (r *state) noteLeftOut(what string) {
	note := fmt.Sprintf("Left out after step %d: %s.", len(r.Entries), what)
	switch {
	case r.Full || slices.Contains(r.Notes, note):
	case len(r.Notes) < maxNotes:
		r.Notes = append(r.Notes, note)
	case len(r.Notes) == maxNotes:
		r.Notes = append(r.Notes, "More was left out.")
	}
}

func (r *Recorder) add(e entry) {
	e.in = r.now
	r.insert(len(r.Entries), e)
}

func (r *Recorder) insert(at int, e entry) {
	raw, _ := json.Marshal(e)
	if r.Full = r.Full || len(r.Entries) >= maxSteps || r.bytes+len(raw) > maxBytes; !r.Full {
		r.bytes += len(raw)
		if e.seen != nil && !r.hasRoomFor(e.seen) {
			e.seen = nil
		}
		r.Entries = slices.Insert(r.Entries, at, e)
	}
}

func broken(kind, problem string) entry {
	return entry{Step: step{Action: protocol.Action{Type: kind}}, Problem: problem}
}

// Navigation records a move that was no step of a batch.
func (r *Recorder) Navigation(args protocol.NavigateArgs) {
	r.mu.Lock()
	defer r.mu.Unlock()
	action := protocol.Action{Type: args.Action, URL: args.URL}
	if args.Action == "goto" {
		action.Type = "navigate"
	}
	r.add(entry{Step: step{Action: action}})
}
