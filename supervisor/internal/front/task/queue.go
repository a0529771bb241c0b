// Package task runs one client's delegated tasks in turn, as one stored chat. It must never show a
// client another's task or chat, or take a reply for the answer to a question that was not yet shown.
package task

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/front/agent"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

const (
	// maxWaiting bounds the tasks that have not ended, and maxEnded those that are remembered after.
	maxWaiting = 16
	maxEnded   = 64
	// maxUnread bounds the replies that wait for a task's next call.
	maxUnread = 16
)

// The states of a task.
const (
	Queued   = "queued"
	Running  = "running"
	Question = "question"
	Done     = "done"
	Error    = "error"
)

// Request is a task to start.
type Request struct {
	Task, URL  string
	Foreground bool
}

// Status is what a client is told of a task.
type Status struct {
	ID        string       `json:"task_id"`
	SessionID string       `json:"session_id"`
	State     string       `json:"state"`
	Plan      string       `json:"plan,omitempty"`
	Steps     []agent.Step `json:"steps"`
	Question  string       `json:"question,omitempty"`
	Answer    string       `json:"answer,omitempty"`
	// Reason says why the state is Error.
	Reason *fault.Error `json:"reason,omitempty"`
	// Note is about the call that this answers, or a reply that came too late.
	Note  string          `json:"note,omitempty"`
	Usage *provider.Usage `json:"model_usage,omitempty"`
}

// Ended reports whether nothing more will happen.
func (s Status) Ended() bool { return s.State == Done || s.State == Error }

// job is a task. The queue's lock guards its Status and the fields after it.
type job struct {
	run        *agent.State
	model      model
	foreground bool
	life       context.Context
	stop       context.CancelFunc
	answers    chan string
	task       string
	watchers   *signal

	Status
	unread []string
	// questions counts those that it has asked. approves is of the last.
	questions int
	approves  bool
	hasTurn   bool // the chat's last turn is its own
	// heldWrite is the id of the write that the question is about, if only a person may let that be sent.
	heldWrite string
	// news is set until the client has been told of the latest change, and changed is closed by the next.
	news    bool
	changed chan struct{}
}

// Queue is one client's tasks. It is safe for concurrent use.
type Queue struct {
	catalog *catalog.Catalog
	// model fails if the provider is not ready.
	model func() (model, error)
	life  context.Context
	stop  context.CancelFunc
	work  sync.WaitGroup
	chat  chat
	// watchers are the pages of `tabrein watch`.
	watchers signal
	// inUserTab is the session that last had the user's current tab. Only the running task uses it.
	inUserTab string

	mu      sync.Mutex
	jobs    []*job // oldest first
	started int
	working bool
	// session is where the chat's background tasks run, each going on from the last.
	session string
}

// newQueue starts nothing. Tasks stop with the catalog, or with Close.
func newQueue(c *catalog.Catalog, ready func() (model, error)) *Queue {
	q := &Queue{catalog: c, model: ready, session: newSession()}
	q.chat.dir, q.chat.filter = chatsDir(c.Settings().StateDir), c.Filter()
	q.life, q.stop = context.WithCancel(c.Life())
	q.work.Add(1)
	context.AfterFunc(q.life, func() {
		defer q.work.Done()
		q.mu.Lock()
		defer q.mu.Unlock()
		if !q.working {
			q.chat.close()
		}
	})
	return q
}

// newSession names a session that is none of the client's own.
func newSession() string { return "task-" + strings.ToLower(rand.Text()[:6]) }

// SetClient says whose stored chat the tasks continue. It has no effect once the chat is in use.
func (q *Queue) SetClient(identity string) {
	q.chat.setClient(identity)
	q.watchers.raise()
}

// Close stops every task, and waits for that. It may be called again.
func (q *Queue) Close() {
	// Under the lock, so that whoever finds the queue alive has joined work before it is awaited.
	q.mu.Lock()
	q.stop()
	q.mu.Unlock()
	q.work.Wait()
}

// Start queues a task, and returns at once.
func (q *Queue) Start(r Request) (Status, error) {
	model, err := q.model()
	if err != nil {
		return Status{}, err
	}
	run, err := agent.NewState(agent.Goal{Task: r.Task, StartURL: r.URL})
	if err != nil {
		return Status{}, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.usable(); err != nil {
		return Status{}, err
	}
	if err := q.chat.open(); err != nil {
		return Status{}, err
	}
	if q.waiting() >= maxWaiting {
		return Status{}, fault.Errorf(fault.LimitExceeded, "%d tasks have not ended, which is the limit.", maxWaiting).
			WithHint("Wait for one, or use task_stop.")
	}
	q.started++
	foreground := r.Foreground && q.catalog.Settings().Browser.SharesUsersContext()
	j := &job{run: run, model: model, foreground: foreground, answers: make(chan string, 1), changed: make(chan struct{})}
	j.task, j.watchers = r.Task, &q.watchers
	defer q.watchers.raise()
	j.life, j.stop = context.WithCancel(q.life)
	j.Status = Status{ID: "task" + strconv.Itoa(q.started), SessionID: q.session, State: Queued}
	if j.foreground {
		j.SessionID = newSession()
	}
	if q.jobs = append(q.jobs, j); len(q.jobs)-q.waiting() > maxEnded {
		i := slices.IndexFunc(q.jobs, (*job).Ended)
		q.jobs = slices.Delete(q.jobs, i, i+1)
	}
	if !q.working {
		q.working, j.State = true, Running
		q.work.Go(func() { q.drain(j) })
	}
	return j.Status, nil
}

func (q *Queue) usable() error {
	if q.life.Err() != nil {
		return fault.ShuttingDown()
	}
	return nil
}

func (q *Queue) waiting() (n int) {
	for _, j := range q.jobs {
		if !j.Ended() {
			n++
		}
	}
	return n
}

// find takes no id to mean the only task that has not ended, or else the last.
func (q *Queue) find(id string) (*job, error) {
	if id = strings.TrimSpace(id); id == "" && q.waiting() > 1 {
		return nil, fault.Errorf(fault.InvalidArgument, "%d tasks have not ended.", q.waiting()).WithHint("Say which with task_id.")
	}
	for _, j := range slices.Backward(q.jobs) {
		if strings.EqualFold(j.ID, id) || id == "" && (!j.Ended() || q.waiting() == 0) {
			return j, nil
		}
	}
	return nil, fault.Errorf(fault.NotFound, "There is no such task.").
		WithHint("Give a task_id from task_start; the last %d that ended are kept.", maxEnded)
}

// Status waits until there is news of the task, unless it has ended or has a question.
func (q *Queue) Status(ctx context.Context, id string, wait time.Duration) (Status, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	j, err := q.find(id)
	if err != nil {
		return Status{}, err
	}
	limited, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	q.await(limited, j, func() bool { return j.news || j.Ended() || j.State == Question })
	if ctx.Err() != nil {
		// Nobody reads this reply, so a question has not been shown.
		return Status{}, fault.Errorf(fault.Cancelled, "The call was cancelled.").WithHint("The task goes on.")
	}
	return j.tell(""), nil
}

// await lets go of the lock while it waits.
func (q *Queue) await(ctx context.Context, j *job, holds func() bool) {
	for !holds() && ctx.Err() == nil {
		changed := j.changed
		q.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		q.mu.Lock()
	}
}

func (j *job) tell(note string) Status {
	status := j.Status
	j.news, status.Steps, status.Note = false, slices.Clone(j.Steps), cmp.Or(note, j.Note)
	return status
}

func (j *job) announce() {
	j.watchers.raise()
	close(j.changed)
	j.news, j.changed = true, make(chan struct{})
}

// Reply answers the task's question, or else steers it before its next call. Its caller may be a model, so
// a yes to a held write only has the client ask a person.
func (q *Queue) Reply(ctx context.Context, id, text string) (Status, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	j, err := q.find(id)
	if err != nil || j.State != Question || j.news || j.heldWrite == "" || !agent.Agrees(text) {
		return q.passOn(id, text)
	}
	write, session := j.heldWrite, j.SessionID
	q.mu.Unlock()
	held, err := q.catalog.Writes(session)
	waits := false
	if err == nil {
		err = held.Ask(ctx, write, nil)
		waits = slices.ContainsFunc(held.Held(ctx), func(w writes.Write) bool { return w.ID == write })
	}
	q.mu.Lock()
	if waits {
		return j.tell("Only a person can let this write be sent: ask the user to answer in `tabrein watch`. Any other reply refuses it."), err
	}
	q.await(ctx, j, func() bool { return j.State != Question || j.heldWrite != write })
	return j.tell("the person has answered"), err
}

func (q *Queue) passOn(id, text string) (Status, error) {
	if err := agent.CheckText("text", text); err != nil {
		return Status{}, err
	}
	defer q.watchers.raise()
	j, err := q.find(id)
	switch {
	case err != nil:
		return Status{}, err
	case j.Ended():
		return Status{}, fault.Errorf(fault.InvalidArgument, "The task has ended.").WithHint("task_start goes on with the same chat.")
	case j.State == Question && j.news:
		// An "ok" that was meant to steer must not approve what its sender has never seen.
		return j.tell("The reply was not passed on, because the task has just asked this. Reply again."), nil
	case j.State == Question:
		j.State, j.Question = Running, ""
		j.answers <- text
		return j.tell("answered"), nil
	case len(j.unread) >= maxUnread:
		return Status{}, fault.Errorf(fault.LimitExceeded, "%d replies wait for the task's next call.", maxUnread).
			WithHint("Wait with task_status.")
	}
	j.unread = append(j.unread, text)
	return j.tell("the task will read this before its next call"), nil
}

// Stop dequeues a task, or stops it and waits for that.
func (q *Queue) Stop(ctx context.Context, id string) (Status, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	j, err := q.find(id)
	if err != nil {
		return Status{}, err
	}
	if j.stop(); j.State == Queued {
		j.State, j.Reason = Error, errDequeued()
		j.announce()
	}
	q.await(ctx, j, func() bool { return j.Ended() })
	return j.tell(""), nil
}

func errDequeued() *fault.Error {
	return fault.Errorf(fault.Cancelled, "The task was stopped before it began.").WithHint("Nothing was done.")
}

// NewChat forgets the chat, and closes the session that its tasks ran in.
func (q *Queue) NewChat() (ChatStatus, error) {
	defer q.watchers.raise()
	q.mu.Lock()
	old := q.session
	err := q.usable()
	if err == nil && q.waiting() > 0 {
		err = fault.Errorf(fault.InvalidArgument, "A task of this chat has not ended.").WithHint("Wait for it, or use task_stop.")
	}
	var status ChatStatus
	if err == nil {
		status, err = q.chat.clear()
	}
	if err == nil {
		q.session = newSession()
	}
	q.mu.Unlock()
	if err == nil {
		q.catalog.Pin(old).Close()
	}
	return status, err
}

// Compact has the model summarise the tasks that have ended, and tells later ones that in place of their steps.
func (q *Queue) Compact(ctx context.Context) (ChatStatus, error) {
	q.mu.Lock()
	err := q.usable()
	if err == nil {
		err = q.chat.open()
	}
	q.mu.Unlock()
	if err != nil {
		return ChatStatus{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(q.life, cancel)()
	return q.chat.compact(ctx, q.model)
}
