package background

import (
	"context"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/task"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

const (
	// answerTimeout bounds the wait for a supervisor to start, to greet, or to make way for another.
	answerTimeout = 30 * time.Second
	// maxStarts bounds how often one call starts a supervisor.
	maxStarts = 3
	// retryPause is the mean wait between two looks at a supervisor that is starting or ending.
	retryPause = 10 * time.Millisecond
)

// Client makes one call to a project's supervisor.
type Client struct {
	Project config.Project
	Version string
	// Flags are the settings flags of this call, as config.Flags.Args writes them.
	Flags []string

	// Notices are for the user: what the settings ignore, and what became of the supervisor.
	Notices []string
	// Inherited names the flags that are in force from earlier calls.
	Inherited []string

	socket  socket
	retired *greeting // of the supervisor that made way
	staying string    // the build and fingerprint of one that did not, and takes the call
	starts  int
}

// Call starts a supervisor if none runs, or if the one that does has no session, and other settings or another build.
// Ending ctx cancels the tool, whose reply then says how far it got.
func (c *Client) Call(ctx context.Context, call Call) (Reply, error) {
	c.socket = socketOf(c.Project.Root)
	if err := c.socket.prepare(); err != nil {
		return Reply{}, err
	}
	for deadline := time.Now().Add(answerTimeout); time.Now().Before(deadline) && c.starts <= maxStarts; {
		l, err := c.socket.dial(ctx)
		var reply *Reply
		started := false
		if l != nil {
			reply, err = c.use(ctx, l, call, deadline)
			l.Close()
		} else if err == nil {
			started, err = c.start(ctx)
		}
		if err == nil && reply == nil && !started {
			err = pause(ctx)
		}
		switch {
		case err != nil:
			return Reply{}, err
		case reply != nil:
			return *reply, nil
		}
	}
	return Reply{}, fault.Errorf(fault.ActionFailed, "The background supervisor does not answer, or is busy under other settings.").
		WithHint("Nothing was done. `tabrein stop` ends it.")
}

// pause is of a random length, so that two callers who keep each other waiting fall out of step.
func pause(ctx context.Context) error {
	select {
	case <-time.After(rand.N(2 * retryPause)):
		return nil
	case <-ctx.Done():
		return fault.CallCancelled()
	}
}

// settings returns what this call must run with, given the flags of earlier ones.
func (c *Client) settings(earlier flags) (flags, config.Settings, error) {
	given := config.CommandLine{Dir: c.Project.WorkDir, Args: c.Flags}
	inForce := earlier.with(given)
	if lost := inForce.withheld(); len(lost) > 0 {
		return nil, config.Settings{}, invalid("The last background supervisor had %s, which was not kept because it may hold a secret.",
			strings.Join(lost, ", ")).
			WithHint("Give it again, or run `tabrein stop` to drop all earlier flags.")
	}
	c.Inherited = inForce.beyond(flags{given})
	settings, err := config.LoadProject(c.Project.Root, inForce)
	return inForce, settings, err
}

// start does nothing while another process has the lock.
func (c *Client) start(ctx context.Context) (started bool, err error) {
	lock, err := c.socket.lock()
	if lock == nil {
		return false, err
	}
	defer lock.Close()
	var earlier flags
	if c.retired != nil {
		earlier = c.retired.Flags
	} else if earlier, err = c.socket.kept(); err != nil {
		return false, err
	}
	inForce, _, err := c.settings(earlier)
	if err != nil {
		return false, err
	}
	if dropped := earlier.beyond(inForce); len(dropped) > 0 {
		c.Notices = append(c.Notices, "Dropped, as given for another model service: "+strings.Join(dropped, ", ")+".")
	}
	c.starts++
	c.retired = nil
	return true, c.socket.launch(ctx, lock, startup{c.Project.Root, inForce})
}

// use returns neither a reply nor an error if the call was not sent, and another try is due.
func (c *Client) use(ctx context.Context, l *link, call Call, deadline time.Time) (*Reply, error) {
	var g greeting
	_ = l.SetDeadline(deadline)
	interrupt := context.AfterFunc(ctx, func() { l.Close() })
	err := l.receive(&g)
	if !interrupt() {
		return nil, fault.CallCancelled()
	} else if err != nil {
		return nil, nil //nolint:nilerr // it is ending
	}
	// No setting bears on closing, and it is the way out of a refusal.
	if call.Tool == tools.Close.Name && len(c.Flags) == 0 {
		return c.exchange(ctx, l, request{Op: opCall, Call: call})
	}
	inForce, settings, err := c.settings(g.Flags)
	if err != nil {
		return nil, err
	}
	changed := settings.Fingerprint() != g.Fingerprint
	if (changed || g.Build != buildOf(c.Version)) && c.staying != g.Build+g.Fingerprint {
		return nil, c.retire(l, g, call, changed)
	}
	c.Notices = append(c.Notices, settings.Warnings...)
	if c.starts > 0 && len(c.Inherited) > 0 {
		c.Notices, c.Inherited = append(c.Notices, c.InheritedNote()), nil
	}
	r := request{Op: opCall, Call: call, Variables: secretVariables(settings, os.Environ())}
	if len(c.Flags) > 0 && c.starts == 0 {
		r.Flags = inForce
	}
	return c.exchange(ctx, l, r)
}

// InheritedNote words Inherited for the user.
func (c *Client) InheritedNote() string {
	return "In force from earlier calls, until `tabrein stop`: " + strings.Join(c.Inherited, ", ") + "."
}

// retire asks a supervisor of another build, or with other settings, to make way. One that has sessions
// stays, and gets the call unless that would ignore a change of settings.
func (c *Client) retire(l *link, g greeting, call Call, changed bool) error {
	why := "This is another build of Tabrein than the background supervisor's"
	if changed {
		why = "The settings have changed since the background supervisor started"
		if own := (flags{{Args: c.Flags}}).names(); len(own) > 0 {
			why += " (this call gives " + strings.Join(own, ", ") + ")"
		}
	}
	var r response
	if l.send(request{Op: opRetire}) != nil || l.receive(&r) != nil || r.Busy {
		return nil //nolint:nilerr // it is ending, or may retire on the next try
	}
	open := strings.Join(r.Sessions, ", ")
	onlySaves := len(c.Flags) == 0 && task.SpecOf(call.Tool).Effect == tools.SavesSession
	switch {
	case open == "":
		c.retired, c.Notices = &g, append(c.Notices, why+", so it is restarted.")
	case changed && !onlySaves:
		return invalid("%s, and it has open sessions: %s. Nothing was done.", why, open).
			WithHint("Run `tabrein close --all` and call again, or undo the change to the flags, files or TABREIN_* variables. " +
				"`tabrein state` and `tabrein export` still save a session.")
	default:
		c.staying = g.Build + g.Fingerprint
		c.Notices = append(c.Notices, why+". It goes on as it was until its sessions are closed: "+open+".")
	}
	return nil
}

func (c *Client) exchange(ctx context.Context, l *link, call request) (*Reply, error) {
	var r response
	_ = l.SetDeadline(time.Time{})
	err := l.send(call)
	if err == nil {
		// The supervisor takes the end of our writing, by choice or by death, as a cancellation.
		defer context.AfterFunc(ctx, func() {
			_ = l.CloseWrite()
			_ = l.SetDeadline(time.Now().Add(answerTimeout))
		})()
		err = l.receive(&r)
	}
	switch {
	case err != nil:
		return nil, fault.Errorf(fault.SessionClosed, "The background supervisor gave no reply, and the call may have taken effect.").
			WithHint("If it crashed, %s says why. Open a new session, and look before you repeat the call.", c.socket.logFile())
	case r.Error != nil:
		return nil, r.failure()
	}
	return &r.Reply, nil
}
