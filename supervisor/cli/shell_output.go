package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/internal/terminal"
	"github.com/tabrein/tabrein/supervisor/internal/front/background"
	"github.com/tabrein/tabrein/supervisor/internal/front/shell"
)

// shellOutput prints what came of a call. Standard output gets only a success, or JSON.
type shellOutput struct {
	cmd       *cobra.Command
	verbs     []*shell.Verb
	client    *background.Client
	asJSON    bool
	pathField string
}

func (o shellOutput) print(reply background.Reply, err error) error {
	out, errOut := o.cmd.OutOrStdout(), o.cmd.ErrOrStderr()
	for _, notice := range o.client.Notices {
		warn(o.cmd, printable.Strip(notice))
	}
	if err != nil {
		known := fault.AsError(err, fault.ActionFailed)
		return known.AddHint("%s", o.inherited(known))
	}
	var result struct {
		Error    *fault.Error
		Pictures []string
	}
	if err := json.Unmarshal(reply.JSON, &result); err != nil {
		return err
	}
	path := o.path(reply, result.Pictures)
	switch {
	case o.asJSON:
		_, err = fmt.Fprintf(out, "%s\n", reply.JSON)
	case result.Error != nil:
		result.Error.Detail = reply.Detail
		err = printReply(errOut, reply.Text)
		for _, note := range []string{shell.Hint(o.verbs, o.cmd.Flags(), result.Error), o.inherited(result.Error)} {
			if note != "" {
				fmt.Fprintln(errOut, note)
			}
		}
	case path != "" && !terminal.Is(out):
		// "$(tabrein capture)" is the path, and no warning or event is lost.
		_ = printReply(errOut, reply.Text)
		_, err = fmt.Fprintln(out, path)
	default:
		err = printReply(out, reply.Text)
	}
	switch {
	case result.Error != nil && result.Error.Code == fault.SessionNotFound:
		return exitCode(exitUsage)
	case result.Error != nil:
		return exitCode(exitCodeOf(result.Error))
	case errors.Is(err, syscall.EPIPE):
		return nil // a reader such as head has had enough
	}
	return err
}

// inherited reminds of earlier flags where one of them may be the cause.
func (o shellOutput) inherited(e *fault.Error) string {
	isFlag := strings.HasPrefix(e.Argument, "--")
	if len(o.client.Inherited) > 0 && (isFlag || fault.HasCode(e, fault.OriginBlocked, fault.PolicyDenied, fault.BrowserUnavailable)) {
		return o.client.InheritedNote()
	}
	return ""
}

// path returns the file that a verb is for, if it is for one.
func (o shellOutput) path(reply background.Reply, pictures []string) (path string) {
	var fields map[string]any
	if o.pathField == "" || json.Unmarshal(reply.JSON, &fields) != nil {
		return ""
	}
	if path, _ = fields[o.pathField].(string); path == "" && len(pictures) > 0 {
		return pictures[0]
	}
	return path
}

func printReply(w io.Writer, text string) error {
	text = printable.Strip(text)
	if terminal.CanDraw(w) && os.Getenv("NO_COLOR") == "" {
		text = coloured(text)
	}
	_, err := fmt.Fprintln(w, text)
	return err
}

// coloured marks refs, the signs of a diff and error codes. Page text that looks like a control is
// escaped with a backslash, and stays plain.
func coloured(text string) string {
	for _, mark := range []struct{ pattern, colour string }{
		{`(^|[^\\\w\]])\[(\d+)(:| [a-z])`, "$1[\x1b[36m$2\x1b[0m$3"},
		{`(?m)^\+ `, "\x1b[32m+\x1b[0m "},
		{`(?m)^- `, "\x1b[31m-\x1b[0m "},
		{`(?m)^~ `, "\x1b[33m~\x1b[0m "},
		{`(?m)(\A|^step \d+ \w+ failed \(mutation \w+\): )([A-Z]+(?:_[A-Z]+)*):`, "$1\x1b[1;31m$2\x1b[0m:"},
	} {
		text = regexp.MustCompile(mark.pattern).ReplaceAllString(text, mark.colour)
	}
	return text
}

// asksForJSON looks at the arguments themselves, since a bad command line may not have been parsed.
func asksForJSON(cmd *cobra.Command, args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return (cmd.Annotations[isShell] != "" || !cmd.HasParent()) && (slices.Contains(args, "--json") || slices.Contains(args, "--json=true"))
}

// printFailure writes an error as a tool's failed reply.
func printFailure(w io.Writer, e *fault.Error) {
	shown := fault.Error{Code: e.Code, Message: printable.Strip(e.Message), Hint: printable.Strip(e.Hint)}
	_ = printJSON(w, struct {
		OK    bool        `json:"ok"`
		Error fault.Error `json:"error"`
	}{false, shown}, "")
}
