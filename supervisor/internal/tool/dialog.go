package tool

import (
	"cmp"
	"context"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type dialogArgs struct {
	inSession
	protocol.DialogArgs
}

var dialog = define(spec{
	Name:    "tab_dialog",
	Summary: "Answer the open confirm or prompt, or else this page's next.",
	Effect:  mutates,
}, func(ctx context.Context, s *session.Session, in dialogArgs) (dialogResult, error) {
	if err := s.Vault().RefuseMarkers(*cmp.Or(in.PromptText, new(""))); err != nil {
		return dialogResult{}, err
	}
	if in.Action == "accept" {
		if err := announce(ctx, s, protocol.MutationOfDialog); err != nil {
			return dialogResult{}, err
		}
	}
	answer, err := session.Ask(ctx, s, protocol.OpDialog, in.DialogArgs)
	// The answer has been given even if the page then asks again.
	if answer.Armed {
		s.Recorder().Arm(in.DialogArgs)
	} else if err == nil || fault.HasCode(err, fault.DialogOpen) {
		s.Recorder().Dialog(in.DialogArgs)
	}
	return dialogResult{Action: in.Action, DialogAnswer: answer}, err
})

// AdmitDialogStep queues a scenario's dialog step in the only session. The reply is tab_dialog's.
func (c *Catalog) AdmitDialogStep(args protocol.DialogArgs) *Call {
	turn, err := c.pool.Queue("", session.Use)
	if err != nil {
		return &Call{catalog: c, err: err}
	}
	return &Call{catalog: c, spec: dialog.spec, turns: []*session.Turn{turn}, handle: func(ctx context.Context) (result, error) {
		s, err := turn.Session()
		if err != nil {
			return nil, err
		}
		answer, err := session.Ask(ctx, s, protocol.OpDialogStep, args)
		return dialogResult{Action: args.Action, DialogAnswer: answer}, err
	}}
}

type dialogResult struct {
	Action string `json:"action"`
	protocol.DialogAnswer
}

func (r dialogResult) write(w *writer) {
	if r.Armed {
		w.line("no dialog is open; the next will be %sed, if it comes on this page before its next batch ends", r.Action)
	} else {
		w.line("%sed", r.Action)
	}
	w.events()
	w.snapshot(r.Snapshot)
}
