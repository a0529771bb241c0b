package tools

import (
	"cmp"
	"context"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type dialogArgs struct {
	onPage
	protocol.DialogArgs
}

// Dialog is tab_dialog.
var Dialog = Define(Spec{
	Name: "tab_dialog", Effect: Mutates, Announces: true,
	Summary:    "Answer the open confirm or prompt, or else this page's next.",
	See:        []string{"actions.md#dialogs-popups-and-downloads"},
	Positional: []string{"action", "prompt_text..."},
	Shell:      Help{Usage: "accept [TEXT]|dismiss", Examples: []string{"dialog accept", "dialog accept Ada Lovelace", "dialog dismiss"}},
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
	// The answer has been given even if the page then asks again, or its write is stopped.
	if answer.Armed {
		companionOf(s).Arm(in.DialogArgs)
	} else if err == nil || fault.HasCode(err, fault.DialogOpen, fault.WriteBlocked, fault.WriteHeld) {
		companionOf(s).Dialog(in.DialogArgs, answer.Effects)
	}
	answer.Effects = protocol.Effects{}
	return dialogResult{Action: in.Action, DialogAnswer: answer}, err
})

// DialogStep is a scenario's dialog step, as a tool without arguments. The reply is tab_dialog's.
func DialogStep(args protocol.DialogArgs) Definition {
	return Define(Dialog.Spec, func(ctx context.Context, s *session.Session, _ inSession) (dialogResult, error) {
		answer, err := session.Ask(ctx, s, protocol.OpDialogStep, args)
		answer.Effects = protocol.Effects{}
		return dialogResult{Action: args.Action, DialogAnswer: answer}, err
	}).withSteps(dialogArgs{DialogArgs: args})
}

type dialogResult struct {
	Action string `json:"action"`
	protocol.DialogAnswer
}

func (r dialogResult) Render(w *Writer) {
	if r.Armed {
		w.Line("no dialog is open; the next will be %sed, if it comes on this page before its next batch ends", r.Action)
	} else {
		w.Line("%sed", r.Action)
	}
	w.events()
	w.snapshot(r.Snapshot)
}
