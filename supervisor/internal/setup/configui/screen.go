package configui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
)

// screen asks one question after another.
type screen interface {
	// ask returns huh.ErrUserAborted for Ctrl-C.
	ask(huh.Field) error
	say(line string)
	close() error
}

func openScreen(ctx context.Context, in io.Reader, out io.Writer) screen {
	if os.Getenv("TERM") == "dumb" {
		return plain{ctx, in, out}
	}
	d := &drawn{ended: make(chan struct{})}
	d.program = tea.NewProgram(&host{}, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out), tea.WithoutSignalHandler())
	go func() {
		defer close(d.ended)
		_, d.err = d.program.Run()
	}()
	return d
}

// plain asks in lines of text, for a terminal that cannot be drawn on.
type plain struct {
	ctx context.Context
	in  io.Reader
	out io.Writer
}

func (p plain) ask(field huh.Field) error {
	answered := make(chan error, 1)
	// A read of the terminal cannot be cancelled, so it ends with the process.
	go func() { answered <- field.RunAccessible(p.out, p.in) }()
	select {
	case err := <-answered:
		return err
	case <-p.ctx.Done():
		return p.ctx.Err()
	}
}

func (p plain) say(line string) { fmt.Fprintln(p.out, line) }
func (plain) close() error      { return nil }

// drawn shows every question in one program. With a program for each, the reader of one that has
// ended can linger, and take keys from the next.
type drawn struct {
	program *tea.Program
	ended   chan struct{}
	err     error
}

// question is a form, with where to say whether it was completed.
type question struct {
	form     *huh.Form
	answered chan<- bool
}

func (d *drawn) ask(field huh.Field) error {
	answered := make(chan bool, 1)
	d.program.Send(question{huh.NewForm(huh.NewGroup(field)), answered})
	select {
	case completed := <-answered:
		if !completed {
			return huh.ErrUserAborted
		}
		return nil
	case <-d.ended:
		return errors.Join(errors.New("the form could not be shown"), d.err)
	}
}

func (d *drawn) say(line string) { d.program.Send(tea.Println(line)()) }

func (d *drawn) close() error {
	d.program.Quit()
	<-d.ended
	return d.err
}

// host is the program's model: the question that is open, if any.
type host struct{ question }

func (*host) Init() tea.Cmd { return nil }

func (h *host) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if next, ok := msg.(question); ok {
		h.question = next
		return h, h.form.Init()
	}
	if h.form == nil {
		return h, nil
	}
	_, cmd := h.form.Update(msg)
	if h.form.State != huh.StateNormal {
		h.answered <- h.form.State == huh.StateCompleted
		h.form = nil
	}
	return h, cmd
}

func (h *host) View() tea.View {
	if h.form == nil {
		return tea.NewView("")
	}
	return tea.NewView(h.form.View())
}
