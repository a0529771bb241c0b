package playwright

import (
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
)

// dialogs says where each answer goes. Playwright needs it before the dialog opens.
type dialogs struct {
	// ahead has the answers to give before each step. Those for the first page are at -1.
	ahead map[int][]Step
	// isQueued says that the answers wait in a list, because a handler for one dialog could get another.
	isQueued bool
}

func (w *writer) planDialogs() {
	w.ahead, w.isQueued = map[int][]Step{}, w.Dialogs == "accept" || w.Dialogs == "dismiss"
	opensOne := func(i int) bool {
		return i < len(w.Steps) && w.Steps[i].Seen != nil && w.Steps[i].Seen.Effects.Dialogs == 1
	}
	for i, s := range w.Steps {
		if s.Type != "dialog" {
			continue
		}
		at := i
		isAnswered := i > 1 && w.Steps[i-2].Type == "dialog"
		if !opensOne(i+1) || i > 0 && opensOne(i-1) && !isAnswered {
			// A scenario may also answer right after the action. In a list, an answer that comes early does no harm.
			for w.isQueued = true; at >= 0 && w.Steps[at].Type == "dialog"; {
				at--
			}
			if at >= 0 && w.Steps[at].Is(protocol.Passive) && w.Steps[at].MS != nil {
				at-- // The step before the wait has set a timer.
			}
		}
		w.ahead[at] = append(w.ahead[at], s)
	}
	if w.URL == "" || w.URL == blank {
		w.ahead[0] = slices.Concat(w.ahead[-1], w.ahead[0])
	}
	if w.isQueued {
		w.line("%s%s(%s);", when(slices.ContainsFunc(w.Steps, func(s Step) bool { return s.Type == "dialog" }), "const answers = "),
			w.helper("answerDialogs"), arguments("context", when(w.Dialogs == "accept", "true")))
	}
}

func (w *writer) answerAhead(i int) {
	for _, s := range w.ahead[i] {
		answer := "dialog => dialog.dismiss()"
		switch {
		case s.Does == "accept" && s.PromptText != nil:
			answer = "dialog => dialog.accept(" + quote(*s.PromptText) + ")"
		case s.Does == "accept":
			answer = "dialog => dialog.accept(dialog.defaultValue())"
		}
		if w.isQueued {
			w.line("answers.push(%s);", answer)
		} else {
			w.line("context.once('dialog', %s);", answer)
		}
	}
}
