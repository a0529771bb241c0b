// Package rename judges which control, if any, is a missing one under a new name. It needs a reason to say yes: a name
// that it cannot show to mean the same is never taken, whatever it says.
package rename

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/protocol"
)

// Verdict is the control to go on with, unless Doubt says why it is only worth a look. The zero value is none.
type Verdict struct {
	Target, Doubt string
}

// Step is what matters of the step whose target is missing.
type Step struct {
	Action string
	// ShowsValue says that a later check looks for what the step enters.
	ShowsValue bool
	// HasCredential says that only the field's name may speak for it.
	HasCredential bool
}

// Judge picks among the controls that have the target's role and place.
func Judge(step Step, all []protocol.StandIn) Verdict {
	// A click that gives no role is for what can be pressed, if anything can.
	if pressed := keep(all, func(c protocol.StandIn) bool { return c.For != protocol.ForEntry }); step.Action == "click" && len(pressed) > 0 {
		all = pressed
	}
	// What another step names, or the other records have too, was there before.
	all = keep(all, func(c protocol.StandIn) bool {
		return !c.IsCommon && (!c.IsTaken || c.For == protocol.ForCommand && saysSame(c))
	})
	kin := preferred(keep(all, func(c protocol.StandIn) bool { return saysSame(c) || !step.HasCredential && isMarkedSame(c) }))
	// "New issue" is more surely "Add issue" than "Create" is.
	if whole := keep(kin, func(c protocol.StandIn) bool { return len(termsOf(c.Name)) >= len(termsOf(c.Was)) }); len(whole) > 0 {
		kin = whole
	}
	// A name that keeps the old words may as well be the renamed one as a synonym is.
	keepsWords := func(c protocol.StandIn) bool {
		return strings.HasPrefix(strings.ToLower(c.Name), strings.ToLower(c.Was)+" ")
	}
	if len(kin) == 1 && !keepsWords(kin[0]) {
		kin = append(kin, keep(all, keepsWords)...)
	}
	if len(kin) > 1 {
		return Verdict{Doubt: fmt.Sprintf("%q and %q both fit", kin[0].Name, kin[1].Name)}
	}
	isKin := len(kin) == 1
	if !isKin {
		if kin = preferred(all); len(kin) != 1 {
			return Verdict{}
		}
	}
	c := kin[0]
	isProvenByValue := c.For == protocol.ForEntry && step.ShowsValue && !step.HasCredential && !c.IsElsewhere && !areOpposed(c)
	switch {
	case c.For != protocol.ForEntry && (c.IsDangerous || slices.ContainsFunc(termsOf(c.Name), func(t term) bool { return t.isDestroyer })):
		return Verdict{c.Target, "it looks destructive"}
	case !isKin && !isProvenByValue:
		return Verdict{c.Target, "its name does not say the same"}
	case c.Target == "":
		return Verdict{Doubt: fmt.Sprintf("several controls are called %q", c.Name)}
	}
	return Verdict{Target: c.Target}
}

func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(each T) bool { return !wanted(each) })
}

// preferred keeps those in the open dialog or the form just filled, each once: a target may be read in several ways.
func preferred(all []protocol.StandIn) (best []protocol.StandIn) {
	for _, c := range all {
		isBeaten := slices.ContainsFunc(all, func(other protocol.StandIn) bool { return other.Preference > c.Preference })
		if !isBeaten && !slices.ContainsFunc(best, func(other protocol.StandIn) bool { return c.Target != "" && other.Target == c.Target }) {
			best = append(best, c)
		}
	}
	return best
}

func without(terms, others []term) []term {
	return keep(terms, func(t term) bool { return !slices.Contains(others, t) })
}

// saysSame reports whether the new name has the old one's meaning, with at most more or less said of what it acts on.
func saysSame(c protocol.StandIn) bool {
	was, now := termsOf(c.Was), termsOf(c.Name)
	if len(was) > 0 && len(now) > 0 && (isGeneralFor(was[0], now[0]) || isGeneralFor(now[0], was[0])) {
		now[0] = was[0]
	}
	added, dropped := without(now, was), without(was, now)
	// A field that takes one thing or another still takes the first.
	added = keep(added, func(t term) bool { return t.meaning != "or" || c.For != protocol.ForEntry })
	switch {
	case len(was) == 0 || len(now) == 0:
		return false
	case len(added)+len(dropped) == 0:
		// The order matters where there is a direction, as in "Euros to dollars".
		return slices.Equal(was, now) || len(was) < 3 && c.For != protocol.ForCommand
	case len(added) > 0 && len(dropped) > 0 || c.IsData && c.For != protocol.ForEntry:
		return false
	case slices.ContainsFunc(append(added, dropped...), func(t term) bool { return t.isTurn || t.isCommand && c.For != protocol.ForEntry }):
		return c.For == protocol.ForPage && !c.IsData && isOnlyView(append(added, dropped...))
	case strings.Contains(c.Was, " in ") && len(dropped) > 0, c.Record != "" && len(without(dropped, termsOf(c.Record))) > 0:
		return false // What was dropped may have named another record.
	case c.For == protocol.ForEntry:
		return true
	}
	// The tables cannot tell a word that turns the meaning in another language.
	isEnglish := c.Language == "" || strings.HasPrefix(strings.ToLower(c.Language), "en")
	return isEnglish && (was[0] == now[0] || c.For != protocol.ForCommand && (len(dropped) > 0 || now[0].isKnown))
}

// isGeneralFor lets "Submit" stand for "Save" or "Send", neither of which stands for the other.
func isGeneralFor(general, t term) bool {
	return general.meaning == "submit" && (t.meaning == "save" || t.meaning == "send")
}

// isOnlyView is for a link, which shows its page whether it says so or not.
func isOnlyView(terms []term) bool { return len(terms) == 1 && terms[0].meaning == "view" }

// areOpposed reports whether both names are known, as different things, or one word tells them apart, as in "Start date".
func areOpposed(c protocol.StandIn) bool {
	was, now := termsOf(c.Was), termsOf(c.Name)
	added, dropped := without(now, was), without(was, now)
	isKnown := func(t term) bool { return t.isKnown }
	return slices.ContainsFunc(append(added, dropped...), func(t term) bool { return t.isTurn }) ||
		slices.ContainsFunc(added, isKnown) && slices.ContainsFunc(dropped, isKnown) || len(added) < len(now)
}

var humps = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\p{Ll})(\p{Lu})|/`) })

// isMarkedSame reports whether a field's id or a link's path still has the old name. A button's id says nothing of what its new
// name makes it do.
func isMarkedSame(c protocol.StandIn) bool {
	if c.For != protocol.ForEntry && (c.For != protocol.ForPage || c.IsData) || c.IsElsewhere {
		return false
	}
	was := termsOf(c.Was)
	if slices.ContainsFunc(without(termsOf(c.Name), was), func(t term) bool { return t.isTurn || t.isCommand && c.For == protocol.ForPage }) {
		return false
	}
	return len(was) > 0 && slices.ContainsFunc(strings.Fields(c.Markup), func(mark string) bool {
		last := mark[strings.LastIndex(strings.TrimRight(mark, "/"), "/")+1:]
		return slices.Equal(termsOf(humps().ReplaceAllString(last, "$1 $2")), was)
	})
}
