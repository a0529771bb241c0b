// Package screen judges by origin what a caller asks to open and what a worker answers. It must never take a
// worker's word for where content came from, or release anything that a page beyond the policy said.
package screen

import (
	"context"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

// maxTextBytes bounds each of a page's words in a callback.
const maxTextBytes = 500

// Screen stands behind one session's worker.
type Screen struct {
	conn       *gate.WorkerConn
	vault      *credential.Vault
	onWithheld func(reason string)
}

// New returns a screen that tells onWithheld why, each time that it keeps content back.
func New(conn *gate.WorkerConn, vault *credential.Vault, onWithheld func(reason string)) Screen {
	return Screen{conn, vault, onWithheld}
}

// Call calls a worker, and finishes the cuts in its answer before anything else reads it.
func Call(ctx context.Context, worker protocol.Peer, vault *credential.Vault, req protocol.Request) (protocol.Response, error) {
	req.HoldsSecrets = vault.Active()
	resp, err := worker(ctx, req)
	resp.Result = vault.FinishCutsInJSON(resp.Result)
	if e := resp.Error; e != nil {
		e.Message, e.Hint = vault.FinishCuts(e.Message), vault.FinishCuts(e.Hint)
	}
	for i := range resp.Events {
		e := &resp.Events[i]
		e.Text, e.URL, e.Method = vault.FinishCuts(e.Text), vault.FinishCuts(e.URL), vault.FinishCuts(e.Method)
		e.Source = vault.FinishCuts(e.Source)
	}
	return resp, err
}

// Answer says why an answer must not be released, or else hides in it the tabs and frames that are out of reach.
// result points to what was decoded of it, and is nil if the call failed.
func (s Screen) Answer(result any, resp *protocol.Response) (withheld *fault.Error) {
	reach, decision := s.conn.Policy(), s.conn.MayRead(resp.Read)
	if listing, ok := result.(*protocol.Tabs); ok {
		screenTabs(listing.Tabs, reach)
	}
	if snapshot := SnapshotIn(result); snapshot != nil && decision.Allow {
		screenTabs(snapshot.Tabs, reach)
		for i, frame := range snapshot.Frames {
			if _, hasOrigin := policy.OriginOf(frame.URL); hasOrigin {
				snapshot.Frames[i].URL = screenURL(frame.URL, reach)
			}
		}
		decision = gate.MayShow(reach, snapshot.URL)
	}
	if decision.Allow {
		return nil
	}
	resp.Events = withoutPageText(resp.Events)
	return s.withhold(decision)
}

// SnapshotIn returns the snapshot in what result points to, or nil.
func SnapshotIn(result any) *protocol.Snapshot {
	switch r := result.(type) {
	case *protocol.Snapshot:
		return r
	case *protocol.Batch:
		return r.Snapshot
	case *protocol.DialogAnswer:
		return r.Snapshot
	case *protocol.Tabs:
		return r.Snapshot
	case *protocol.Emulated:
		return r.Snapshot
	}
	return nil
}

// Callback holds what a callback carries from a page to the rule for answers.
func (s Screen) Callback(url string, frames ...string) error {
	decision := s.conn.MayRead(frames)
	if decision.Allow {
		decision = gate.MayShow(s.conn.Policy(), url)
	}
	if decision.Allow {
		return nil
	}
	return s.withhold(decision)
}

func (s Screen) withhold(why policy.Decision) *fault.Error {
	s.onWithheld(why.Reason)
	return fault.Errorf(fault.OriginBlocked, "The page's content is withheld: %s.", why.Reason).
		WithHint("Navigate or switch to a page within %s.", listed(s.conn.Policy().Allowed))
}

// Text makes a page's words fit to leave the session by another way than a reply.
func (s Screen) Text(text string) string { return s.TextWithin(text, maxTextBytes) }

// TextWithin is Text with another limit, in bytes.
func (s Screen) TextWithin(text string, limit int) string {
	return clip.Bytes(s.vault.Redact(text), limit)
}

// OutcomesOnly keeps what was done, and nothing that was read.
func OutcomesOnly(result protocol.Batch, withheld *fault.Error) protocol.Batch {
	for i, step := range result.Steps {
		result.Steps[i] = protocol.Step{Index: i, Type: step.Type, Status: step.Status, Mutation: step.Mutation}
		if step.Error != nil {
			result.Steps[i].Error = withheld
		}
	}
	for i, trace := range result.Traces {
		result.Traces[i] = protocol.Trace{Acted: trace.Acted, Chosen: trace.Chosen, Password: trace.Password}
	}
	return protocol.Batch{Steps: result.Steps, Traces: result.Traces, Replan: result.Replan}
}

func screenTabs(tabs []protocol.Tab, reach policy.Policy) {
	for i, tab := range tabs {
		if tab.URL != "" && !gate.MayShow(reach, tab.URL).Allow {
			tabs[i].URL, tabs[i].Title = screenURL(tab.URL, reach), ""
		}
	}
}

// screenURL reduces a URL that is out of reach to its origin.
func screenURL(url string, reach policy.Policy) string {
	if url == "" || gate.MayShow(reach, url).Allow {
		return url
	}
	return OriginOnly(url)
}
