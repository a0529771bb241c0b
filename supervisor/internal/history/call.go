package history

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

// Request is a step as a caller asked for it. Nothing in it has been cleaned.
type Request struct {
	// Action and Word are words of ours, such as "tabs" and "switch".
	Action, Word string
	// Target and Onto name controls.
	Target, Onto string
	URL          string
	// Text is what the caller expects the page to say.
	Text string
	// Values are what it types. They are never kept, and neither are their echoes.
	Values []string
	// HasValue says that its error may quote what a field holds, and IsScript that it may say anything.
	HasValue, IsScript bool
	// Unlisted says that it is no step of the caller's, such as a picture for a report. It is never a call's first.
	Unlisted bool
}

// Call is a call whose steps are in a Log.
type Call struct {
	log      *Log
	began    time.Time
	requests []Request
	steps    []Step
	isUnsure bool
}

// Call adds the steps of a call that began at that time. Those of one that may change something are stored at once,
// so that a process which is killed leaves word of them.
func (l *Log) Call(requests []Request, began time.Time, mayChange bool) *Call {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := &Call{log: l, began: began, requests: requests}
	for _, r := range requests {
		for _, value := range r.Values {
			l.learn(value)
		}
	}
	for i, r := range requests {
		if c.steps = append(c.steps, Step{Outcome: Waiting}); !r.Unlisted {
			c.steps[i] = l.newStep(c.steps[i])
		}
		c.steps[i].Time = began.UTC().Truncate(time.Millisecond)
		c.describe(i)
	}
	c.steps[0].Outcome = Running
	l.publish(mayChange, c.listed()...)
	return c
}

func (c *Call) listed() []Step {
	return slices.DeleteFunc(slices.Clone(c.steps), func(s Step) bool { return s.N == 0 })
}

func (c *Call) describe(i int) {
	r, clean, step := c.requests[i], &c.log.clean, &c.steps[i]
	step.Action, step.Target, step.Detail = r.Action, clean.name(r.Target), joined(clean.filter.Own(r.Word), clean.address(r.URL))
	if r.Onto != "" {
		step.Detail = joined(step.Detail, "onto", strconv.Quote(clean.name(r.Onto)))
	}
	if r.Text != "" {
		step.Detail = joined(step.Detail, strconv.Quote(clean.text(r.Text)))
	}
}

// IsFollowed reports whether Progress would be heard.
func (c *Call) IsFollowed() bool { return c.log.IsFollowed() }

// Progress says that so many of a batch's steps are done.
func (c *Call) Progress(done int) {
	c.log.mu.Lock()
	defer c.log.mu.Unlock()
	for i := range c.steps[:min(done+1, len(c.steps))] {
		if step := &c.steps[i]; i < done {
			step.Outcome = Done
		} else if step.isUnfinished() {
			step.Outcome = Running
		}
	}
	c.log.publish(false, c.listed()...)
}

// Result is what became of a step of a batch.
type Result struct {
	Outcome string
	Error   *fault.Error
	// Target and Onto are better names than the caller's, if there are any.
	Target, Onto string
	// Value is what it typed, if that is no secret. A model may have written it, or a credential given it.
	Value        string
	IntoPassword bool
}

// Settle tells what became of the batch's step of that index.
func (c *Call) Settle(i int, r Result) {
	c.log.mu.Lock()
	defer c.log.mu.Unlock()
	if len(c.requests[i].Values) == 0 && r.Value != "" {
		c.log.learn(r.Value)
	}
	if !r.IntoPassword {
		r.Value = ""
	}
	c.log.hideInGoal(r.Value)
	c.steps[i].Outcome, c.steps[i].Error = r.Outcome, c.log.clean.failure(r.Error, c.requests[i])
	c.requests[i].Target, c.requests[i].Onto = cmp.Or(r.Target, c.requests[i].Target), cmp.Or(r.Onto, c.requests[i].Onto)
	c.describe(i)
}

// LoseTrack says that the steps which have not been settled may have run.
func (c *Call) LoseTrack() {
	c.log.mu.Lock()
	defer c.log.mu.Unlock()
	c.isUnsure = true
}

// End stores the call's outcome. An empty url says that the page's address is as it was.
func (c *Call) End(err *fault.Error, events []protocol.Event, url string) {
	l := c.log
	l.mu.Lock()
	defer l.mu.Unlock()
	last := c.settleRest(err)
	l.summary.URL = cmp.Or(l.clean.address(url), l.summary.URL)
	last.URL, last.MS, last.Events = l.summary.URL, time.Since(c.began).Milliseconds(), l.clean.events(events)
	if last.Error != nil {
		l.summary.Failed++
	}
	l.publish(true, c.listed()...)
}

// settleRest gives the call's error to the step that it names, or else to the first that is unfinished. It returns the last
// step that was begun.
func (c *Call) settleRest(err *fault.Error) *Step {
	last, hasStopped := 0, false
	for i := range c.steps {
		step := &c.steps[i]
		switch {
		case !step.isUnfinished():
		case err == nil:
			step.Outcome = Done
		case c.isUnsure:
			step.Outcome = Unknown
		case !hasStopped && (err.Step == 0 || err.Step == i+1 || len(c.steps) == 1):
			step.Outcome = Failed
		default:
			step.Outcome = Skipped
		}
		if !hasStopped && step.Outcome != Skipped && step.N > 0 {
			last, hasStopped = i, step.Outcome != Done
		}
	}
	if c.steps[last].Error == nil {
		c.steps[last].Error = c.log.clean.failure(err, c.requests[last])
	}
	return &c.steps[last]
}
