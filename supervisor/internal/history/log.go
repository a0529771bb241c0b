package history

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
)

// maxRecent is how many steps are kept in memory, for someone who begins to follow.
const maxRecent = 200

// Log is the history of a session while it runs. It is safe for concurrent use.
type Log struct {
	mu      sync.Mutex
	file    file
	clean   cleaner
	summary Session
	// keys are the characters that were last pressed one by one.
	keys []rune

	recent    []change // in the order of their last changes
	revision  int
	followers int
	changed   chan struct{} // nil unless someone waits for it
}

type change struct {
	Step
	revision int
}

// Start is what is known of a session when it opens.
type Start struct {
	Name, Via, Goal, URL string
	Folder               *artifacts.Folder
	Filter               release.Filter
}

// Begin starts a history in the session's folder.
func Begin(s Start) *Log {
	l := &Log{file: file{folder: s.Folder, filter: s.Filter}, clean: cleaner{filter: s.Filter}}
	l.summary = Session{
		Name: s.Filter.Own(s.Name), Via: s.Via, Goal: l.clean.goal(s.Goal), URL: l.clean.address(s.URL), Started: now(), State: Open,
	}
	l.publish(true)
	return l
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// End says that the session has ended, for a cause unless it was asked to. The call that ended it may finish later.
func (l *Log) End(cause *fault.Error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.summary.State = Closed; cause != nil {
		l.summary.State, l.summary.Reason = Lost, l.clean.failure(cause, Request{}).Message
	}
	l.publish(true)
}

// SetGoal gives the session another goal. The one before stays among the steps.
func (l *Log) SetGoal(goal string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.summary.Goal
	if goal = l.clean.goal(goal); goal == "" || goal == before {
		return
	}
	if l.summary.Goal = goal; before == "" {
		l.publish(true)
		return
	}
	l.publish(true, l.newStep(Step{Action: "new_goal", Detail: "after: " + before, Outcome: Done}))
}

// hideInGoal takes back from the file what the goal has turned out to give away: a password, or a secret that is new.
func (l *Log) hideInGoal(password string) {
	before := l.summary.Goal
	goal := l.clean.filter.Page(before)
	if password = strings.TrimSpace(password); password != "" {
		goal = strings.ReplaceAll(goal, password, redact.Hidden())
	}
	if goal != before {
		l.summary.Goal = goal
		l.file.replace(before, goal)
	}
}

// Note adds a step that is no call, such as a person's taking over.
func (l *Log) Note(action, detail string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.publish(true, l.newStep(Step{Action: action, Detail: l.clean.text(detail), Outcome: Done}))
}

// Typed keeps the echoes of a value out of all that follows. Single characters in a row count as one value.
func (l *Log) Typed(value string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.learn(value)
}

func (l *Log) learn(value string) {
	if utf8.RuneCountInString(value) != 1 {
		l.keys = nil
		l.clean.typed.add(value)
		return
	}
	// The keys of one field run on into the next one's, so a value may begin at any of them.
	l.keys = append(l.keys[max(0, len(l.keys)+1-pieceLength):], []rune(value)...)
	for from := range l.keys {
		l.clean.typed.add(string(l.keys[from:]))
	}
}

func (l *Log) newStep(s Step) Step {
	l.summary.Count++
	s.N, s.Time = l.summary.Count, now()
	return s
}

// publish tells followers of the summary and of these steps, and if asked the file too.
func (l *Log) publish(store bool, steps ...Step) {
	l.revision++
	l.summary.Updated = now()
	for _, step := range steps {
		l.recent = append(slices.DeleteFunc(l.recent, func(c change) bool { return c.N == step.N }), change{step, l.revision})
	}
	l.recent = l.recent[max(0, len(l.recent)-maxRecent):]
	if store {
		l.file.add(l.summary, steps)
	}
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
}

// Summary is the session without its steps.
func (l *Log) Summary() Session {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.summary
}

// IsFollowed reports whether anyone would hear of a step before its call has ended.
func (l *Log) IsFollowed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.followers > 0
}

// Follow yields the session with its recent steps, and after each change with the steps that changed, until ctx ends.
// A step takes the place of an earlier one with its N. A slow follower gets several changes as one.
func (l *Log) Follow(ctx context.Context) iter.Seq[Session] {
	return func(yield func(Session) bool) {
		l.countFollower(1)
		defer l.countFollower(-1)
		for seen := 0; ; {
			news, changed := l.since(&seen)
			if !yield(news) {
				return
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	}
}

func (l *Log) countFollower(n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.followers += n
}

func (l *Log) since(seen *int) (Session, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	news := l.summary
	for _, c := range l.recent {
		if c.revision > *seen {
			news.Steps = append(news.Steps, c.Step)
		}
	}
	slices.SortFunc(news.Steps, byNumber)
	if *seen = l.revision; l.changed == nil {
		l.changed = make(chan struct{})
	}
	return news, l.changed
}

func byNumber(a, b Step) int { return cmp.Compare(a.N, b.N) }
