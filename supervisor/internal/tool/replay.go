package tool

import (
	"context"
	"slices"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// Replay is a batch from the operator's own file. It has tab_act's guards, but not the limits that
// keep a call within a client's patience, and nobody reads a snapshot after it.
type Replay struct {
	Actions []protocol.Action // each has been validated
	Limit   time.Duration
	// Keep lists the capture actions whose pictures are also saved, by index.
	Keep []int
}

type replayResult struct {
	actResult
	Kept map[int]string `json:"kept,omitempty"` // paths, by index
}

// AdmitReplay queues a batch in the only session. The reply is tab_act's, with "kept".
func (c *Catalog) AdmitReplay(r Replay) *Call {
	turn, err := c.pool.Queue("", session.Use)
	if err != nil {
		return &Call{catalog: c, err: err}
	}
	return &Call{catalog: c, spec: act.spec, turns: []*session.Turn{turn}, handle: func(ctx context.Context) (result, error) {
		s, err := turn.Session()
		if err != nil {
			return nil, err
		}
		return replay(ctx, s, r)
	}}
}

func replay(ctx context.Context, s *session.Session, r Replay) (result, error) {
	ran, err := runBatch(ctx, s, actArgs{Actions: r.Actions, IncludeSnapshot: new(false), TimeoutMS: new(int(r.Limit.Milliseconds()))})
	if err != nil {
		return nil, err
	}
	out := replayResult{ran, map[int]string{}}
	pictures := out.images()
	for i, step := range ran.Results {
		if step.Type != "capture" || step.Status != protocol.StatusDone || len(pictures) == 0 {
			continue
		}
		if slices.Contains(r.Keep, i) {
			if out.Kept[i], err = s.Save(stamped("capture", ".png"), pictures[0].Data); err != nil {
				out.Results[i].Note = "not saved: " + fault.AsError(err, fault.ActionFailed).Message
			}
		}
		pictures = pictures[1:]
	}
	return out, nil
}

// WithoutEvidence keeps a failure of the call from saving evidence, for a caller that decides that itself.
func (c *Call) WithoutEvidence() *Call {
	c.spec.Evidence = false
	return c
}

// HideCredentials makes Redact hide every configured secret that can be read now. After an error, some secret is not hidden.
func (c *Catalog) HideCredentials() error { return c.pool.Vault().HideConfigured() }

// CheckDevice refuses a name that tab_open's device does not take.
func CheckDevice(name string) error {
	_, err := findDevice(name)
	return err
}
