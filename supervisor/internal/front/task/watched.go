package task

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/front/agent"
	"github.com/tabrein/tabrein/supervisor/internal/history"
	"github.com/tabrein/tabrein/supervisor/internal/live"
)

// maxShownTasks bounds the tasks of a chat that the watch page gets, beside those that are queued.
const maxShownTasks = 50

// watched is a queue or a run, as a person works with it in `tabrein watch`.
type watched interface {
	view() chatView
	// answer needs the question's number, so that it can approve nothing that its sender has not seen.
	answer(id string, question int, text string) error
	// steer is never taken for an answer.
	steer(id, text string) error
	halt(id string) error
}

// chatView is what the page shows of it.
type chatView struct {
	Folder string `json:"folder"`
	Model  string `json:"model"`
	// AllowedOrigins is nil without a list.
	AllowedOrigins []string `json:"allowed_origins"`
	// Client is the name of an HTTP client.
	Client string `json:"client,omitempty"`
	IsRun  bool   `json:"is_run"`
	// Unused says that its server has not taken the chat yet, so that another may show the same.
	Unused  bool       `json:"unused"`
	Problem string     `json:"problem,omitempty"`
	Earlier int        `json:"earlier"` // tasks that are left out
	Tasks   []taskView `json:"tasks"`
}

// taskView has an ID and a State until the task has ended.
type taskView struct {
	history.Task
	ID        string   `json:"task_id,omitempty"`
	SessionID string   `json:"session_id,omitempty"`
	State     string   `json:"state,omitempty"`
	LastStep  string   `json:"summary,omitempty"`
	Unread    []string `json:"unread,omitempty"`
	Question  *asking  `json:"question,omitempty"`
}

// asking is a question that is open.
type asking struct {
	Number   int    `json:"number"`
	Text     string `json:"text"`
	Approves bool   `json:"approves"` // a yes lets an action through
}

func lastStep(steps []agent.Step) string {
	if len(steps) == 0 {
		return ""
	}
	return agent.Line(steps[len(steps)-1].String(), maxStepBytes)
}

func errNotAsked() error {
	return fault.Errorf(fault.NotFound, "That question is no longer open.").WithHint("Your answer was not passed on.")
}

// signal tells of changes. Its zero value is ready.
type signal struct {
	mu   sync.Mutex
	next chan struct{} // nil while nobody waits
}

func (s *signal) raise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

func (s *signal) await() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

type pageArgs struct {
	ID       string `json:"task_id"`
	Question int    `json:"question"`
	Text     string `json:"text"`
	URL      string `json:"url"`
}

// show puts w on the page until end is called. start is nil if no task can be added.
func show(c *catalog.Catalog, w watched, news *signal, start func(Request) (Status, error)) (end func()) {
	settings, filter := c.Settings(), c.Filter()
	return c.Live().Show("chat", func(v *live.Viewing) {
		v.Follow("chat", func(ctx context.Context, send func(any)) {
			_ = c.HideCredentials() // One that cannot be hidden fails when it is filled.
			for isLast := false; !isLast; {
				isLast = ctx.Err() != nil // The end may have overtaken the last change.
				changed := news.await()
				view := w.view()
				view.Folder, view.Model = settings.WorkDir, settings.Provider.Model
				if settings.Policy.Restricted() {
					view.AllowedOrigins = append([]string{}, settings.Policy.Allowed.Strings()...)
				}
				raw, _ := json.Marshal(view)
				send(filter.JSON(raw))
				select {
				case <-changed:
				case <-ctx.Done():
				}
			}
		})
		handle := func(name string, do func(pageArgs) error) {
			live.Handle(v, name, func(_ context.Context, in pageArgs) (protocol.None, error) {
				defer news.raise()
				if err := do(in); err != nil {
					return protocol.None{}, filter.Error(err)
				}
				return protocol.None{}, nil
			})
		}
		withText := func(do func(pageArgs) error) func(pageArgs) error {
			return func(in pageArgs) error {
				if err := agent.CheckText("The text", in.Text); err != nil {
					return err
				}
				return do(in)
			}
		}
		handle("answer", withText(func(in pageArgs) error { return w.answer(in.ID, in.Question, in.Text) }))
		handle("steer", withText(func(in pageArgs) error { return w.steer(in.ID, in.Text) }))
		handle("stop", func(in pageArgs) error { return w.halt(in.ID) })
		if start != nil {
			handle("start", func(in pageArgs) error {
				_, err := start(Request{Task: in.Text, URL: in.URL})
				return err
			})
		}
	})
}
