package task

import (
	"context"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/history"
)

func (q *Queue) view() chatView {
	q.mu.Lock()
	defer q.mu.Unlock()
	view := q.chat.view()
	for _, j := range q.jobs {
		if j.Ended() {
			continue
		}
		shown := taskView{Task: history.Task{Task: j.task}}
		if last := len(view.Tasks) - 1; j.hasTurn && last >= 0 {
			shown.Messages, view.Tasks = view.Tasks[last].Messages, view.Tasks[:last]
		}
		shown.ID, shown.SessionID, shown.State = j.ID, j.SessionID, j.State
		shown.LastStep, shown.Unread = lastStep(j.Steps), slices.Clone(j.unread)
		if j.State == Question {
			shown.Question = &asking{j.questions, j.Question, j.approves}
		}
		view.Tasks = append(view.Tasks, shown)
	}
	return view
}

// view takes no claim on a chat that is not in use yet, which would leave another server of the client with an empty one.
func (c *chat) view() (view chatView) {
	c.mu.Lock()
	defer c.mu.Unlock()
	turns := c.turns
	for n := 1; !c.loaded && c.client != "" && n <= maxServers; n++ {
		if path := c.file(n); path == c.path || !userfile.IsClaimed(path) {
			stored, err := readTranscript(path)
			if turns = stored.Tasks; err != nil {
				view.Problem = err.Error()
			}
			break
		}
	}
	if name, overHTTP := strings.CutPrefix(c.client, "http "); overHTTP {
		view.Client = name
	}
	view.Unused, view.Earlier, view.Tasks = !c.loaded, max(0, len(turns)-maxShownTasks), []taskView{}
	for _, t := range turns[view.Earlier:] {
		view.Tasks = append(view.Tasks, taskView{Task: taskOf(t)})
	}
	return view
}

// unfinished needs the lock. Unlike find, it takes no task for the only one.
func (q *Queue) unfinished(id string) (*job, error) {
	if i := slices.IndexFunc(q.jobs, func(j *job) bool { return j.ID == id && !j.Ended() }); i >= 0 {
		return q.jobs[i], nil
	}
	return nil, errEnded()
}

func errEnded() error {
	return fault.Errorf(fault.NotFound, "The task has ended.").WithHint("Nothing was passed on.")
}

func (q *Queue) answer(id string, question int, text string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	j, err := q.unfinished(id)
	if err != nil || j.State != Question || j.questions != question {
		return errNotAsked()
	}
	j.State, j.Question = Running, ""
	j.answers <- text
	j.announce()
	return nil
}

func (q *Queue) steer(id, text string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	j, err := q.unfinished(id)
	if err == nil {
		j.unread, err = withUnread(j.unread, text)
	}
	return err
}

func withUnread(unread []string, text string) ([]string, error) {
	if len(unread) >= maxUnread {
		return unread, fault.Errorf(fault.LimitExceeded, "%d messages wait for the task's next call.", maxUnread).
			WithHint("Wait until it has read them.")
	}
	return append(unread, text), nil
}

func (q *Queue) halt(id string) error {
	if id == "" {
		return errEnded()
	}
	// The page sees the task end, and need not wait for that.
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_, err := q.Stop(ctx, id)
	return err
}
