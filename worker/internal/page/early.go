package page

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/worker/internal/inject"
)

// answerNotice starts a notice that is the answer to a call which is still running. The call's number follows.
const answerNotice = "answer "

// earlyCall is a document's latest CallEarly.
type earlyCall struct {
	number int
	stop   context.CancelCauseFunc
}

// answeredError ends the wait for a call whose answer has come as a notice.
type answeredError struct{ answer string }

func (answeredError) Error() string { return "the call was answered early" }

// CallEarly is Call for a function that only reads, and gives out many refs. It returns while the page's script still notes what
// they stand for. The page cannot run before that is done, and a later call waits for it.
func CallEarly[R any](ctx context.Context, d *Document, call inject.Call[R]) (R, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	number := locked(d.Frame.tab.browser, func() int {
		d.early = earlyCall{d.early.number + 1, stop}
		return d.early.number
	})
	result, err := Call(ctx, d, inject.Call[R](inject.AnswerEarly(number, inject.Invocation(call))))
	if early, ok := errors.AsType[answeredError](err); ok {
		return decodeAnswer[R](d, early.answer)
	}
	return result, err
}

// noteAnswer drops the answer to a call that was given up.
func (d *Document) noteAnswer(payload string) {
	if answer, ok := strings.CutPrefix(payload, strconv.Itoa(d.early.number)+" "); ok && d.early.stop != nil {
		d.early.stop(answeredError{answer})
		d.early.stop = nil
	}
}
