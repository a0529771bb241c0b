package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/tabrein/tabrein/internal/terminal"
	"github.com/tabrein/tabrein/supervisor/internal/report"
)

// testProgress prints each scenario's outcome as it ends. On a terminal it keeps a bar below them.
type testProgress struct {
	lines   io.Writer
	display *mpb.Progress // nil without a terminal
	bar     *mpb.Bar
	done    chan struct{}
	notice  sync.WaitGroup

	mu      sync.Mutex
	running map[int]string // names, by position
	failed  int
}

func newTestProgress(ctx context.Context, lines, notices io.Writer, total int) *testProgress {
	p := &testProgress{lines: lines, running: map[int]string{}, done: make(chan struct{})}
	if terminal.CanDraw(lines) {
		p.display = mpb.New(mpb.WithOutput(lines))
		// With no total of its own the bar never completes, so the display takes lines until it is closed.
		p.bar = p.display.New(0, mpb.NopStyle(), mpb.PrependDecorators(
			decor.Spinner(nil), decor.Elapsed(decor.ET_STYLE_MMSS, decor.WC{W: 6}),
			decor.Any(func(s decor.Statistics) string { return p.status(int(s.Current), total) })))
		p.lines, notices = p.display, p.display
	}
	p.notice.Go(func() {
		select {
		case <-ctx.Done():
			fmt.Fprintln(notices, "Interrupted: cleaning up. Ctrl-C again quits at once, with no cleanup or report.")
		case <-p.done:
		}
	})
	return p
}

func (p *testProgress) status(ended, total int) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var names []string
	for _, position := range slices.Sorted(maps.Keys(p.running)) {
		names = append(names, p.running[position])
	}
	return fmt.Sprintf("  %d of %d done, %d failed  %s", ended, total, p.failed, strings.Join(names, " · "))
}

func (p *testProgress) began(position int, name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running[position] = report.OneLine(name)
}

func (p *testProgress) ended(s *report.Scenario) {
	p.mu.Lock()
	delete(p.running, s.Position)
	if s.Status != report.Passed {
		p.failed++
	}
	p.mu.Unlock()
	fmt.Fprint(p.lines, s.Lines())
	if p.bar != nil {
		p.bar.Increment()
	}
}

func (p *testProgress) close() {
	close(p.done)
	p.notice.Wait()
	if p.display != nil {
		p.bar.Abort(true)
		p.display.Wait()
	}
}
