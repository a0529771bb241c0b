package agent

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

// The default budgets.
const (
	DefaultSteps = 30
	DefaultCalls = 100
	DefaultTime  = 5 * time.Minute
)

const (
	// maxCount bounds the budgets for steps and calls, and so a checkpoint's size.
	maxCount = 10_000
	// MaxTextBytes bounds a task, and each thing that a person says to it.
	MaxTextBytes = 64 << 10
)

// Budget counts the model's turns, its calls, and time that was not spent waiting for a person.
type Budget struct {
	Steps int           `json:"steps"`
	Calls int           `json:"calls"`
	Time  time.Duration `json:"time_ns"`
}

// Goal is what the operator asks of a run. Zero budgets take the defaults.
type Goal struct {
	Task         string          `json:"task"`
	StartURL     string          `json:"start_url,omitempty"`
	OutputSchema json.RawMessage `json:"output_schema,omitempty"`
	ApproveAll   bool            `json:"approve_all,omitempty"`
	Budget       Budget          `json:"budget"`
	// HasCheck says that a Go caller's check must agree too. No checkpoint can hold it, so a resume must bring it.
	HasCheck bool `json:"has_check,omitempty"`
}

// Check refuses a goal that no run could meet.
func (g Goal) Check() error {
	if err := CheckText("The task", g.Task); err != nil {
		return err
	}
	if b := g.Budget; min(b.Steps, b.Calls) < 0 || b.Time < 0 || max(b.Steps, b.Calls) > maxCount {
		return fault.Errorf(fault.InvalidArgument, "A budget is out of range.").
			WithHint("Give 1 to %d steps and calls, and a time above zero.", maxCount)
	}
	_, err := compileSchema(g.OutputSchema)
	return err
}

// CheckText refuses a person's text that is blank or too long.
func CheckText(what, text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return fault.Errorf(fault.InvalidArgument, "%s is blank.", what).WithHint("Say it in words.")
	case len(text) > MaxTextBytes:
		return fault.Errorf(fault.LimitExceeded, "%s is over %d KiB.", what, MaxTextBytes>>10).WithHint("Shorten it.")
	}
	return nil
}

// State is all that a run needs to go on in another process. Its JSON form is part of a checkpoint.
type State struct {
	Goal
	Used    Budget         `json:"used"`
	Usage   provider.Usage `json:"model_usage"`
	History History        `json:"history"`
	Steps   []Step         `json:"steps"`
	Plan    string         `json:"plan,omitempty"`

	// Checked says that a check has passed since the last mutation.
	Checked bool `json:"checked,omitempty"`
	// Last is a digest of the last step, and Repeats how often in a row it was fruitless.
	Last    string `json:"last,omitempty"`
	Repeats int    `json:"repeats,omitempty"`

	Question *question `json:"question,omitempty"`
	// Pending describes inputs that may have been sent, and whose outcome the history lacks.
	Pending []string `json:"pending,omitempty"`
	Consent consent  `json:"consent"`

	Tabs    []tab           `json:"tabs,omitempty"`
	Storage json.RawMessage `json:"storage_state,omitempty"`
	// Stale says why Storage is older than the last call, if it is.
	Stale     string          `json:"storage_error,omitempty"`
	Recording json.RawMessage `json:"recording,omitempty"`
	Ending    *ending         `json:"ending,omitempty"`

	// resumed is set on a state that another process left.
	resumed bool
}

// question is what a run waits for a person to answer.
type question struct {
	Text string `json:"text"`
	// Grants is what a yes approves.
	Grants *approval `json:"grants,omitempty"`
}

// ending is the model's last word.
type ending struct {
	Success bool            `json:"success"`
	Answer  json.RawMessage `json:"answer"`
}

// NewState checks a goal, and returns a run of it that has not begun.
func NewState(g Goal) (*State, error) {
	if err := g.Check(); err != nil {
		return nil, err
	}
	g.Budget = Budget{cmp.Or(g.Budget.Steps, DefaultSteps), cmp.Or(g.Budget.Calls, DefaultCalls), cmp.Or(g.Budget.Time, DefaultTime)}
	s := &State{Goal: g}
	s.History.tell(g.Task)
	return s, nil
}

// Amend changes in a loaded run what a resume may change, and passes on what the person said. given reports,
// by its flag, whether a field of asked was set.
func (s *State) Amend(asked Goal, given func(flag string) bool, answer, reconciled string) error {
	switch {
	case asked.Task != "" && strings.TrimSpace(asked.Task) != strings.TrimSpace(s.Task) && !strings.ContainsRune(s.Task, '«'):
		return fault.Errorf(fault.InvalidArgument, "--task differs from the checkpoint's.").WithHint("Leave it out; --answer tells a run more.")
	case asked.ApproveAll && !s.ApproveAll:
		return Widens("--approve all")
	case s.HasCheck && !asked.HasCheck && s.Ending == nil:
		return fault.Errorf(fault.InvalidArgument, "The run has a check of its Go caller's, without which it cannot be done.").
			WithHint("Resume it from Go, with Task.Check.")
	}
	s.HasCheck = asked.HasCheck
	for flag, take := range map[string]func(){
		"approve":       func() { s.ApproveAll = asked.ApproveAll },
		"start-url":     func() { s.StartURL = asked.StartURL },
		"output-schema": func() { s.OutputSchema = asked.OutputSchema },
		"max-steps":     func() { s.Budget.Steps = asked.Budget.Steps },
		"max-calls":     func() { s.Budget.Calls = asked.Budget.Calls },
		"max-time":      func() { s.Budget.Time = asked.Budget.Time },
	} {
		if given(flag) {
			take()
		}
	}
	// In this order, an answer that is left over from an earlier command approves nothing new.
	if answer != "" {
		s.Answer(answer)
	}
	if reconciled != "" {
		s.Reconcile(reconciled)
	}
	return s.Check()
}

// resume closes the calls that another process left open. They are never run again.
func (s *State) resume() {
	s.resumed = true
	s.History = s.Transcript()
	s.Consent.resume()
	if len(s.Pending) > 0 {
		s.doubt()
	}
}

// Transcript is the history with a result for every call, even one that is still running.
func (s *State) Transcript() History {
	first := notRun + "the run was interrupted."
	if len(s.Pending) > 0 {
		first = "The run was interrupted during this call. Its outcome is unknown: it may have taken effect."
	}
	return s.History.closed(first, notRun+"the run was interrupted.")
}

// doubt asks the person about the pending inputs.
func (s *State) doubt() {
	s.Question = &question{Text: "It is not known whether this took effect, and it will not be replayed: " +
		strings.Join(s.Pending, "; ") + ". Check on the site, and say what you found."}
}

// Answer passes on what the person said. A plain yes approves the action that the open question is
// about. Nothing said here settles a mutation of unknown outcome.
func (s *State) Answer(text string) {
	if len(s.Pending) > 0 || s.Question == nil {
		s.steer(text)
		return
	}
	asked, unused := s.Question.Grants, s.Consent.Writes
	s.Question = nil
	switch {
	case asked == nil:
		s.steer("My answer: " + text)
	case asked.Request != nil && Agrees(text):
		next := "Repeat the action that made it, and name its control in the same way."
		if asked.Follows != "" {
			next = "Its action has already sent another, so do not repeat that action. Look at the site for what is left to do."
		}
		s.steer("My answer: " + text + "\n(Tabrein: that approves the request, which has not been sent. " + next + ")")
		if s.Consent.Writes = unused; isAlways(text) {
			s.Consent.Endpoints = append(s.Consent.Endpoints, asked.Request.To)
		}
		s.Consent.grant(*asked, s.resumed)
	case asked.Request == nil && isYes(text, asked.Name):
		s.steer("My answer: " + text + "\n(Tabrein: that approves this one action, once. Send it now, and name its control in the same way.)")
		s.Consent.Writes = unused
		s.Consent.grant(*asked, s.resumed)
	default:
		s.steer("My answer: " + text + "\n(Tabrein: that is not a plain yes, so the action is not approved.)")
		if asked.Request != nil {
			s.Consent.Declined = append(s.Consent.Declined, asked.Request.To)
		}
	}
}

// Reconcile passes on what the person found out about a mutation of unknown outcome.
func (s *State) Reconcile(text string) {
	if len(s.Pending) == 0 {
		s.History.tell("I checked: " + text)
		return
	}
	s.Pending, s.Question = nil, nil
	s.steer("The outcome of the last call was unknown. I checked: " + text + "\n(Tabrein: do not repeat what has already taken effect.)")
}

// steer adds a person's words. They may change their mind, so an approval not yet used lapses.
func (s *State) steer(text string) {
	s.History.tell(text)
	s.Consent.Approval, s.Consent.Writes, s.Consent.last, s.Consent.confirms = nil, nil, nil, false
	s.Last, s.Repeats = "", 0
}
