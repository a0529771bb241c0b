package task

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/front/agent"
)

const (
	// Without a terminal, a question waits on an open page for maxPageWait, and on one that has been closed for maxAbsence.
	maxPageWait, maxAbsence = 10 * time.Minute, 2 * time.Minute
	absenceCheck            = time.Second
)

var errNobody = errors.New("nobody has answered")

// watchedRun is a run outside any queue.
type watchedRun struct {
	catalog *catalog.Catalog
	state   *agent.State // only for the run's own goroutine
	stop    context.CancelFunc
	news    signal

	mu        sync.Mutex
	shown     taskView
	questions int
	answers   chan string // of the open question
}

// RunWatched is agent.Run for a run that a person can also follow, steer, answer and stop in `tabrein watch`.
// Unless o has an Ask, a question waits only if a page is open, and onWait hears of that.
func RunWatched(
	ctx context.Context, c *catalog.Catalog, sessionID string, o agent.Options, s *agent.State, onWait func(question string),
) agent.Result {
	r := &watchedRun{catalog: c, state: s, shown: taskView{ID: sessionID, SessionID: sessionID, State: Running}}
	ctx, r.stop = context.WithCancel(ctx)
	defer r.stop()
	onStep, askInPlace := o.OnStep, o.Ask
	o.OnStep = func(step agent.Step) {
		if r.update(func() {}); onStep != nil {
			onStep(step)
		}
	}
	o.Steering = func() (texts []string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		texts, r.shown.Unread = r.shown.Unread, nil
		return texts
	}
	o.Ask = func(ctx context.Context, question string) (string, error) {
		if askInPlace != nil {
			return r.ask(ctx, question, askInPlace)
		}
		if !c.Live().Attendance().Open {
			return "", errNobody
		}
		onWait(question)
		return r.ask(ctx, question, r.outwaitPerson)
	}
	r.update(func() {})
	defer show(c, r, &r.news, nil)()
	result := agent.Run(ctx, o, s)
	r.update(func() {
		if r.shown.ID, r.shown.State, r.shown.Outcome = "", "", outcomeOf(result); result.Status == agent.NeedsInput {
			r.shown.Outcome = "That task is paused. It can be resumed where it was started."
		}
	})
	return result
}

// update is for the run's own goroutine.
func (r *watchedRun) update(change func()) {
	defer r.news.raise()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shown.Task, r.shown.LastStep = taskOf(turn{Task: r.state.Task, History: r.state.History}), lastStep(r.state.Steps)
	change()
}

// ask returns the page's answer or the other's, whichever comes first.
func (r *watchedRun) ask(ctx context.Context, question string, other func(context.Context, string) (string, error)) (string, error) {
	answers := make(chan string, 1)
	r.update(func() {
		r.questions++
		r.answers, r.shown.State, r.shown.Question = answers, Question, &asking{r.questions, question, r.state.AsksApproval()}
	})
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	var text string
	var err error
	var asked sync.WaitGroup
	asked.Go(func() {
		defer cancel()
		text, err = other(waiting, question)
	})
	select {
	case given := <-answers:
		answers <- given
	case <-waiting.Done():
	}
	cancel()
	asked.Wait()
	// From here on the page's answer is refused, so one that it was told has been taken is the one that counts.
	r.update(func() { r.shown.State, r.shown.Question = Running, nil })
	if len(answers) > 0 {
		return <-answers, nil
	}
	return text, err
}

// outwaitPerson fails when the person has gone, or has taken too long.
func (r *watchedRun) outwaitPerson(ctx context.Context, _ string) (string, error) {
	for asked, seen := time.Now(), time.Now(); ; {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(absenceCheck):
		}
		now := r.catalog.Live().Attendance()
		if now.Open {
			seen = time.Now()
		}
		if !now.Served || time.Since(seen) > maxAbsence || time.Since(asked) > maxPageWait {
			return "", errNobody
		}
	}
}

func (r *watchedRun) view() chatView {
	r.mu.Lock()
	defer r.mu.Unlock()
	shown := r.shown
	shown.Unread = slices.Clone(shown.Unread)
	return chatView{IsRun: true, Tasks: []taskView{shown}}
}

func (r *watchedRun) answer(_ string, question int, text string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shown.Question == nil || r.shown.Question.Number != question {
		return errNotAsked()
	}
	r.shown.State, r.shown.Question = Running, nil
	r.answers <- text
	return nil
}

func (r *watchedRun) steer(_, text string) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shown.State == "" {
		return errEnded()
	}
	r.shown.Unread, err = withUnread(r.shown.Unread, text)
	return err
}

func (r *watchedRun) halt(string) error {
	r.stop()
	return nil
}
