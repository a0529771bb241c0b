package task

import (
	"cmp"
	"context"
	"time"

	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

const (
	defaultWaitMS = 30_000
	// maxShownSteps bounds the steps in a status's text, and maxStepBytes each of them.
	maxShownSteps = 20
	maxStepBytes  = 300
)

// Offer returns the tasks of a catalog that has a provider.
func Offer(c *catalog.Catalog) catalog.Tasks {
	q := newQueue(c, func() (model, error) { return c.Model() })
	context.AfterFunc(q.life, show(c, q, &q.watchers, q.Start))
	return q
}

// AllTools describes every tool that a catalog with tasks offers. They are not for calling.
func AllTools() []tools.Definition { return append(catalog.Builtin(), new(Queue).Tools()...) }

// SpecOf returns the traits of a tool. An unknown one has none.
func SpecOf(name string) tools.Spec {
	for _, t := range AllTools() {
		if t.Name == name {
			return t.Spec
		}
	}
	return tools.Spec{}
}

type inTask struct {
	TaskID string `json:"task_id" max:"100"`
}

type startArgs struct {
	Task       string `json:"task" required:"true"`
	URL        string `json:"url" max:"16384"`
	Background *bool  `json:"background" doc:"false: the user's current tab"`
}

type statusArgs struct {
	inTask
	WaitMS *int `json:"wait_ms" min:"0" max:"55000"`
}

type replyArgs struct {
	inTask
	Text string `json:"text" required:"true"`
}

type chatArgs struct {
	Action string `json:"action" required:"true" enum:"new,compact"`
}

// Tools are the ways in to the queue.
func (q *Queue) Tools() []tools.Definition {
	see := []string{"runs.md"}
	return []tools.Definition{
		tools.DefineSessionless(tools.Spec{
			Name: "task_start", Summary: "Hand a goal to Tabrein's own model; returns at once.", FreshRoots: true, See: see,
			Positional: []string{"task..."},
			Shell:      tools.Help{Usage: "TASK|-", Examples: []string{"task-start Refund order 2777 --url localhost:3000"}},
		}, func(_ context.Context, in startArgs) (Status, error) {
			return q.Start(Request{Task: in.Task, URL: in.URL, Foreground: in.Background != nil && !*in.Background})
		}),
		tools.DefineSessionless(tools.Spec{
			Name: "task_status", Summary: "Wait for a task's next steps, question or answer.", Effect: tools.Reads, WindsUp: true, See: see,
			Positional: []string{"task_id"}, Shell: tools.Help{Usage: "[ID]"},
		}, func(ctx context.Context, in statusArgs) (Status, error) {
			return q.Status(ctx, in.TaskID, time.Duration(*cmp.Or(in.WaitMS, new(defaultWaitMS)))*time.Millisecond)
		}),
		tools.DefineSessionless(tools.Spec{
			Name: "task_reply", Summary: `Answer a task's question, or steer it. "yes" approves: ask your user first.`, See: see,
			Positional: []string{"text..."}, Shell: tools.Help{Usage: "TEXT|-", Examples: []string{"task-reply yes"}},
		}, func(ctx context.Context, in replyArgs) (Status, error) { return q.Reply(ctx, in.TaskID, in.Text) }),
		tools.DefineSessionless(tools.Spec{
			Name: "task_stop", Summary: "Stop or dequeue a task.", Effect: tools.Browses, WindsUp: true, See: see,
			Positional: []string{"task_id"}, Shell: tools.Help{Usage: "[ID]"},
		}, func(ctx context.Context, in inTask) (Status, error) { return q.Stop(ctx, in.TaskID) }),
		tools.DefineSessionless(tools.Spec{
			Name: "task_chat", Summary: "Tasks continue one chat: start a new one, or shorten it.", Effect: tools.Browses, See: see,
			Positional: []string{"action"},
			Shell: tools.Help{Usage: "new|compact", Short: "Start a new chat for tasks, or shorten this one",
				Examples: []string{"task-chat new"}},
		}, func(ctx context.Context, in chatArgs) (ChatStatus, error) {
			if in.Action == "new" {
				return q.NewChat()
			}
			return q.Compact(ctx)
		}),
	}
}

// Render indents the model's words, which may repeat a page's.
func (r Status) Render(w *tools.Writer) {
	w.Line("%s %s, session %s", r.ID, r.State, r.SessionID)
	quote := func(label, text string) {
		if text != "" {
			w.Line("%s:", label)
			w.Indented(text)
		}
	}
	if r.Note != "" {
		w.Line("%s", r.Note)
	}
	quote("plan", r.Plan)
	left := max(0, len(r.Steps)-maxShownSteps)
	if left > 0 {
		w.Line("… %d earlier calls", left)
	}
	for _, step := range r.Steps[left:] {
		w.Line("%d. %s", step.Step, w.Sentence(step.String(), maxStepBytes))
	}
	quote("question", r.Question)
	quote("answer", r.Answer)
	if r.Reason != nil {
		w.Line("%s", r.Reason)
	}
}

// Render writes the reply of task_chat.
func (r ChatStatus) Render(w *tools.Writer) {
	w.Line("tasks: %d, prompt: %d bytes, transcript: %s", r.Tasks, r.PromptBytes, cmp.Or(r.Path, "in memory"))
	if r.Note != "" {
		w.Line("%s", r.Note)
	}
	if r.Summary != "" {
		w.Line("summary:")
		w.Indented(r.Summary)
	}
}
