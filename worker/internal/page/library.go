package page

import (
	"context"

	"github.com/tabrein/tabrein/cdp"
)

// LoadLibrary runs a script that the supervisor gave in the document's isolated world.
func (d *Document) LoadLibrary(ctx context.Context, source string) error {
	_, err := start[any](d, "function () {\n"+source+"\n;return '' }", nil).text(ctx)
	return err
}

// AskPage calls a function of ours in the page's own world, which may answer what it likes.
func (d *Document) AskPage(ctx context.Context, function string, arg any) (string, error) {
	raw, err := cdp.Marshal(arg)
	if err != nil {
		return "", err
	}
	params := callParams{Function: function, Arguments: []callArgument{{Value: raw}}, Context: d.MainWorld(), ObjectGroup: world}
	return Running[any]{doc: d, pending: cdp.Start(d.Session, callFunction, params)}.text(ctx)
}

// text is the result of a function that returns a plain string.
func (r Running[R]) text(ctx context.Context) (text string, err error) {
	reply, err := r.pending.Wait(ctx)
	if err != nil {
		return "", asGone(err)
	}
	if reply.ExceptionDetails != nil {
		return "", scriptFault(reply.ExceptionDetails)
	}
	err = cdp.Unmarshal(reply.Result.Value, &text)
	return text, err
}
