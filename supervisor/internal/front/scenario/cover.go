package scenario

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// minMentionBytes keeps a short value, such as "1", from being found in a check by chance.
const minMentionBytes = 3

// checksOf returns what a step asserts. A screenshot does not count, since --update would make it pass.
func checksOf(s step) (checks []protocol.Check, frameID string) {
	args, _ := s.args.(protocol.VerifyArgs)
	checks = slices.Clone(args.Checks)
	if s.action != nil && s.action.Expect != nil {
		checks = append(checks, *s.action.Expect)
	}
	if s.action != nil && s.action.Is(protocol.OnlyWaits) && s.action.Text != "" {
		checks = append(checks, protocol.Check{Kind: "text", Contains: &s.action.Text})
	} else if s.action != nil && s.action.Is(protocol.OnlyWaits) && s.action.Named() {
		checks = append(checks, protocol.Check{Kind: "visible", Element: s.action.Element})
	}
	return slices.DeleteFunc(checks, isScreenshot), args.FrameID
}

func hasChecks(s step) bool {
	checks, _ := checksOf(s)
	return len(checks) > 0
}

func isEntry(a *protocol.Action) bool {
	return slices.Contains([]string{"fill", "type", "select", "check", "upload", "upload_chooser"}, a.Type)
}

// entered returns what an action puts in a field.
func entered(a *protocol.Action) []string {
	values := append([]string{*cmp.Or(a.Value, new(""))}, a.Values...)
	for _, file := range a.Files {
		values = append(values, filepath.Base(file))
	}
	return values
}

// laterMentions reports whether a check from step i on looks for one of the texts.
func (p *player) laterMentions(i int, texts []string) bool {
	for _, s := range p.steps[i:] {
		checks, _ := checksOf(s)
		for _, c := range checks {
			sought := strings.ToLower(*cmp.Or(c.Contains, c.Value, &c.Target))
			if !c.Not && slices.ContainsFunc(texts, func(text string) bool {
				return len(text) >= minMentionBytes && strings.Contains(sought, strings.ToLower(text))
			}) {
				return true
			}
		}
	}
	return false
}

// isCovered reports whether a later check depends on step i, which is yet to be done. Something that the scenario needs must be
// missing now, with no other step between that could bring it about. The step that sends a filled form is no such other.
func (p *player) isCovered(ctx context.Context, i int) bool {
	own := p.steps[i].action
	awaitsSending := isEntry(own)
	for j := i; j < len(p.steps) && slices.ContainsFunc(p.steps[j:], hasChecks); j++ {
		s := p.steps[j]
		if args, isTabs := s.args.(protocol.TabsArgs); isTabs || j > i && s.Tab != "" {
			return args.Action == "wait_popup" || p.laterMentions(j, p.subjectOf(i))
		}
		if a := s.action; j > i && a != nil && !a.Is(protocol.Passive) {
			if a.Named() && a.Target != own.Target && p.fails(ctx, protocol.Check{Kind: "visible", Element: a.Element}, "") {
				return true
			}
			switch {
			case isEntry(a) || slices.Contains([]string{"reload", "scroll", "hover"}, a.Type):
			case awaitsSending && !a.Is(protocol.Navigates):
				awaitsSending = false
			default:
				return p.laterMentions(j, p.subjectOf(i))
			}
		}
		checks, frameID := checksOf(s)
		if slices.ContainsFunc(checks, func(c protocol.Check) bool { return p.fails(ctx, c, frameID) }) {
			return true
		}
	}
	return false
}

// subjectOf returns words by which a check on another page can show step i's work: its record's, and what was entered for it.
func (p *player) subjectOf(i int) []string {
	own := p.steps[i].action
	words := slices.Concat(strings.Split(own.Target, " in ")[1:], entered(own))
	for j := i - 1; !isEntry(own) && j >= 0 && p.steps[j].action != nil && isEntry(p.steps[j].action); j-- {
		words = append(words, entered(p.steps[j].action)...)
	}
	return words
}

// fails reports whether a check is seen not to hold now.
func (p *player) fails(ctx context.Context, check protocol.Check, frameID string) bool {
	raw, _ := json.Marshal(protocol.VerifyArgs{Checks: []protocol.Check{check}, FrameID: frameID, TimeoutMS: new(0)})
	return fault.HasCode(p.await(ctx, p.session.AdmitTool(tools.Verify, raw).WithoutHistory()).Err, fault.CheckFailed)
}
