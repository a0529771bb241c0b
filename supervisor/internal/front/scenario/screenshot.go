package scenario

import (
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/report"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// renewal is a baseline that is written if the whole scenario passes.
type renewal struct {
	name   string
	png    []byte
	step   int
	change string // how the old one differs; empty if there is none
}

func isScreenshot(c protocol.Check) bool { return c.Kind == protocol.ScreenshotCheck }

func expectsScreenshot(a *protocol.Action) bool { return a.Expect != nil && isScreenshot(*a.Expect) }

// readScreenshot leaves the baseline's name in the check's value.
func readScreenshot(c *protocol.Check) (err error) {
	if c.Not {
		return invalid("A screenshot check takes no not.").WithHint("Give the new look a baseline of its own.")
	}
	*c.Value, err = baselineName(*c.Value)
	return err
}

// verify makes the checks of step i. Pictures come last, so that they are of the page that the others have waited for.
func (p *player) verify(ctx context.Context, i int, args protocol.VerifyArgs) *fault.Error {
	all := args.Checks
	if args.Checks = slices.DeleteFunc(slices.Clone(all), isScreenshot); len(args.Checks) > 0 {
		if failure := p.call(ctx, tools.Verify, args).Err; failure != nil {
			return failure
		}
	}
	for _, check := range all {
		if !isScreenshot(check) {
			continue
		}
		shot := tools.ScreenshotCheck{Element: check.Element, FrameID: args.FrameID, TimeoutMS: args.TimeoutMS}
		if failure := p.checkScreenshot(ctx, i, *check.Value, shot); failure != nil {
			return failure
		}
	}
	return nil
}

func (p *player) checkScreenshot(ctx context.Context, i int, name string, check tools.ScreenshotCheck) (failure *fault.Error) {
	path := p.baselines.path(name)
	// A name that is used twice stands for one look.
	if earlier, isTaken := p.taken[name]; isTaken {
		check.Baseline = earlier
	} else if check.Baseline, failure = p.baselines.read(name); failure != nil {
		return failure
	} else if check.Renews = p.updates(); check.Baseline == nil && !check.Renews {
		return fault.Errorf(fault.CheckFailed, "There is no baseline %s.", path).WithHint("Run with --update to take it.")
	}
	r := p.await(ctx, p.session.AdmitTool(check.Tool(), nil))
	result := tools.Decode[tools.ScreenshotResult](r)
	switch {
	case r.Err != nil && result.Pixels == 0:
		return explainUntaken(path, r.Err)
	case result.Matched:
		p.take(name, check.Baseline)
		return nil
	case len(r.Images) == 0:
		return fault.Errorf(fault.CaptureTooLarge, "The picture for %s is too large.", path).WithHint("Name a smaller element.")
	case check.Renews && !result.Restless:
		renewed := renewal{name: name, png: r.Images[0].Data, step: i}
		if check.Baseline != nil {
			renewed.change = result.Words(false)
		}
		p.renewals = append(p.renewals, renewed)
		p.take(name, renewed.png)
		return nil
	}
	p.showDifference(&p.outcome.Steps[i], path, result, check.Baseline, r.Images)
	if result.Restless {
		return fault.Errorf(fault.CheckFailed, "The page does not come to rest, so %s was not taken. It keeps changing in %s.",
			path, result.Words(false)).WithHint("Name an element that is still, or stop what moves.")
	}
	return fault.Errorf(fault.CheckFailed, "The page differs from %s in %s.", path, result.Words(false)).
		WithHint("If that is now right, run with --update.")
}

// take holds later checks of the name to the picture. Without --update the file does that.
func (p *player) take(name string, png []byte) {
	if p.updates() {
		p.taken[name] = png
	}
}

// explainUntaken words the failure of a check that compared nothing.
func explainUntaken(path string, failure *fault.Error) *fault.Error {
	switch {
	case failure.Reason == fault.PictureUnreadable:
		return failure.WithMessage("%s: %s", path, failure.Message).
			WithHint("If it is kept in Git LFS, fetch it. Else remove it, and run with --update.")
	case failure.Code == fault.NotFound:
		return &fault.Error{Code: fault.CheckFailed, Message: failure.Message, Hint: failure.Hint}
	}
	return failure
}

func (p *player) showDifference(step *report.Step, path string, result tools.ScreenshotResult, baseline []byte, images []tools.Image) {
	d := &report.Difference{Baseline: path, Actual: result.Path, Diff: result.DiffPath, Changed: result.Changed}
	for _, el := range result.Elements {
		d.Elements = append(d.Elements, el.Name)
	}
	if step.Difference = d; p.Pictures == nil {
		return
	}
	if step.Picture = p.Pictures.Add(images[0].Data, true); len(images) > 1 {
		d.DiffPicture = p.Pictures.Add(images[1].Data, true)
	}
	if !result.Restless {
		d.BaselinePicture = p.Pictures.Add(baseline, true)
	}
}

// renewBaselines writes the baselines of a scenario that has passed.
func (p *player) renewBaselines() *fault.Error {
	for _, renewed := range p.renewals {
		if failure := p.baselines.write(renewed.name, renewed.png); failure != nil {
			return failure
		}
		update := report.Update{Step: renewed.step, Line: p.steps[renewed.step].line, Baseline: p.baselines.path(renewed.name)}
		update.Change = renewed.change
		p.outcome.Updates = append(p.outcome.Updates, update)
	}
	return nil
}
