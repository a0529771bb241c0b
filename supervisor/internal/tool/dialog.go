package tool

import (
	"context"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type dialogArgs struct {
	inSession
	ipc.DialogArgs
}

var dialog = define(spec{
	Name:    "tab_dialog",
	Summary: "Answer the open confirm or prompt, or else the next.",
	Effect:  mutates,
}, func(ctx context.Context, s *session.Session, in dialogArgs) (dialogResult, error) {
	if in.Action == "accept" {
		if err := announce(ctx, s, ipc.MutationOfDialog); err != nil {
			return dialogResult{}, err
		}
	}
	answer, err := session.Ask(ctx, s, ipc.OpDialog, in.DialogArgs)
	// The answer has been given even if the page then asks again.
	if err == nil || ipc.HasCode(err, ipc.DialogOpen) {
		s.Recorder().Dialog(in.DialogArgs, !answer.Armed)
	}
	return dialogResult{Action: in.Action, DialogAnswer: answer}, err
})

type dialogResult struct {
	Action string `json:"action"`
	ipc.DialogAnswer
}

func (r dialogResult) write(w *writer) {
	if r.Armed {
		w.line("no dialog is open; the next will be %sed", r.Action)
	} else {
		w.line("%sed", r.Action)
	}
	w.events()
	w.snapshot(r.Snapshot)
}
