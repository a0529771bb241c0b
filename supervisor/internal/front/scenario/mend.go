package scenario

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
	"github.com/tabrein/tabrein/supervisor/internal/front/scenario/rename"
	"github.com/tabrein/tabrein/supervisor/internal/report"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// maxOtherTargets bounds the targets of the nearest steps, whose controls are not taken for a renamed one.
const maxOtherTargets = 100

// mend is a target that a run has gone on with, in place of step's own.
type mend struct {
	step     int
	from, to string
}

// tryMend looks for the control of step i, which has failed. It returns nil if the step now has a new target and can be played again.
func (p *player) tryMend(ctx context.Context, i int, failure *fault.Error) *fault.Error {
	action, outcome := p.steps[i].action, &p.outcome.Steps[i]
	if action == nil || action.Target == "" || action.Is(protocol.Passive) || p.expect != "" || failure.Code != fault.NotFound ||
		outcome.Mutation != protocol.MutationNone || slices.ContainsFunc(p.mends, func(m mend) bool { return m.step == i }) {
		return failure
	}
	search := tools.StandInSearch{Action: action.Type, Target: action.Target, Others: p.otherTargets(i)}
	found := tools.Decode[tools.StandInResult](p.await(ctx, p.session.AdmitTool(search.Tool(), nil).WithoutHistory())).StandIns
	shown := p.laterMentions(i, entered(action))
	verdict := rename.Judge(rename.Step{Action: action.Type, ShowsValue: shown, HasCredential: action.Credential != ""}, found)
	switch {
	case verdict.Target == "" && verdict.Doubt == "":
		return failure
	case verdict.Doubt != "":
	case p.secrets.Filter().Sentence(verdict.Target) != verdict.Target:
		verdict.Doubt = "its name holds a secret"
	case !p.isWrittenOut(i):
		verdict.Doubt = "the target is made from a matrix"
	case !p.isCovered(ctx, i):
		verdict.Doubt = "no later check shows what the step did"
	case p.Update:
		p.mends = append(p.mends, mend{i, action.Target, verdict.Target})
		p.retarget(i, verdict.Target)
		return nil
	}
	switch outcome.Suggestion = verdict.Target; {
	case verdict.Target == "":
		failure = failure.WithHint("It cannot be mended: %s.", verdict.Doubt)
	case verdict.Doubt != "":
		failure = failure.WithHint("If it is now %q, change the target yourself. --update does not, since %s.", verdict.Target, verdict.Doubt)
	default:
		failure = failure.WithHint("It may now be %q. Run with --update to try that, and to keep it if the scenario passes.", verdict.Target)
	}
	outcome.Error = failure
	return failure
}

// retarget changes this run's own copy of the scenario.
func (p *player) retarget(i int, target string) {
	p.scenario = new(*p.scenario)
	p.steps = slices.Clone(p.steps)
	p.steps[i].action = new(*p.steps[i].action)
	p.steps[i].action.Target = target
	p.outcome.Steps[i].Summary = summariseAction(p.steps[i].action)
}

func (p *player) otherTargets(i int) (targets []string) {
	for _, s := range p.steps[max(i-maxOtherTargets/2, 0):min(i+maxOtherTargets/2, len(p.steps))] {
		if s.action != nil && s.action.Target != "" && s.action.Target != p.steps[i].action.Target && !s.action.Is(protocol.Passive) {
			targets = append(targets, s.action.Target)
		}
	}
	return targets
}

func targetPointer(step int) string { return fmt.Sprintf("/steps/%d/target", step) }

// isWrittenOut reports whether the file has step i's target as it is used.
func (p *player) isWrittenOut(i int) bool {
	written, _ := p.source.StringAt(targetPointer(i))
	return written != "" && !strings.Contains(strings.ReplaceAll(written, "$${", ""), "${")
}

// abandonMends says, of a run that has failed, what it had gone on with.
func (p *player) abandonMends(failure *fault.Error) *fault.Error {
	for _, m := range p.mends {
		failure = failure.AddHint("Step %d went on with %q in place of %q; the file was not changed.", m.step+1, m.to, m.from)
	}
	return failure
}

// keepMends rewrites a file if all its runs have passed with the same mends. Else the runs that needed any have failed.
func keepMends(players []*player, all int) {
	first := slices.IndexFunc(players, func(p *player) bool { return len(p.mends) > 0 && p.outcome.Status == report.Passed })
	if first < 0 {
		return
	}
	mends := players[first].mends
	var failure *fault.Error
	switch {
	case len(players) < all:
		failure = fault.Errorf(fault.NotFound, "A target is missing, and other runs of the file are in another shard.").
			WithHint("Run --update without --shard.")
	case slices.ContainsFunc(players, func(p *player) bool { return p.outcome.Status != report.Passed || !slices.Equal(p.mends, mends) }):
		failure = fault.Errorf(fault.NotFound, "A target is missing, and not every run of the file passes with the same new one.")
	default:
		failure = rewriteTargets(players[first].source, mends)
	}
	for i, p := range players {
		if len(p.mends) == 0 || p.outcome.Status != report.Passed {
			continue
		}
		var outcome *fault.Error
		if failure != nil {
			outcome = p.abandonMends(failure)
		} else if outcome = p.renewBaselines(); i == first {
			for _, m := range mends {
				line := p.source.Line(targetPointer(m.step))
				p.outcome.Updates = append(p.outcome.Updates, report.Update{Step: m.step, Line: line, From: m.from, To: m.to})
			}
		}
		p.outcome.Status, p.outcome.Error = status(outcome), outcome
	}
}

// rewriteTargets changes nothing else in the file, and nothing at all in one that has changed since it was read.
func rewriteTargets(file *jsonfile.File, mends []mend) *fault.Error {
	_, err := userfile.Edit(file.Path, maxFileBytes, func(old []byte) (_ []byte, err error) {
		if sha256.Sum256(old) != file.Sum {
			return nil, invalid("%s has changed since it was read, so it was not mended.", file.Path).WithHint("Run it again.")
		}
		mended := file
		for _, m := range mends {
			if mended, err = mended.WithStringAt(targetPointer(m.step), strings.ReplaceAll(m.to, "${", "$${")); err != nil {
				return nil, err
			}
		}
		return userfile.SavedLike(old, mended.Bytes()), nil
	})
	return fault.AsError(err, fault.InvalidArgument)
}
