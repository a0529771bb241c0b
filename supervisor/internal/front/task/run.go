package task

import (
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/front/agent"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

// drain runs j and the tasks after it. A task ends, and the next begins, under one lock.
func (q *Queue) drain(j *job) {
	for j != nil {
		result := q.run(j)
		q.mu.Lock()
		j.end(result)
		j = nil
		if i := slices.IndexFunc(q.jobs, func(next *job) bool { return next.State == Queued }); i >= 0 {
			j = q.jobs[i]
			j.State = Running
			j.announce()
		} else if q.working = false; q.life.Err() != nil {
			q.chat.close()
		}
		q.mu.Unlock()
	}
}

func (q *Queue) run(j *job) (result agent.Result) {
	defer j.stop()
	defer func() {
		// One task must not end the server, and with it every session.
		if cause := recover(); cause != nil {
			result.Error = fault.Errorf(fault.ActionFailed, "Tabrein failed in a task: %v.", cause).WithHint("This is a bug; please report it.")
		}
	}()
	if j.life.Err() != nil {
		return agent.Result{Error: errDequeued()}
	}
	if j.foreground {
		// The user's tab is attached to one session at a time.
		if q.inUserTab != "" {
			q.catalog.Pin(q.inUserTab).Close()
		}
		q.inUserTab = j.SessionID
	}
	change := func(edit func()) {
		q.mu.Lock()
		defer q.mu.Unlock()
		edit()
		j.announce()
	}
	if q.chat.isLong() {
		// A chat that cannot be saved fails the task at its first step.
		counted, used := provider.Counting(j.life)
		_, _ = q.chat.compact(counted, func() (model, error) { return j.model, nil })
		j.run.Usage.Add(used())
	}
	q.mu.Lock()
	earlier := q.chat.begin(j.run.Task)
	j.hasTurn = true
	q.mu.Unlock()
	result = agent.Run(j.life, agent.Options{
		Browser: q.catalog.Pin(j.SessionID), Model: j.model, CurrentTab: j.foreground,
		Earlier: earlier,
		Save: func(s *agent.State) error {
			defer q.watchers.raise()
			return q.chat.follow(s)
		},
		OnPlan: func(plan string) { change(func() { j.Plan = plan }) },
		OnStep: func(step agent.Step) { change(func() { j.Steps = append(j.Steps, step) }) },
		Steering: func() (texts []string) {
			q.mu.Lock()
			defer q.mu.Unlock()
			texts, j.unread = j.unread, nil
			return texts
		},
		Ask: func(ctx context.Context, question string) (string, error) { return q.ask(ctx, j, question, "") },
		AskAboutWrite: func(ctx context.Context, question, writeID string) (string, error) {
			return q.ask(ctx, j, question, writeID)
		},
	}, j.run)
	if result.Status == agent.NeedsInput {
		result.Error = fault.Errorf(fault.Cancelled, "The task was stopped.").WithHint("Its steps say what was done.")
		if result.Reconcile {
			result.Error.Hint = result.Question
		}
	}
	if err := q.chat.end(j.run, result); err != nil && result.Error == nil {
		change(func() { j.Note = err.Error() })
	}
	return result
}

// ask waits for Reply. The task goes on without one if the write that it is about is answered elsewhere.
func (q *Queue) ask(ctx context.Context, j *job, question, writeID string) (string, error) {
	q.mu.Lock()
	j.State, j.Question, j.heldWrite = Question, question, writeID
	j.questions, j.approves = j.questions+1, j.run.AsksApproval()
	j.announce()
	q.mu.Unlock()
	select {
	case text := <-j.answers:
		return text, nil
	case <-ctx.Done():
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	select {
	case text := <-j.answers: // It must not be left for the next question.
		j.unread = append(j.unread, text)
	default:
	}
	j.State, j.Question = Running, ""
	j.announce()
	return "", ctx.Err()
}

func (j *job) end(result agent.Result) {
	j.State, j.Question, j.run = Done, "", nil
	j.Answer, j.Reason, j.Usage = agent.AnswerText(result.Answer), result.Error, &result.Usage
	if result.Error != nil {
		j.State = Error
	}
	if len(j.unread) > 0 {
		j.Note, j.unread = "The task ended before it read the last reply.", nil
	}
	j.announce()
}
