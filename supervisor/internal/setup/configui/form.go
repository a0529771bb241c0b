// Package configui is the terminal form of `tabrein config edit`. It must never show a secret, or write
// a file except through config.Target.
package configui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"charm.land/huh/v2"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

const (
	listHeight = 16
	notSet     = "(not set)"
	done       = -1
)

// editor is one run of the form.
type editor struct {
	screen
	target config.Target
}

// Edit offers the file's keys until the user is done, and saves each valid change at once.
func Edit(ctx context.Context, target config.Target, in io.Reader, out io.Writer) error {
	e := editor{openScreen(ctx, in, out), target}
	err := cmp.Or(e.run(), e.close())
	if ctx.Err() != nil {
		return fault.Errorf(fault.Cancelled, "The form was interrupted.").WithHint("The changes that it reported are saved.")
	}
	return err
}

func (e editor) run() error {
	for {
		// The file is read afresh, so that a change made elsewhere meanwhile is kept.
		fields, err := e.target.Fields()
		if err != nil {
			return err
		}
		picked, err := e.pick(fields)
		if errors.Is(err, huh.ErrUserAborted) || err == nil && picked == done {
			return nil
		}
		if err == nil {
			err = e.change(fields[picked])
		}
		if err != nil && !errors.Is(err, huh.ErrUserAborted) {
			return err
		}
	}
}

func (e editor) pick(fields []config.Field) (int, error) {
	options := []huh.Option[int]{huh.NewOption("Done", done)}
	for i, f := range fields {
		label := fmt.Sprintf("%-30s %.44s", f.Key, f.Text)
		if f.Named {
			label = f.Key + ": add one"
		}
		options = append(options, huh.NewOption(printable.Escape(strings.TrimSpace(label)), i))
	}
	picked := done
	err := e.ask(huh.NewSelect[int]().Title(printable.Escape(e.target.Path)).Options(options...).Height(listHeight).Value(&picked))
	return picked, err
}

func (e editor) change(f config.Field) error {
	if f.Named {
		var name string
		if err := e.ask(huh.NewInput().Title("Its name").Value(&name)); err != nil || strings.TrimSpace(name) == "" {
			return err
		}
		f.Key += "." + strings.TrimSpace(name)
	}
	// A field would drop control characters, and so change a value that the user left alone.
	f.Text = printable.Escape(f.Text)
	text := f.Text
	if err := e.ask(e.field(f, &text)); err != nil || text == f.Text {
		return err
	}
	if _, err := e.target.Save(f.Change(text)); err != nil {
		e.say(sentence(err))
	} else {
		e.say("Saved " + printable.Escape(f.Key) + ".")
	}
	return nil
}

func (e editor) field(f config.Field, text *string) huh.Field {
	title := printable.Escape(f.Key)
	check := func(text string) error {
		if text == f.Text {
			return nil
		}
		if err := e.target.Check(f.Change(text)); err != nil {
			// The form has one line for it, and the title has the file.
			return errors.New(strings.ReplaceAll(sentence(err), e.target.Path+":", "line "))
		}
		return nil
	}
	if f.Choices == nil {
		return huh.NewInput().Title(title).Description(f.About + "\nLeave it empty to remove it; Ctrl-C goes back.").Value(text).Validate(check)
	}
	choices := append([]string{""}, f.Choices...)
	if !slices.Contains(choices, f.Text) {
		choices = append(choices, f.Text)
	}
	var options []huh.Option[string]
	for _, choice := range choices {
		options = append(options, huh.NewOption(cmp.Or(choice, notSet), choice))
	}
	return huh.NewSelect[string]().Title(title).Description(f.About).Options(options...).Value(text).Validate(check)
}

func sentence(err error) string {
	cause := fault.AsError(err, fault.InvalidArgument)
	return strings.TrimSpace(cause.Message + " " + cause.Hint)
}
