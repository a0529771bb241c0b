package tool

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/tabrein/tabrein/supervisor/internal/front/task"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

const (
	defaultTaskWaitMS = 30_000
	// maxShownSteps bounds the steps in a status's text, and maxStepBytes each of them.
	maxShownSteps = 20
	maxStepBytes  = 300
)

// offerTasks adds the task tools, if there is a provider.
func (c *Catalog) offerTasks() (err error) {
	settings := c.pool.Settings()
	if settings.Provider == nil {
		return nil
	}
	if c.model, err = provider.New(*settings.Provider, c.pool.Vault()); err != nil {
		return err
	}
	c.tools = append(c.tools, taskTools()...)
	c.tasks = task.New(c.life, task.Options{Browser: c.Browser, Model: c.model, Dir: filepath.Join(settings.StateDir, "chats"), HasCurrentTab: settings.Browser.SharesUsersContext()})
	return nil
}

type inTask struct {
	TaskID string `json:"task_id" max:"100"`
}

type taskStartArgs struct {
	Task       string `json:"task" required:"true"`
	URL        string `json:"url" max:"16384"`
	Background *bool  `json:"background" doc:"false: the user's current tab"`
}

type taskStatusArgs struct {
	inTask
	WaitMS *int `json:"wait_ms" min:"0" max:"55000"`
}

type taskReplyArgs struct {
	inTask
	Text string `json:"text" required:"true"`
}

type taskChatArgs struct {
	Action string `json:"action" required:"true" enum:"new,compact"`
}

func taskTools() []definition {
	return []definition{
		defineTask(spec{Name: "task_start", Summary: "Hand a goal to Tabrein's own model; returns at once.", Effect: mutates},
			func(_ context.Context, c *Catalog, in taskStartArgs) (task.Status, error) {
				if _, err := c.Model(); err != nil {
					return task.Status{}, err
				}
				return c.tasks.Start(task.Request{Task: in.Task, URL: in.URL, Foreground: in.Background != nil && !*in.Background})
			}),
		defineTask(spec{Name: "task_status", Summary: "Wait for a task's next steps, question or answer.", Effect: reads},
			func(ctx context.Context, c *Catalog, in taskStatusArgs) (task.Status, error) {
				return c.tasks.Status(ctx, in.TaskID, time.Duration(*cmp.Or(in.WaitMS, new(defaultTaskWaitMS)))*time.Millisecond)
			}),
		defineTask(spec{Name: "task_reply", Summary: `Answer a task's question, or steer it. "yes" approves: ask your user first.`, Effect: mutates},
			func(_ context.Context, c *Catalog, in taskReplyArgs) (task.Status, error) {
				return c.tasks.Reply(in.TaskID, in.Text)
			}),
		defineTask(spec{Name: "task_stop", Summary: "Stop or dequeue a task.", Effect: browses},
			func(ctx context.Context, c *Catalog, in inTask) (task.Status, error) {
				return c.tasks.Stop(ctx, in.TaskID)
			}),
		defineOnCatalog(spec{Name: "task_chat", Summary: "Tasks continue one chat: start a new one, or shorten it.", Effect: browses},
			func(c *Catalog, in taskChatArgs) ([]*session.Turn, handler, error) {
				change := c.tasks.Compact
				if in.Action == "new" {
					change = c.tasks.NewChat
				}
				return nil, func(context.Context) (result, error) {
					status, err := change()
					return chatResult{status}, err
				}, nil
			}),
	}
}

func defineTask[A any](s spec, run func(context.Context, *Catalog, A) (task.Status, error)) definition {
	return defineOnCatalog(s, func(c *Catalog, in A) ([]*session.Turn, handler, error) {
		return nil, func(ctx context.Context) (result, error) {
			status, err := run(ctx, c, in)
			return taskResult{status}, err
		}, nil
	})
}

type taskResult struct{ task.Status }

// write indents the model's words, which may repeat a page's.
func (r taskResult) write(w *writer) {
	w.line("%s %s, session %s", r.ID, r.State, r.SessionID)
	quote := func(label, text string) {
		if text != "" {
			w.line("%s:", label)
			w.indented(text)
		}
	}
	if r.Note != "" {
		w.line("%s", r.Note)
	}
	quote("plan", r.Plan)
	left := max(0, len(r.Steps)-maxShownSteps)
	if left > 0 {
		w.line("… %d earlier calls", left)
	}
	for _, step := range r.Steps[left:] {
		w.line("%d. %s", step.Step, w.sentence(step.String(), maxStepBytes))
	}
	quote("question", r.Question)
	quote("answer", r.Answer)
	if r.Reason != nil {
		w.line("%s", r.Reason)
	}
}

type chatResult struct{ task.ChatStatus }

func (r chatResult) write(w *writer) {
	w.line("tasks: %d, prompt: %d bytes, transcript: %s", r.Tasks, r.PromptBytes, cmp.Or(r.Path, "in memory"))
}
